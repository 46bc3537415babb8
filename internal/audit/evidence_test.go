package audit_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/audit"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

func TestPageShowsDifferentPlacesOfEachMarker(t *testing.T) {
	common := `{"cwd":"/home/<REDACTED_USER>/work"}`
	rare := `{"a":[0,"<REDACTED_EMAIL> x\nimport \"x/home/<REDACTED_USER>\""]}`
	dir := folder(t, "a.parquet", events(t, common, common, common, common, common, common, rare), "b.txt", "key <REDACTED_CREDENTIAL>")
	result := run(t, dir, audit.Options{Evidence: true})
	var got []string
	for _, marker := range []string{"<REDACTED_USER>", "<REDACTED_CREDENTIAL>"} {
		for _, p := range result.MarkerPlaces[marker] {
			got = append(got, fmt.Sprintf("%s; %s; %s[%s]%s", p.Within(), p.Origin(), p.Context.Before, p.Context.Match, p.Context.After))
		}
	}
	want := `row 0, event_json $.cwd; run task/qwen/initial, event 10; /home/[<REDACTED_USER>]/work
row 6, event_json $.a[1]; run task/qwen/initial, event 16; <REDACTED_EMAIL> x
import "x/home/[<REDACTED_USER>]"
line 1; ; key [<REDACTED_CREDENTIAL>]`
	if got := strings.Join(got, "\n"); got != want {
		t.Errorf("got\n%s", got)
	}
	if page := outputs(t, result); !strings.Contains(page, "x/home/<mark>&lt;REDACTED_USER&gt;</mark>") || !strings.Contains(page, "2 of 7") {
		t.Error(page)
	}
}

func TestPageListsWhatWasKept(t *testing.T) {
	release, _ := exportExample(t)
	result := run(t, release, audit.Options{Strict: true, Evidence: true})
	_, kept, _ := strings.Cut(outputs(t, result), `id="kept"`)
	if !result.OK || len(result.Kept) != 1 || !strings.Contains(kept, "<h3>maintainer@toyworks-pagelet.org</h3>") || strings.Contains(kept, "--source") {
		t.Errorf("kept %+v", result.Kept)
	}

	// Outside a release the config keeps values. A password stays hidden even so.
	config := filepath.Join(t.TempDir(), "c.toml")
	testenv.WriteFile(t, config, "[redact]\nkeep = ['Summer2024!x']")
	result = run(t, folder(t, "a.txt", "password = 'Summer2024!x'\nada@uni.edu"), audit.Options{Config: config, Evidence: true})
	expect(t, result, "email a.txt line 2")
	_, kept, _ = strings.Cut(outputs(t, result), `id="kept"`)
	if len(result.Kept) != 1 || !strings.Contains(kept, "possible credential") || strings.Contains(kept, "Summer") {
		t.Errorf("kept %+v", result.Kept)
	}
}
