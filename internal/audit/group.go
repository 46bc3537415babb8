package audit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/redact"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// limits bounds what is listed, and so the memory. What lies past them is still counted.
type limits struct {
	// values is the most values of one code, and places the most places of one value.
	values, places int
	// everyPlace lists a value twice if it occurs twice in one line or string.
	everyPlace bool
}

const (
	usualValues = 2000
	usualPlaces = 3
	mostListed  = 100_000
)

// group is one value with its first few places.
type group struct {
	digest string
	// value is cut to maxValueSize.
	value string
	size  int
	// count is the number of occurrences, and derived that of those in tables that repeat the records.
	count, derived int64
	places         []sighting
}

// sighting is a place with what orders it, whichever worker saw it.
type sighting struct {
	Place
	rule string
	// file is the position of its file. Within that file, order counts the earlier
	// matches of the code, and rank the earlier places of the same value.
	file, rank int
	order      int64
	// offset is the position in the string or chunk of text.
	offset int
}

// Ordering by rank first spreads the few places over the files.
func bySighting(a, b sighting) int {
	return cmp.Or(a.rank-b.rank, a.file-b.file, cmp.Compare(a.order, b.order))
}

// groups holds the values of one code by digest. Of too many it keeps those
// with the lowest digests, so that the choice and the counts do not depend on
// the order of arrival.
type groups struct {
	limits   limits
	byDigest map[string]*group
	// ceiling is the highest digest that is still kept, once some have been dropped.
	ceiling     string
	occurrences int64
	// all has every value, listed or not.
	all digestSet
}

func newGroups(l limits) *groups { return &groups{limits: l, byDigest: map[string]*group{}} }

// get returns the group of a value, or nil if that is not among those kept.
func (g *groups) get(digest string) *group {
	if len(g.byDigest) >= 2*g.limits.values {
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
	if len(g.byDigest) <= g.limits.values {
		return
	}
	digests := slices.Sorted(maps.Keys(g.byDigest))
	g.ceiling = digests[g.limits.values-1]
	for _, digest := range digests[g.limits.values:] {
		delete(g.byDigest, digest)
	}
}

// remove forgets a value that is listed.
func (g *groups) remove(value *group) {
	delete(g.byDigest, value.digest)
	g.all.remove(value.digest)
	g.occurrences -= value.count
}

// listed returns the kept groups by their first place.
func (g *groups) listed() []*group {
	g.trim()
	return slices.SortedFunc(maps.Values(g.byDigest), func(a, b *group) int {
		return cmp.Or(a.places[0].file-b.places[0].file, cmp.Compare(a.places[0].order, b.places[0].order), cmp.Compare(a.digest, b.digest))
	})
}

// unlisted counts the other values, and their occurrences.
func (g *groups) unlisted() (values int, occurrences int64) {
	g.trim()
	occurrences = g.occurrences
	for _, value := range g.byDigest {
		occurrences -= value.count
	}
	return g.all.size() - len(g.byDigest), occurrences
}

func (g *groups) merge(other *groups) {
	g.occurrences += other.occurrences
	g.all.merge(&other.all)
	for digest, more := range other.byDigest {
		if into := g.get(digest); into != nil {
			into.value, into.size = more.value, more.size
			into.count, into.derived = into.count+more.count, into.derived+more.derived
			into.places = append(into.places, more.places...)
			slices.SortFunc(into.places, bySighting)
			into.places = slices.Delete(into.places, min(len(into.places), g.limits.places), len(into.places))
		}
	}
}

// tally is what was found in one file, or in all.
type tally struct {
	limits limits
	codes  map[schema.Code]*groups
	// markers counts each marker by table, and samples has a few of its places.
	markers map[string]map[string]int64
	samples map[string]*groups
	// rows counts the rows of each table of a release.
	rows  map[string]int64
	bytes int64
	// matched knows which of the config's literals occurred.
	matched redact.Tally
}

func newTally(l limits) *tally {
	return &tally{
		limits: l, codes: map[schema.Code]*groups{}, rows: map[string]int64{},
		markers: map[string]map[string]int64{}, samples: map[string]*groups{},
	}
}

func (t *tally) of(code schema.Code) *groups {
	if t.codes[code] == nil {
		t.codes[code] = newGroups(t.limits)
	}
	return t.codes[code]
}

func (t *tally) markersOf(table string) map[string]int64 {
	if t.markers[table] == nil {
		t.markers[table] = map[string]int64{}
	}
	return t.markers[table]
}

func (t *tally) samplesOf(marker string) *groups {
	if t.samples[marker] == nil {
		t.samples[marker] = newGroups(limits{values: samplesOfMarker, places: 1})
	}
	return t.samples[marker]
}

func (t *tally) merge(other *tally) {
	t.bytes += other.bytes
	for table, n := range other.rows {
		t.rows[table] += n
	}
	for table, counts := range other.markers {
		sums := t.markersOf(table)
		for marker, n := range counts {
			sums[marker] += n
		}
	}
	for marker, samples := range other.samples {
		t.samplesOf(marker).merge(samples)
	}
	for code, values := range other.codes {
		t.of(code).merge(values)
	}
}
