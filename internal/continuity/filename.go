package continuity

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const replyExtension = ".txt"

// deviceName matches the file names that Windows takes for devices, whatever their extension.
var deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d) *\.`)

// fileName returns <case>.<condition>.txt, the name of a prompt and of its reply. What a
// file system would refuse, hide or read as a path is written as %XX, so that any id is safe.
func (s slot) fileName() string {
	raw := s.caseID + "." + s.condition + replyExtension
	var name strings.Builder
	for i, r := range raw {
		special := unicode.IsControl(r) || strings.ContainsRune(`/\:*?"<>|%`, r)
		if !special && (i > 0 || r != '.' && !deviceName.MatchString(raw)) {
			name.WriteRune(r)
			continue
		}
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&name, "%%%02X", b)
		}
	}
	return name.String()
}

// foldName gives one spelling to the names that macOS or Windows would take for the same file.
func foldName(name string) string { return strings.ToLower(norm.NFC.String(name)) }
