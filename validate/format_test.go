package validate_test

import (
	"path/filepath"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/validate"
)

// The fixture is an export of the example's task toyworks__pagelet-31. Releases
// like it are published, so a change that fails here must not make a new fixture.
func TestFormat1StillValidates(t *testing.T) {
	result := check(t, filepath.Join("testdata", "format1"), validate.Options{})
	wantErrors(t, result)
	if result.Rows["runs"] != 9 || result.Rows["events"] == 0 {
		t.Errorf("rows: %v", result.Rows)
	}
}
