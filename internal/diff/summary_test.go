package diff_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/internal/diff"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// withModel adds takeovers by a model, of which the first few are solved.
func (f *fixture) withModel(label string, runs, solved int) *fixture {
	for i := range runs {
		outcome := schema.Unresolved
		if i < solved {
			outcome = schema.Resolved
		}
		f.runs = append(f.runs, schema.Run{RunID: fmt.Sprint("run-", label, i), Subset: schema.MainTakeovers, Successor: &label, Outcome: outcome, Resolved: outcome.Verdict()})
	}
	return f
}

func versioned(version string) *fixture {
	return &fixture{manifest: schema.Manifest{Kind: schema.KindTrajectories, MainPredecessor: "qwen", Dataset: &schema.Dataset{Version: version}}}
}

func markdown(result *diff.Result) string {
	var out strings.Builder
	result.WriteMarkdown(&out)
	return out.String()
}

func TestAnAddedModelIsSummarised(t *testing.T) {
	result, text := compare(t, versioned("1.0").withModel("qwen", 5, 1).write(t), versioned("2.0").withModel("qwen", 4, 2).withModel("gpt", 200, 150).write(t))
	summary, _, _ := strings.Cut(text, "\n\n")
	if d := cmp.Diff(`Runs: 5 before and 204 after; 200 added, 1 removed, 1 changed.
                         ----------- runs ------------  -- solved ---  outcomes
  model  subset          before  after  added  removed  before  after   flipped
  gpt    main_takeovers       0    200    200        0     n/a  75.0%         0
  qwen   main_takeovers       5      4      0        1   20.0%  50.0%         1
  (all)                       5    204    200        1   20.0%  74.5%         1`, summary); d != "" {
		t.Error(d)
	}
	if strings.Contains(text, "run-gpt") || len(result.Tables["runs"].Added) != 200 {
		t.Errorf("want the added ids in the JSON alone:\n%s", text)
	}
	if d := cmp.Diff(strings.ReplaceAll(`## Version '2.0', since '1.0'

Runs: 5 before and 204 after; 200 added, 1 removed, 1 changed.

| model | subset | runs before | runs after | runs added | runs removed | solved before | solved after | outcomes flipped |
| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |
| 'gpt' | 'main_takeovers' | 0 | 200 | 200 | 0 | n/a | 75.0% | 0 |
| 'qwen' | 'main_takeovers' | 5 | 4 | 0 | 1 | 20.0% | 50.0% | 1 |
| '(all)' |  | 5 | 204 | 200 | 1 | 20.0% | 74.5% | 1 |

- Changed in 'runs': 'outcome' in 1 row, 'resolved' in 1 row.

`, "'", "`"), markdown(result)); d != "" {
		t.Error(d)
	}
}

func TestLabelsStayTextInMarkdown(t *testing.T) {
	const markup = "`|<img src=x> # [a](b)"
	result, _ := compare(t, study().write(t), versioned(markup).withModel(markup, 1, 1).write(t))
	if got := markdown(result); strings.Count(got, "\\`\\|&lt;img src=x&gt; \\# \\[a\\](b)") != 2 || strings.Contains(got, "<img") {
		t.Errorf("got\n%s", got)
	}
}

func TestMessagesAndActions(t *testing.T) {
	derived := func(answer string, kind schema.ActionKind) string {
		f := study()
		f.messages = []schema.Conversation{{RunID: "a", Messages: []json.RawMessage{[]byte(`{"content":"hello"}`), []byte(answer)}}}
		f.actions = []schema.Action{{RunID: "a", EventIndex: 1}, {RunID: "a", ActionIndex: 1, EventIndex: 3, Kind: kind}}
		return f.write(t)
	}
	result, text := compare(t, derived(`{}`, schema.ActionRead), derived(`{"content":"private"}`, schema.ActionEdit))
	for _, want := range []string{"Table messages: 1 row; 1 changed\n  ~ a\n      messages: changed\n", "Table actions: 2 rows; changed in 1 run\n  ~ a: 1 record, from event 3\n"} {
		if !strings.Contains(text, want) || !result.RowsDiffer() {
			t.Errorf("no %q in\n%s", want, text)
		}
	}

	result, text = compare(t, study().write(t), derived(`{}`, schema.ActionRead))
	if !strings.Contains(text, "- Tables added: messages (1 row), actions (2 rows).\n") || result.RowsDiffer() || result.Tables["actions"].OldRows != nil {
		t.Errorf("an added table is taken for changed rows:\n%s", text)
	}
}
