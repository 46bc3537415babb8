package timeline

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

func joined(parts ...[]Stripe) string {
	var text strings.Builder
	for _, stripes := range parts {
		for _, stripe := range stripes {
			for _, span := range stripe.Spans {
				text.WriteString(span.Text)
			}
		}
	}
	return text.String()
}

func shown(p Part) string { return joined(p.Text.Head, p.Text.Middle, p.Text.Tail) }

func TestSpans(t *testing.T) {
	for text, want := range map[string][]Span{
		"<b>plain</b>":                              {{"", "<b>plain</b>"}},
		"/home/<REDACTED_USER>/x":                   {{"", "/home/"}, {"marker", "<REDACTED_USER>"}, {"", "/x"}},
		"\x1b[1;31mFAILED\x1b[0m a":                 {{"bold red", "FAILED"}, {"", " a"}},
		"\x1b[92mok\x1b[39m.\x1b[1mb\x1b[mc":        {{"green", "ok"}, {"", "."}, {"bold", "b"}, {"", "c"}},
		"\x1b[38;5;31ma\x1b[48;2;1;31;32mb\x1b[38m": {{"", "a"}, {"", "b"}},
		"\x1b[30;40mstill visible":                  {{"", "still visible"}},
		"\x1b[?2004l\x1b]0;title\x07\x1b(B$ ":       {{"", "$ "}},
		"\x1b]never ended":                          {{"", `\x1b]never ended`}},
		"10%\r50%\r\ndone":                          {{"", "10%\n50%\ndone"}},
		"a\x00b\u202ec é":                           {{"", `a\x00b\u202ec é`}},
	} {
		if diff := cmp.Diff(want, spans(text)); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func TestFoldingAccountsForEveryByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.TrimRight(rapid.StringOf(rapid.RuneFrom([]rune("+-a é世\n"))).Draw(t, "text"), "\n")
		size := rapid.IntRange(0, 12)
		layout := Layout{size.Draw(t, "head"), size.Draw(t, "tail"), size.Draw(t, "head bytes"), size.Draw(t, "tail bytes"), size.Draw(t, "middle"), size.Draw(t, "budget") * spanCost, false}
		got := layout.Part(rapid.SampledFrom([]Style{Code, Diff}).Draw(t, "style"), text, "").Text
		start, end := joined(got.Head, got.Middle), joined(got.Tail)
		if !strings.HasPrefix(text, start) || !strings.HasSuffix(text, end) || len(start)+got.Omitted+len(end) != len(text) {
			t.Fatalf("start %q, %d omitted, end %q", start, got.Omitted, end)
		}
		if !utf8.ValidString(start) || !utf8.ValidString(end) {
			t.Fatalf("a character was cut: %q, %q", start, end)
		}
	})
}

func TestLongOutputKeepsItsStartAndEndInView(t *testing.T) {
	var output strings.Builder
	for i := range 100 {
		fmt.Fprintln(&output, "line", i)
	}
	got := Folding().Part(Code, output.String(), "").Text
	if !strings.HasSuffix(joined(got.Head), "line 13\n") || !strings.HasPrefix(joined(got.Tail), "line 95\n") || got.FoldedLines != 81 || got.Omitted != 0 {
		t.Errorf("head %q, %d lines folded, tail %q", joined(got.Head), got.FoldedLines, joined(got.Tail))
	}
}

func TestAPageOfHugePassagesStaysSmall(t *testing.T) {
	layout, huge, total := Folding(), strings.Repeat("x", 1<<20), 0
	for range 500 {
		total += len(shown(layout.Part(Code, huge, "")))
	}
	if total > 5<<20 {
		t.Errorf("the page shows %d bytes", total)
	}
}

func TestEditDiff(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"a\nb\nc", "a\nB\nc", " a\n-b\n+B\n c\n"},
		{"", "new", "+new\n"},
		{"gone\n", "", "-gone\n"},
		{"", "", ""},
	} {
		if got := editDiff(c.before, c.after); got != c.want {
			t.Errorf("editDiff(%q, %q) = %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

func TestDiffClasses(t *testing.T) {
	var got []string
	for _, stripe := range Folding().Part(Diff, "diff --git a/q b/q\n--- a/q\n+++ b/q\n@@ -1 +1 @@\n same\n--- an SQL comment\n-old\n+new\n", "").Text.Head {
		got = append(got, stripe.Class)
	}
	if diff := cmp.Diff([]string{"file", "meta", "hunk", "", "del", "add"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestJSON(t *testing.T) {
	set := func(text string) Part {
		var parser jsonscan.Parser
		value, err := parser.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return Unfolded().Part(Code, Indented(value), "")
	}
	if got, want := shown(set(`{"b":[1.50,{}],"a":"\n"}`)), "{\n  \"b\": [\n    1.50,\n    {}\n  ],\n  \"a\": \"\\n\"\n}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	deep := strings.Repeat("[", 900) + strings.Repeat("0,", 5000) + "0" + strings.Repeat("]", 900)
	if got := set(deep); len(shown(got))+got.Text.Omitted > 2*len(deep) {
		t.Errorf("%d bytes of deep JSON became %d", len(deep), len(shown(got))+got.Text.Omitted)
	}
}
