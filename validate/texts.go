package validate

import (
	"hash/maphash"
	"regexp"
	"strings"
)

var anyMarker = regexp.MustCompile(`<REDACTED_[A-Z_]+>`)

// redacted reports whether redaction has changed a text. The original of a key decided its place in a table.
func redacted(text string) bool { return strings.Contains(text, "<REDACTED_") }

// standsFor reports whether a release's text is the original, apart from spans that markers replace.
func standsFor(released, original string) bool {
	if !redacted(released) || len(released) > maxQuoted {
		return released == original
	}
	matched, _ := regexp.MatchString("^"+anyMarker.ReplaceAllString(regexp.QuoteMeta(released), ".+")+"$", original)
	return matched
}

// sameText reports whether two cells may be copies of one text. Redaction judges a value
// by what stands around it, so copies can part ways, but only where one of them has a marker.
func sameText(a, b string) bool {
	if a == b {
		return true
	}
	parting := 0
	for parting < min(len(a), len(b)) && a[parting] == b[parting] {
		parting++
	}
	return touchesMarker(a, parting) || touchesMarker(b, parting)
}

func touchesMarker(text string, at int) bool {
	const longestMarker = 64
	start := max(0, at-longestMarker)
	for _, span := range anyMarker.FindAllStringIndex(text[start:min(len(text), at+longestMarker)], -1) {
		if start+span[0] <= at && at <= start+span[1] {
			return true
		}
	}
	return false
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// tidy removes what Python changes in a text on its way through a file.
func tidy(text string) string {
	if strings.Contains(text, "\r") {
		text = lineEndings.Replace(text)
	}
	return strings.TrimSpace(text)
}

// textPrint stands for a long text that another table repeats. The zero value is that of no text.
type textPrint struct {
	known, redacted bool
	hash            uint64
}

func printOf(text *string) textPrint {
	if text == nil {
		return textPrint{}
	}
	return textPrint{known: true, redacted: redacted(*text), hash: maphash.String(seed, tidy(*text))}
}

// contradicts reports whether both texts are known and cannot be copies of one.
func (p textPrint) contradicts(other textPrint) bool {
	return p.known && other.known && p.hash != other.hash && !p.redacted && !other.redacted
}
