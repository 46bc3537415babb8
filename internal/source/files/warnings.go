package files

import (
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

type warningKey struct{ name, message string }

// Warnings returns one warning for each file and each way in which its text had to be adapted.
func (f *Folder) Warnings() []schema.Finding {
	var warnings []schema.Finding
	for _, warning := range f.warnings {
		if warning.Count == 1 {
			warning.Count = 0
		}
		warnings = append(warnings, *warning)
	}
	return warnings
}

// warn notes the first record, if any, that a warning applies to, and counts the others.
func (f *Folder) warn(code schema.Code, name string, record *int64, message string) {
	if f.warnings == nil {
		f.warnings = map[warningKey]*schema.Finding{}
	}
	key := warningKey{name, message}
	if f.warnings[key] == nil {
		f.warnings[key] = &schema.Finding{
			Code: code, Severity: schema.SeverityWarning, RunID: f.place.RunID, Path: f.rel(f.Stored(name)), EventIndex: record,
			Message: message, Hint: "if the file was damaged after the run, restore it and export again",
		}
	}
	f.warnings[key].Count++
}

var repairMessages = map[jsonscan.Repairs]string{
	jsonscan.NonFinite:     "NaN or Infinity became null",
	jsonscan.InvalidUTF8:   "bytes that are not UTF-8 became U+FFFD",
	jsonscan.LoneSurrogate: "half of a surrogate pair became U+FFFD",
}

func (f *Folder) warnOfRepairs(name string, record *int64, repairs jsonscan.Repairs) {
	for repair, message := range repairMessages {
		if repairs&repair != 0 {
			f.warn(schema.ValueReplaced, name, record, message)
		}
	}
}
