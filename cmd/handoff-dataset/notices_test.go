package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

func TestNoticesNameEveryLinkedModule(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", ".").Output()
	modules := slices.Compact(slices.Sorted(strings.FieldsSeq(string(listing))))
	if err != nil || len(modules) == 0 {
		t.Fatalf("go list gave %d modules: %v", len(modules), err)
	}
	notices := testenv.ReadFile(t, filepath.Join(testenv.Root(), "THIRD_PARTY_NOTICES.md"))
	for _, module := range modules {
		if !strings.Contains(notices, "| `"+module+"` | ") {
			t.Errorf("the binary links %s; add it and its licence to THIRD_PARTY_NOTICES.md", module)
		}
	}
}
