package validate

import (
	"fmt"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// A release states many facts twice. If the exporter makes one copy from the other, they
// cannot differ, and a difference is an error. If it takes them from two of a run's files,
// an odd but honest study can make them differ, and a difference is a warning.

// contradict reports cells of the current row that no export gives together.
func (s *scanner) contradict(column, format string, args ...any) {
	if s.fromPublished {
		s.doubt(column, format, args...)
	} else {
		s.reject(schema.RowInconsistent, column, hintEdited, format, args...)
	}
}

// doubt reports cells of the current row that are unlikely to be true.
func (s *scanner) doubt(column, format string, args ...any) {
	s.remark(schema.RowImplausible, column, hintOddRun, format, args...)
}

// contradictRun and doubtRun do the same for a run's rows in a table, after they were read.
func (c *checker) contradictRun(r *run, table, column, format string, args ...any) {
	if c.fromPublished {
		c.doubtRun(r, table, column, format, args...)
	} else {
		c.fail(schema.Finding{Code: schema.RowInconsistent, RunID: r.id, Table: table, Column: column, Message: fmt.Sprintf(format, args...), Hint: hintEdited})
	}
}

func (c *checker) doubtRun(r *run, table, column, format string, args ...any) {
	c.warn(schema.Finding{Code: schema.RowImplausible, RunID: r.id, Table: table, Column: column, Message: fmt.Sprintf(format, args...), Hint: hintOddRun})
}

// isUnknown reports whether a cell's being null may only mean that the published dataset lacks its column.
func (c *checker) isUnknown(isNull bool) bool { return isNull && c.fromPublished }

// copies reports whether two cells may be copies of one value.
func copies[T comparable](a, b *T) bool {
	if text, ok := any(a).(*string); ok && a != nil && b != nil {
		return sameText(*text, *any(b).(*string))
	}
	return same(a, b)
}

// differ reports whether two cells are both known and are not copies of one value.
func differ[T comparable](a, b *T) bool { return a != nil && b != nil && !copies(a, b) }

// checkCopy checks a column that the exporter fills from a field of a JSON cell.
func checkCopy[T comparable](scan *scanner, column string, cell, field *T, jsonColumn string) {
	if !copies(cell, field) && !scan.isUnknown(cell == nil || field == nil) {
		scan.contradict(column, "the row says %s, but its %s says %s", show(cell), jsonColumn, show(field))
	}
}

// textOf returns a JSON string as the exporter puts it in a column: empty text is null.
func textOf(field jsonscan.Value) *string { return source.Optional(field.String()) }

// checkRedactionFlag checks a column that says whether redaction changed the text of another.
func checkRedactionFlag(scan *scanner, column string, flag *bool, text *string) {
	switch {
	case scan.isUnknown(flag == nil):
	case (flag == nil) != (text == nil):
		scan.contradict(column+"_redacted", "the row says %s, but %s and this column are null together or not at all", show(flag), column)
	case text == nil:
	case *flag && !anyMarker.MatchString(*text):
		scan.contradict(column+"_redacted", "the row says true, but its %s holds no marker", column)
	case !*flag && anyMarker.MatchString(*text):
		scan.doubt(column+"_redacted", "the row says false, but its %s holds a marker, so it may not apply", column)
	}
}
