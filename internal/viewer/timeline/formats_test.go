package timeline

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/atif"
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/minisweagent"
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/openhands"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// check adds one record a line to a timeline, and compares its steps, each after the id of its first entry.
func check(t *testing.T, builder Builder, records string, want ...string) {
	t.Helper()
	builder.Layout = Folding()
	for i, record := range strings.Split(strings.TrimSpace(records), "\n") {
		builder.Add(&schema.Event{EventIndex: int64(i), SourceJSONValid: true, EventJSON: []byte(record)})
	}
	var got []string
	for _, step := range builder.Steps {
		if step.IsQuiet() {
			got = append(got, step.Contents())
		} else {
			got = append(got, "#"+step.First().ID()+" "+summary(step))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestParallelCallsAreStepsOfTheirOwn(t *testing.T) {
	check(t, Builder{Decoder: minisweagent.Format{}.NewDecoder()}, `
		{"role":"system","content":"Be brief."}
		{"role":"assistant","content":"Two.","tool_calls":[{"id":"a","function":{"name":"bash","arguments":"{\"command\":\"ls\"}"}},{"id":"b","function":{"name":"bash","arguments":"{\"command\":\"cd /r && make\"}"}}]}
		{"role":"tool","tool_call_id":"a","content":"<returncode>0</returncode>\n<output>\nx.py\n</output>"}
		{"role":"tool","tool_call_id":"b","content":"<returncode>2</returncode>\n<output>\nno rule\n</output>"}
		{"role":"exit","content":"diff --git a b","extra":{"exit_status":"Submitted"}}`,
		"system prompt",
		"#e1 shell|Search|ls||Two.|ls ‖ output|Output|bash||x.py",
		"#e1-2 shell|Shell|make||cd /r && make ‖ output|Output|bash|exit 2|no rule",
		"#e4 finish|Submitted|||[What was submitted]diff --git a b")
}

func TestACallInTextIsShownOnce(t *testing.T) {
	check(t, Builder{Decoder: minisweagent.Format{}.NewDecoder()}, strings.ReplaceAll(`
		{"role":"assistant","content":"Look.\n\n'''bash\nls\n'''"}
		{"role":"user","content":"<returncode>0</returncode>\n<output>\nx.py\n</output>"}`, "'", "`"),
		"#e0 shell|Search|ls||Look.|ls ‖ output|Output|bash||x.py")
}

func TestResultsInTheRecordOfTheirCalls(t *testing.T) {
	check(t, Builder{Decoder: atif.Format{}.NewDecoder()}, `
		{"source":"user","message":"Old.","is_copied_context":true}
		{"source":"agent","message":"Old too.","is_copied_context":true,"observation":{"results":[{"content":"x"}]}}
		{"source":"agent","message":"","tool_calls":[{"tool_call_id":"a","function_name":"bash","arguments":{"command":"ls"}},{"tool_call_id":"b","function_name":"bash","arguments":{"command":"pwd"}}],"observation":{"results":[{"source_call_id":"b","content":"/r"},{"source_call_id":"a","content":"x.py"}]}}
		{"source":"agent","message":"Typed.","observation":{"results":[{"content":"screen"}]}}
		{"schema_version":"ATIF-v1.7","agent":{"name":"helper"},"steps":[{"source":"agent","message":"Found it."}]}`,
		"2 records copied from earlier work",
		"#e2 shell|Search|ls||ls ‖ output|Output|bash||x.py",
		"#e2-2 shell|Shell|pwd||pwd ‖ output|Output|bash||/r",
		"#e3 message|Agent|Typed.||Typed. ‖ output|Output|||screen",
		"#e4 other|Subagent|||helper",
		"# message|Agent|Found it.||Found it.")
}

func TestACheckpointIsNeverFolded(t *testing.T) {
	state := `{"raw":{"kind":"ConversationStateUpdateEvent","key":"stats"}}` + "\n"
	check(t, Builder{Decoder: openhands.Wrapped.NewDecoder(), Checkpoints: []int64{2}}, strings.Repeat(state, 4),
		"2 state records", "#e2 state|stats||", "1 state record")
}

func TestARepositoryThatWasNotReadHasNoDiff(t *testing.T) {
	check(t, Builder{Decoder: openhands.Wrapped.NewDecoder()}, `
		{"git":{"head":"1a","diff":"+a"},"raw":{"kind":"Condensation"}}
		{"git":{"head":null,"diff":""},"raw":{"kind":"Condensation"}}
		{"git":{"head":"1a","diff":"+a"},"raw":{"kind":"Condensation"}}
		{"git":{"head":"1a","diff":""},"raw":{"kind":"Condensation"}}`,
		"#e0 other|Condensation|Earlier steps replaced by a summary||[Repository diff at this step]+a",
		"#e1 other|Condensation|Earlier steps replaced by a summary|",
		"#e2 other|Condensation|Earlier steps replaced by a summary|",
		"#e3 other|Condensation|Earlier steps replaced by a summary||[Repository diff at this step]No changes.")
}

func TestPagesHoldTheWholeTextUncut(t *testing.T) {
	for _, text := range []string{strings.Repeat("a line\n", 5000), strings.Repeat("é", 400_000), strings.Repeat("\x80", 600_000)} {
		pages := Pages(text)
		if len(pages) < 3 || strings.Join(pages, "") != text {
			t.Errorf("%d pages do not make up the text of %d bytes", len(pages), len(text))
		}
		for _, page := range pages {
			if Unfolded().Part(Code, page, "").Text.FoldedBytes > 0 {
				t.Error("a page is folded")
			}
		}
	}
}
