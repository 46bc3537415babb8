package export_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func TestEditedLicenseStaysOut(t *testing.T) {
	for reason, secret := range map[string]string{"a credential": testenv.Token("hf_", 34), "a home path": "/home/mkowalski/notes"} {
		t.Run(reason, func(t *testing.T) {
			f := newFixture(t)
			// The first task has a second copy to fall back on, and the other has none.
			f.append("toyworks__pagelet-12/gemma/initial/pagelet/LICENSE", secret+"\n")
			f.append("toyworks__pagelet-31/qwen/initial/pagelet/LICENSE", secret+"\n")

			missing := f.wantFinding(f.mustExport(), schema.LicenseMissing, "", "LICENSE of the repository copy holds "+reason)
			if strings.Contains(missing.Message, "pagelet-12") || !strings.Contains(missing.Message, "pagelet-31") {
				t.Errorf("the warning names the wrong tasks: %s", missing.Message)
			}
			for name, text := range contents(t, f.Out) {
				if strings.Contains(text, secret) {
					t.Errorf("%s holds %s", name, reason)
				}
			}
		})
	}
}

func TestDryRunChecksTheLicensesFolder(t *testing.T) {
	f := newFixture(t)
	f.DryRun, f.Licenses = true, filepath.Join(t.TempDir(), "typo")
	if _, err := export.Run(t.Context(), f.Options); err == nil || !strings.Contains(err.Error(), "typo is not a folder") {
		t.Errorf("got %v", err)
	}
}
