package validate

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/internal/text/textfile"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// listing maps the paths in a manifest of unknown shape to the SHA-256s that stand beside them.
// A manifest may also give the hash of what a file was made from, so any one of them will do.
type listing map[string][]string

var (
	sha256Word = regexp.MustCompile(`(?i)\b[0-9a-f]{64}\b`)
	pathWord   = regexp.MustCompile(`[\w.][\w./\\-]*`)
	// listName matches the names of files that are lists of checksums, whatever they list.
	listName = regexp.MustCompile(`(?i)manifest|sums|checksum|sha256`)
)

// checkListedFiles compares each downloaded file with the SHA-256 that the download's
// manifests give it, fills c.intact for those files, and returns the listed paths in order.
func (d *downloadChecker) checkListedFiles(ctx context.Context) []string {
	// Each list is held to the files on its own, so that one cannot vouch for what another refutes.
	type claim struct {
		list, path string
		sums       []string
	}
	var claims []claim
	listed, absent := d.release.Listed(), map[string]bool{}
	for _, list := range d.candidateLists() {
		found := d.readListing(list)
		for _, name := range slices.Sorted(maps.Keys(found)) {
			switch listed = append(listed, name); {
			case name == list, isAnotherTools(name), d.spared[name]:
			case d.downloaded[name]:
				claims = append(claims, claim{list, name, found[name]})
			default:
				absent[name] = true
			}
		}
	}
	sums, errs := make([]string, len(claims)), make([]error, len(claims))
	d.parallel(ctx, len(claims), func(i int) { sums[i], errs[i] = d.release.Hash(ctx, claims[i].path) })
	for i, claim := range claims {
		matches := errs[i] == nil && slices.Contains(claim.sums, sums[i])
		if intact, seen := d.intact[claim.path]; seen && !intact {
			continue
		}
		if d.intact[claim.path] = matches; errs[i] != nil {
			d.failToRead(claim.path, errs[i])
		} else if !matches {
			d.fail(schema.Finding{Code: schema.ChecksumMismatch, Path: claim.path, Message: "the file's SHA-256 is not the one in " + claim.list, Hint: hintDamaged})
		}
	}
	d.noteUnhashed(len(absent))
	slices.Sort(listed)
	return slices.Compact(listed)
}

func (d *downloadChecker) noteUnhashed(absent int) {
	unhashed := 0
	for _, file := range d.manifest.Files {
		if _, hashed := d.intact[file.Path]; !hashed && !d.spared[file.Path] && d.downloaded[file.Path] {
			unhashed++
		}
	}
	if unhashed > 0 {
		d.skip("the checksums of " + display.Count(unhashed, "file") + " under data/: no manifest in the folder gives a SHA-256 for them")
	}
	if absent > 0 {
		d.skip(display.Count(absent, "file") + " that the manifest lists, but that were not downloaded")
	}
}

// findFiles fills d.downloaded. A file that cannot be listed counts as absent.
func (d *downloadChecker) findFiles() {
	d.downloaded = map[string]bool{}
	for name, err := range d.release.Walk() {
		d.downloaded[name] = err == nil && (path.Ext(name) != ".parquet" || d.release.Fetched(name))
	}
}

// candidateLists returns the files at the top, or one folder down, that may be a manifest.
func (d *downloadChecker) candidateLists() []string {
	const mostLists = 50
	var lists []string
	for _, name := range slices.Sorted(maps.Keys(d.downloaded)) {
		depth := strings.Count(name, "/")
		if (depth == 0 || depth == 1 && listName.MatchString(name)) && !slices.Contains([]string{".md", ".py", ".ipynb", ".parquet"}, path.Ext(name)) {
			lists = append(lists, name)
		}
	}
	return lists[:min(len(lists), mostLists)]
}

// readListing returns what a file lists, unless it is some other index, such as one of licences with their paths upstream.
func (d *downloadChecker) readListing(list string) listing {
	content, err := d.release.ReadFile(list)
	if err != nil || !sha256Word.Match(content) {
		return nil
	}
	content = textfile.Decode(content)
	reader := listingReader{downloadChecker: d, folder: path.Dir(list), found: listing{}}
	if document, err := new(jsonscan.Parser).Parse(content); err == nil {
		reader.readValue(document, "", "")
	} else {
		reader.readLines(string(content))
	}
	if !listName.MatchString(list) && !slices.ContainsFunc(slices.Collect(maps.Keys(reader.found)), isData) {
		return nil
	}
	return reader.found
}

// listingReader finds paths that stand beside a SHA-256.
type listingReader struct {
	*downloadChecker
	// folder is the list's own, at which its paths may start.
	folder string
	found  listing
}

// readValue takes a hash for the path that stands in the same object or array, or else for its
// own key. table is the last key or value on the way down that is the name of a table.
func (l listingReader) readValue(value jsonscan.Value, key, table string) {
	var texts []string
	take := func(name string, member jsonscan.Value) {
		// A member that is called the path comes before one that may be the path of a source.
		if text := member.String(); slices.Contains([]string{"path", "file", "filename"}, name) {
			texts = slices.Insert(texts, 0, text)
		} else if sum := sumIn(text); sum == "" || !l.add([]string{name}, []string{sum}, table) {
			texts = append(texts, text)
		}
	}
	table = lastTable(table, key, value.Get("table").String(), value.Get("name").String(), value.Get("config").String())
	for name, member := range value.Members() {
		if member.Kind() == jsonscan.String {
			take(name.String(), member)
		} else {
			l.readValue(member, name.String(), table)
		}
	}
	for _, element := range value.Elements() {
		if element.Kind() == jsonscan.String {
			take("", element)
		} else {
			l.readValue(element, "", table)
		}
	}
	l.addWords(append(texts, key), table)
}

// readLines takes a hash for the path on its line, as in sha256sum's output, CSV or JSON Lines, or else on the last line that had one, as in YAML.
func (l listingReader) readLines(content string) {
	var waiting []string
	for line := range strings.Lines(content) {
		words := pathWord.FindAllString(line, -1)
		if sha256Word.MatchString(line) {
			l.addWords(append(words, waiting...), "")
			waiting = nil
		} else if slices.ContainsFunc(words, func(word string) bool { return l.resolve(word, "") != "" }) {
			waiting = words
		}
	}
}

func (l listingReader) addWords(words []string, table string) {
	var names, sums []string
	for _, word := range words {
		if sum := sumIn(word); sum != "" {
			sums = append(sums, sum)
		} else {
			names = append(names, word)
		}
	}
	l.add(names, sums, table)
}

// add gives the sums to the first of names that is a path in the dataset, and reports whether there was one.
func (l listingReader) add(names, sums []string, table string) bool {
	for i := 0; i < len(names) && len(sums) > 0; i++ {
		if name := l.resolve(names[i], table); name != "" {
			l.found[name] = append(l.found[name], sums...)
			return true
		}
	}
	return false
}

// resolve returns the path in the dataset that a word stands for: that of a file that is there, or of a shard. Else it returns "".
func (l listingReader) resolve(word, table string) string {
	const longestPath = 300
	if word == "" || len(word) > longestPath {
		return ""
	}
	word = path.Clean(strings.ReplaceAll(word, `\`, "/"))
	for _, name := range []string{path.Join(l.folder, word), word} {
		if l.downloaded[name] {
			return name
		}
	}
	if folder := path.Base(path.Dir(word)); folder != "." && folder != "data" {
		table = folder
	}
	if path.Ext(word) != ".parquet" || table == "" || !fs.ValidPath(table) {
		return ""
	}
	return "data/" + table + "/" + path.Base(word)
}

// sumIn returns the SHA-256 that a text is, with or without "sha256:" before it, or "".
func sumIn(text string) string {
	if sum := strings.TrimPrefix(strings.ToLower(text), "sha256:"); sha256Hex.MatchString(sum) {
		return sum
	}
	return ""
}

// lastTable returns the last of some names that is a table's, or "".
func lastTable(names ...string) (table string) {
	for _, name := range names {
		if slices.ContainsFunc(schema.Tables(schema.KindTrajectories), func(t schema.Table) bool { return t.Name == name }) {
			table = name
		}
	}
	return table
}
