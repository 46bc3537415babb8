package validate

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
)

// Next steps that several checks share. The exporter shows its author these
// findings too, so a fault that can come from a run's files has a hint of its own.
const (
	hintDamaged = "fetch the release again, or export it again"
	hintEdited  = "the release was changed after its export; fetch it again, or export it again"
	hintAccept  = "restore the predecessor, run the takeover again, or list it under [accept] or [exclude] in the config"
)

// show words a cell, which may be a pointer, for a message.
func show(cell any) string {
	value := reflect.Indirect(reflect.ValueOf(cell))
	switch value.Kind() {
	case reflect.Invalid:
		return "null"
	case reflect.String:
		return strconv.Quote(clip(value.String(), 200))
	case reflect.Int64:
		return display.Number(value.Int())
	}
	return fmt.Sprint(value.Interface())
}

// same reports whether two nullable cells are equal.
func same[T comparable](a, b *T) bool {
	return a == b || a != nil && b != nil && *a == *b
}

// orZero returns a nullable cell's value, and the zero value for null.
func orZero[T any](cell *T) (value T) {
	if cell != nil {
		value = *cell
	}
	return value
}

var anyMarker = regexp.MustCompile(`<REDACTED_[A-Z_]+>`)

// standsFor reports whether a release's text is the original, apart from spans that markers replace.
func standsFor(released, original string) bool {
	if !redacted(released) || len(released) > maxQuoted {
		return released == original
	}
	matched, _ := regexp.MatchString("^"+anyMarker.ReplaceAllString(regexp.QuoteMeta(released), ".+")+"$", original)
	return matched
}

// redacted reports whether redaction has changed a key. Its original decided its place in a table.
func redacted(key string) bool { return strings.Contains(key, "<REDACTED_") }
