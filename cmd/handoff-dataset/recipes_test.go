package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

func TestScriptRunsEveryRecipe(t *testing.T) {
	script := testenv.ReadFile(t, filepath.Join("testdata", "script", "recipes.txtar"))
	page := testenv.ReadFile(t, filepath.Join(testenv.Root(), "docs", "recipes.md"))
	blocks := regexp.MustCompile("(?s)```(sh|toml)\n(.*?)```").FindAllStringSubmatch(page, -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no commands")
	}
	// A script has no redirection.
	asScript := strings.NewReplacer("handoff-dataset ", " ", " > ", "\ncp stdout ")
	for _, block := range blocks {
		for line := range strings.Lines(block[2]) {
			if !strings.Contains(script, asScript.Replace(line)) {
				t.Errorf("recipes.txtar lacks %q", line)
			}
		}
	}
}
