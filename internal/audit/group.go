package audit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

const (
	// maxValues is the most values of one code that are listed. The rest are only counted.
	maxValues = 2000
	maxPlaces = 3
)

// group is one value with its first few places.
type group struct {
	digest string
	// value is cut to maxValueSize.
	value  string
	size   int
	count  int64
	places []sighting
}

// sighting is a place with what orders it, whichever worker saw it.
type sighting struct {
	Place
	rule string
	// file is the index of its entry. Within that file, order counts the earlier
	// matches of the code, and rank the earlier places of the same value.
	file, rank int
	order      int64
}

// Ordering by rank first spreads the few places over the files.
func bySighting(a, b sighting) int { return cmp.Or(a.rank-b.rank, a.file-b.file) }

// groups holds the values of one code by digest. Of too many it keeps those
// with the lowest digests, so that the choice and the counts do not depend on
// the order of arrival.
type groups struct {
	byDigest map[string]*group
	// ceiling is the highest digest that is still kept, once some have been dropped.
	ceiling     string
	occurrences int64
}

// get returns the group of a value, or nil if that is not among those kept.
func (g *groups) get(digest string) *group {
	if len(g.byDigest) >= 2*maxValues {
		g.trim()
	}
	if g.ceiling != "" && digest > g.ceiling {
		return nil
	}
	if g.byDigest[digest] == nil {
		g.byDigest[digest] = &group{digest: digest}
	}
	return g.byDigest[digest]
}

func (g *groups) trim() {
	if len(g.byDigest) <= maxValues {
		return
	}
	digests := slices.Sorted(maps.Keys(g.byDigest))
	g.ceiling = digests[maxValues-1]
	for _, digest := range digests[maxValues:] {
		delete(g.byDigest, digest)
	}
}

// sorted returns the kept groups by their first place, and the occurrences of the others.
func (g *groups) sorted() (kept []*group, unlisted int64) {
	g.trim()
	unlisted = g.occurrences
	for _, value := range g.byDigest {
		kept, unlisted = append(kept, value), unlisted-value.count
	}
	slices.SortFunc(kept, func(a, b *group) int {
		return cmp.Or(a.places[0].file-b.places[0].file, cmp.Compare(a.places[0].order, b.places[0].order))
	})
	return kept, unlisted
}

// tally is what was found in one file, or in all.
type tally struct {
	codes   map[schema.Code]*groups
	markers map[string]map[string]int64
	bytes   int64
}

func newTally() *tally {
	return &tally{codes: map[schema.Code]*groups{}, markers: map[string]map[string]int64{}}
}

func (t *tally) of(code schema.Code) *groups {
	if t.codes[code] == nil {
		t.codes[code] = &groups{byDigest: map[string]*group{}}
	}
	return t.codes[code]
}

func (t *tally) markersOf(table string) map[string]int64 {
	if t.markers[table] == nil {
		t.markers[table] = map[string]int64{}
	}
	return t.markers[table]
}

func (t *tally) merge(other *tally) {
	t.bytes += other.bytes
	for table, counts := range other.markers {
		sums := t.markersOf(table)
		for marker, n := range counts {
			sums[marker] += n
		}
	}
	for code, from := range other.codes {
		into := t.of(code)
		into.occurrences += from.occurrences
		for digest, more := range from.byDigest {
			if g := into.get(digest); g != nil {
				g.value, g.size, g.count = more.value, more.size, g.count+more.count
				g.places = append(g.places, more.places...)
				slices.SortFunc(g.places, bySighting)
				g.places = slices.Delete(g.places, min(len(g.places), maxPlaces), len(g.places))
			}
		}
	}
}
