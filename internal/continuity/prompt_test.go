package continuity

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

func firstPrompt(b *Benchmark) string { return b.prompt(&b.Cases[0], b.Conditions[0]) }

func TestAPromptDoesNotDependOnTheKey(t *testing.T) {
	one := mustLoad(t, saved(t, "b.json", small))
	other := mustLoad(t, saved(t, "b.json", edited(t, small, perfect, `{"owner": "you", "evidence": ["c"], "openQuestions": ["q"]}`)))
	for _, seed := range []string{"", "7"} {
		if firstPrompt(one.Shuffled(seed)) != firstPrompt(other.Shuffled(seed)) {
			t.Errorf("with seed %q the prompt gives the key away", seed)
		}
	}
}

func TestShuffledAnswersScoreOnlyWithTheirSeed(t *testing.T) {
	b := mustLoad(t, saved(t, "b.json", small))
	key := b.Shuffled("7").Cases[0].Expected
	answers := submissionOf(t, rowOf(string(encode(map[string]any{"owner": key["owner"][0], "evidence": key["evidence"]}))))
	if result, found := mustScore(t, b.Shuffled("7"), answers); result.OverallScore != 100 || len(found) > 0 {
		t.Errorf("the key scores %v, with findings %v", result.OverallScore, found)
	}
	for _, seed := range []string{"", "8"} {
		_, found := mustScore(t, b.Shuffled(seed), answers)
		wantFinding(t, found, "unknown_id")
	}
}

func TestShuffleIsFixedAndPutsTheRightAnswerAnywhere(t *testing.T) {
	b := mustLoad(t, saved(t, "b.json", small))
	// printf '7\0one\0owner\0me\0' | sha256sum
	if prompt := firstPrompt(b.Shuffled("7")); !strings.Contains(prompt, "- c008754: The author.") || strings.Contains(prompt, "- me:") {
		t.Errorf("the ids of seed 7 have changed:\n%s", prompt)
	}
	positions := make([]int, 4)
	for seed := range 400 {
		candidates := b.Shuffled(strconv.Itoa(seed)).Cases[0].Candidates["evidence"]
		positions[slices.IndexFunc(candidates, func(c Candidate) bool { return c.Text == "First." })]++
	}
	if slices.Min(positions) < 70 {
		t.Errorf("the first candidate's positions are %v", positions)
	}
}

func TestAnyIDGivesAPlainFileName(t *testing.T) {
	id := rapid.OneOf(rapid.String(), rapid.StringMatching(`[./\\:%a\x00]{0,6}`))
	rapid.Check(t, func(t *rapid.T) {
		name := slot{id.Draw(t, "case"), id.Draw(t, "condition")}.fileName()
		if !filepath.IsLocal(name) || name[0] == '.' || strings.ContainsAny(name, "/\\:\x00") {
			t.Fatalf("file name %q", name)
		}
	})
	if got := (slot{"aux", "größe"}).fileName(); got != "%61ux.größe.txt" {
		t.Errorf("file name %q", got)
	}
}

func TestPromptsStayInTheirFolderAndRepliesFindTheirCase(t *testing.T) {
	b := mustLoad(t, saved(t, "b.json", edited(t, small, `"one"`, `"../up"`)))
	parent := t.TempDir()
	dir := filepath.Join(parent, "prompts")
	for range 2 {
		if n, err := b.WritePrompts(dir); n != 1 || err != nil {
			t.Fatalf("WritePrompts = %d, %v", n, err)
		}
	}
	path := filepath.Join(dir, "%2E.%2Fup.memory.txt")
	if beside, _ := os.ReadDir(parent); len(beside) != 1 || testenv.ReadFile(t, path) != firstPrompt(b) {
		t.Fatalf("the parent folder holds %v", beside)
	}

	testenv.WriteFile(t, path, perfect)
	if _, err := b.WritePrompts(dir); err == nil {
		t.Error("a reply was in the way, but there is no error")
	}
	if result, _ := mustScore(t, b, dir); result.OverallScore != 100 {
		t.Errorf("the reply scores %v", result.OverallScore)
	}
}

func TestScoringThePromptsByMistakeSaysSo(t *testing.T) {
	b, dir := mustLoad(t, saved(t, "b.json", small)), t.TempDir()
	if _, err := b.WritePrompts(dir); err != nil {
		t.Fatal(err)
	}
	_, found := mustScore(t, b, dir)
	wantFinding(t, found, "answer_unparsed : this is the prompt")
}
