package release

import (
	"crypto/sha256"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

var (
	sha256Word  = regexp.MustCompile(`(?i)\b[0-9a-f]{64}\b`)
	pathWord    = regexp.MustCompile(`[\w.][\w./\\-]*`)
	wrapperName = regexp.MustCompile(`(?i)^(?:checksum|hash|digest|lfs)(?:e?s)?$`)
)

// sumReader finds paths that stand beside a SHA-256.
type sumReader struct {
	ForeignManifest
	// present holds the download's files.
	present map[string]bool
}

// readValue takes a hash for the path that stands in the same object or array, or else for its
// own key. table is the last key or value on the way down that is the name of a table.
func (l sumReader) readValue(value jsonscan.Value, key, table string) {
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
			texts = append(texts, wrappedSums(name.String(), member)...)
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

// wrappedSums returns the hash of a member such as "checksum": {"algorithm": "sha256", "value": ...}.
func wrappedSums(name string, member jsonscan.Value) (sums []string) {
	for _, key := range []string{"sha256", "value", "digest", "hex"} {
		if sum := sumIn(member.Get(key).String()); sum != "" && wrapperName.MatchString(name) {
			sums = append(sums, sum)
		}
	}
	return sums
}

// readLines takes a hash for the path on its line, as in sha256sum's output, CSV or JSON Lines, or else on the last line that had one.
func (l sumReader) readLines(content string) {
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

func (l sumReader) addWords(words []string, table string) {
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
func (l sumReader) add(names, sums []string, table string) bool {
	for i := 0; i < len(names) && len(sums) > 0; i++ {
		if name := l.resolve(names[i], table); name != "" {
			l.Sums[name] = append(l.Sums[name], sums...)
			return true
		}
	}
	return false
}

// resolve returns the path in the dataset that a word stands for: that of a file that is there, or of a shard. Else it returns "".
func (l sumReader) resolve(word, table string) string {
	const longestPath = 300
	if word == "" || len(word) > longestPath {
		return ""
	}
	word = path.Clean(strings.ReplaceAll(word, `\`, "/"))
	for _, name := range []string{path.Join(path.Dir(l.Path), word), word} {
		if l.present[name] && name != l.Path {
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
	if sum := strings.TrimPrefix(strings.ToLower(text), "sha256:"); len(sum) == 2*sha256.Size && sha256Word.MatchString(sum) {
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
