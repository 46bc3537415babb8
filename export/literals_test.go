package export_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func (f *fixture) setLiterals(literals ...string) {
	testenv.WriteFile(f.t, filepath.Join(filepath.Dir(f.Config), "private.txt"), strings.Join(literals, "\n"))
	f.setConfig("tasks = \"study/selected.txt\"\n[redact]\nliterals_file = \"private.txt\"")
}

func TestLiteralInAWordOfTheFormatIsRefused(t *testing.T) {
	f := newFixture(t)
	for _, literal := range []string{"tim", "max", "ron", "assist", "Observ", "ActionEvent", "resolved", "robust"} {
		f.setLiterals("harmless", literal)
		if _, err := export.Run(t.Context(), f.Options); err == nil || !strings.Contains(err.Error(), "make the literal longer") {
			t.Errorf("%s: got %v", literal, err)
		}
	}
}

func TestLiteralsInIDsAndLabels(t *testing.T) {
	for _, literal := range []string{"qwen", "gemma", "toyworks", "raw_trace"} {
		t.Run(literal, func(t *testing.T) {
			f := newFixture(t)
			f.setLiterals(literal)
			f.append(takeover+"/events.jsonl", "cut")
			testenv.WriteFile(t, f.path("notes of "+literal), "")
			result := f.mustExport()
			shown, err := json.Marshal([]any{result, rows[schema.Run](f, "")})
			if err != nil || strings.Contains(string(shown), literal) {
				t.Errorf("the literal is shown, or %v", err)
			}
			if got := result.Coverage[schema.MainTakeovers]; got != 12 {
				t.Errorf("got %d main takeovers", got)
			}
		})
	}
}

func TestLiteralThatOccursInAChecksumByChance(t *testing.T) {
	f := newFixture(t)
	f.mustExport()
	before := rows[schema.Run](f, takeover)[0]
	f.setLiterals((*before.EventsCRC32C)[1:], (*before.SourceSummarySHA256)[:8])
	f.mustExport()
	if after := rows[schema.Run](f, takeover)[0]; *after.EventsCRC32C != *before.EventsCRC32C || *after.SourceSummarySHA256 != *before.SourceSummarySHA256 {
		t.Errorf("got %s and %s", *after.EventsCRC32C, *after.SourceSummarySHA256)
	}
}

func TestModelIDWithAHomePath(t *testing.T) {
	const local = "openai//home/zorbik/models/gemma"
	f := newFixture(t)
	for name, text := range contents(t, f.Runs) {
		testenv.WriteFile(t, f.path(name), strings.ReplaceAll(text, gemma, local))
	}
	f.setConfig("[models]\ngemma = \"" + local + "\"")
	if got := f.mustExport().Manifest.Models["gemma"]; got != "openai//home/<REDACTED_USER>/models/gemma" {
		t.Errorf("got %q", got)
	}
}
