package validate_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/repeatstudy"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

func editMessages(edit func([]*schema.Conversation) []*schema.Conversation) func(*testing.T, string) {
	return func(t *testing.T, dir string) { releasetest.EditRows(t, dir, edit) }
}

func editActions(edit func([]*schema.Action) []*schema.Action) func(*testing.T, string) {
	return func(t *testing.T, dir string) { releasetest.EditRows(t, dir, edit) }
}

func TestDerivedTablesAreHeldToTheRecords(t *testing.T) {
	good := filepath.Join(t.TempDir(), "release")
	_, err := export.Run(t.Context(), export.Options{Runs: repeatstudy.Write(t), Out: good})
	must(t, err)
	wantErrors(t, check(t, good, validate.Options{}))

	reword := editMessages(func(rows []*schema.Conversation) []*schema.Conversation {
		rows[1].Messages[0] = bytes.ReplaceAll(rows[1].Messages[0], []byte("title"), []byte("footer"))
		return rows
	})
	for _, d := range []damage{
		{name: "a reworded message", apply: reword, want: codes(schema.RowInconsistent), words: words("repo_only", "messages")},
		{name: "another verdict", apply: editMessages(func(rows []*schema.Conversation) []*schema.Conversation {
			rows[0].Resolved = new(false)
			return rows
		}), want: codes(schema.RowInconsistent), words: words("resolved")},
		{name: "a message without a role", apply: editMessages(func(rows []*schema.Conversation) []*schema.Conversation {
			rows[0].Messages[0] = []byte("[]")
			return rows
		}), want: codes(schema.JSONInvalid), words: words("role")},
		{name: "a lost conversation", apply: editMessages(func(rows []*schema.Conversation) []*schema.Conversation {
			return rows[1:]
		}), want: codes(schema.RowCountMismatch), words: words("0 rows here")},
		{name: "a hidden repeat", apply: editActions(func(rows []*schema.Action) []*schema.Action {
			rows[len(repeatstudy.Predecessor)].RepeatsPredecessor = new(false)
			return rows
		}), want: codes(schema.RowInconsistent), words: words("repeats_predecessor")},
		{name: "an action of no run", apply: editActions(func(rows []*schema.Action) []*schema.Action {
			return append(rows, &schema.Action{RunID: "t/a/initial"})
		}), want: codes(schema.OrphanRow)},
		{name: "another count in runs", apply: func(t *testing.T, dir string) {
			editRun(t, dir, repeatstudy.TakeoverID(repeatstudy.Tasks[0], "repo_only"), func(run *schema.Run) { *run.RepeatedActions-- })
		}, want: codes(schema.RowInconsistent), words: words("says 4", "give 5")},
		{name: "no derivation", apply: func(t *testing.T, dir string) {
			releasetest.EditManifest(t, dir, func(m *schema.Manifest) { m.Derivation = 0 })
		}, want: codes(schema.ManifestInvalid), words: words("rules")},
	} {
		t.Run(d.name, func(t *testing.T) {
			dir := releasetest.Copy(t, good)
			d.apply(t, dir)
			result := check(t, dir, validate.Options{})
			wantErrors(t, result, d.want...)
			wantFinding(t, result, d.want[0], d.words...)
		})
	}

	t.Run("other rules", func(t *testing.T) {
		dir := releasetest.Copy(t, good)
		reword(t, dir)
		releasetest.EditManifest(t, dir, func(m *schema.Manifest) { m.Derivation = 99 })
		result := check(t, dir, validate.Options{})
		wantErrors(t, result)
		if !slices.ContainsFunc(result.NotChecked, func(what string) bool { return strings.Contains(what, "version 99 of the rules") }) {
			t.Errorf("not checked: %q", result.NotChecked)
		}
	})
}
