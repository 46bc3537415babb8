package validate

import (
	"github.com/handoff-dataset/handoff-dataset/internal/allowlist"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// maxSchemaChecked is the largest cell that is decoded for its JSON Schema,
// which takes many times the cell's size. The filter covers larger ones.
const maxSchemaChecked = 1 << 20

// parse checks that a cell is null or strict JSON. The value is absent for
// null, and lasts until the next call.
func (s *scanner) parse(column string, cell []byte) (value jsonscan.Value, ok bool) {
	if cell == nil {
		return value, true
	}
	value, err := s.parser.Parse(cell)
	switch repairs := s.parser.Repairs(); {
	case err != nil:
		s.reject(schema.JSONInvalid, column, hintEdited, "the cell is not JSON: %v", err)
	case repairs&jsonscan.NonFinite != 0:
		s.reject(schema.JSONInvalid, column, hintEdited, "the cell holds NaN or Infinity, which JSON does not have")
	case repairs != 0:
		s.reject(schema.JSONInvalid, column, hintEdited, "the cell holds invalid UTF-8 or half of a surrogate pair")
	default:
		return value, true
	}
	return jsonscan.Value{}, false
}

// parseAllowed is parse for a column that has an allowlist.
func (s *scanner) parseAllowed(allowed *allowlist.List, column string, cell []byte) (jsonscan.Value, bool) {
	value, ok := s.parse(column, cell)
	if !ok || cell == nil {
		return value, ok
	}
	const hint = "export the release again; to keep the field, name it under [allow] in the config"
	finding := schema.Finding{Code: schema.FieldNotAllowed, Severity: schema.SeverityError, Column: column, Hint: hint}
	var paths []string
	if len(cell) <= maxSchemaChecked {
		paths, _ = allowed.Check(column, cell) // It fails only on what parse has refused.
	}
	// A schema sees only the last of repeated keys. The exporter's filter sees them all.
	if len(paths) == 0 {
		kept := allowed.Filter(column, value, func(string) {})
		if len(kept) != len(cell) && len(kept) != len(value.AppendCompact(nil)) {
			s.report(finding, "the cell holds something that its column's allowlist does not name")
		}
	}
	for _, finding.JSONPath = range paths {
		if finding.JSONPath == "" {
			s.report(finding, "the cell is not a JSON object")
		} else {
			s.report(finding, "the column's allowlist does not name this field, or not with this type")
		}
	}
	return value, true
}
