package render

import (
	"bytes"
	stdcmp "cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/handoff-dataset/handoff-dataset/internal/audit"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

// sarifOf audits a folder with one item of each shape.
func sarifOf(t *testing.T) []byte {
	dir := t.TempDir()
	testenv.WriteFile(t, filepath.Join(dir, "a b#.txt"), "\nada@uni.edu\nada@uni.edu "+testenv.Token("hf_", 34))
	testenv.WriteFile(t, filepath.Join(dir, "empty.parquet"), "")
	result, err := audit.Run(t.Context(), dir, audit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := SARIF(&out, result); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestSARIFResults(t *testing.T) {
	type location struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine int }
		}
	}
	var log struct {
		Runs []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []struct {
				RuleIndex                   int
				Level                       string
				Locations, RelatedLocations []location
			}
		}
	}
	if err := json.Unmarshal(sarifOf(t), &log); err != nil {
		t.Fatal(err)
	}
	var got [][]any
	for _, r := range log.Runs[0].Results {
		at := r.Locations[0].PhysicalLocation
		got = append(got, []any{log.Runs[0].Tool.Driver.Rules[r.RuleIndex].ID, r.Level, at.ArtifactLocation.URI, at.Region.StartLine, len(r.RelatedLocations)})
	}
	want := [][]any{
		{"file_unreadable", "error", "empty.parquet", 1, 0},
		{"leftover_credential", "error", "a%20b%23.txt", 3, 0},
		{"email", "warning", "a%20b%23.txt", 2, 1},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFingerprintsFollowThePlaceAndNotTheSecret(t *testing.T) {
	prints := func(text string) []string {
		result, err := audit.Run(t.Context(), testenv.Tree(t, map[string]string{"a.env": text}), audit.Options{})
		var out bytes.Buffer
		if err := errors.Join(err, SARIF(&out, result)); err != nil {
			t.Fatal(err)
		}
		return regexp.MustCompile(`"primaryLocationLineHash": "[^"]+"`).FindAllString(out.String(), -1)
	}
	line := func(size int) string { return testenv.Token("ghp_", size) + " " + testenv.Token("hf_", size) + "\n" }
	first := prints(line(36))
	if len(first) != 2 || first[0] == first[1] {
		t.Fatalf("fingerprints %v", first)
	}
	if other := prints("x " + line(40)); !slices.Equal(first, other) {
		t.Errorf("other secrets in the same place give %v, not %v", other, first)
	}
	if moved := prints("\n" + line(36)); slices.Equal(first, moved) {
		t.Error("another place gives the same fingerprints")
	}
}

// TestSARIFAgainstASchema checks the log against the part of the standard that it
// uses, or against OASIS's own schema if $HANDOFF_SARIF_SCHEMA names a copy.
func TestSARIFAgainstASchema(t *testing.T) {
	sarif, err := jsonschema.Compile(stdcmp.Or(os.Getenv("HANDOFF_SARIF_SCHEMA"), filepath.Join("testdata", "sarif-subset.json")))
	if err != nil {
		t.Fatal(err)
	}
	var empty bytes.Buffer
	if err := SARIF(&empty, &audit.Result{}); err != nil {
		t.Fatal(err)
	}
	for _, data := range [][]byte{sarifOf(t), empty.Bytes()} {
		var log any
		if err := json.Unmarshal(data, &log); err != nil {
			t.Fatal(err)
		}
		if err := sarif.Validate(log); err != nil {
			t.Errorf("%#v", err)
		}
	}
}
