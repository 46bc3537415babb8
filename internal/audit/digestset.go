package audit

import (
	"slices"
	"strconv"
)

// digestSet counts distinct values in eight bytes each, so that millions fit.
type digestSet struct {
	// keys is sorted and without repeats up to settled.
	keys    []uint64
	settled int
}

// keyOf takes the first 64 bits of a digest in hex.
func keyOf(digest string) uint64 {
	key, _ := strconv.ParseUint(digest[:16], 16, 64)
	return key
}

func (s *digestSet) add(digest string) { s.addKeys(keyOf(digest)) }

func (s *digestSet) merge(other *digestSet) { s.addKeys(other.keys...) }

func (s *digestSet) addKeys(keys ...uint64) {
	const worthSorting = 1024
	if s.keys = append(s.keys, keys...); len(s.keys) > 2*s.settled+worthSorting {
		s.settle()
	}
}

func (s *digestSet) settle() {
	if s.settled < len(s.keys) {
		slices.Sort(s.keys)
		s.keys = slices.Compact(s.keys)
		s.settled = len(s.keys)
	}
}

func (s *digestSet) size() int {
	s.settle()
	return len(s.keys)
}

// has may be called by several goroutines, once the set is settled.
func (s *digestSet) has(digest string) bool {
	_, found := slices.BinarySearch(s.keys[:s.settled], keyOf(digest))
	return found
}

func (s *digestSet) remove(digest string) {
	s.settle()
	if i, found := slices.BinarySearch(s.keys, keyOf(digest)); found {
		s.keys, s.settled = slices.Delete(s.keys, i, i+1), s.settled-1
	}
}
