package jsonscan

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func mustParse(t *testing.T, src string) Value {
	t.Helper()
	value, err := new(Parser).Parse([]byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func show[T any](value *T) string {
	if value == nil {
		return "nil"
	}
	return fmt.Sprint(*value)
}

func TestScalarsOfEachKind(t *testing.T) {
	for src, want := range map[string]string{ // Int, Float, Bool, Text
		`12`:                  "12 12 nil nil",
		`12.0`:                "12 12 nil nil",
		`1e3`:                 "1000 1000 nil nil",
		`-0.5`:                "nil -0.5 nil nil",
		`9223372036854775807`: "9223372036854775807 9.223372036854776e+18 nil nil",
		`9223372036854775808`: "nil 9.223372036854776e+18 nil nil",
		`1e999`:               "nil nil nil nil",
		`NaN`:                 "nil nil nil nil",
		`false`:               "nil nil false nil",
		`"12"`:                "nil nil nil 12",
		`[12]`:                "nil nil nil nil",
	} {
		v := mustParse(t, src)
		if got := strings.Join([]string{show(v.Int()), show(v.Float()), show(v.Bool()), show(v.Text())}, " "); got != want {
			t.Errorf("%s: got %s, want %s", src, got, want)
		}
	}
}

func TestGet(t *testing.T) {
	document := mustParse(t, `{"a": {"b": 1}, "list": [{"b": 2}], "\u0061": {"b": 3, "none": null}}`)
	for path, want := range map[string]string{"a.b": "3", "a.none": "null", "a.c": "", "list.b": "", "a.b.c.d": ""} {
		got := document.Get(strings.Split(path, ".")...)
		if string(got.Raw()) != want || got.Known() != (want == "3") || (got.Kind() == Absent) != (want == "") {
			t.Errorf("%s is %q of kind %d, want %q", path, got.Raw(), got.Kind(), want)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	mustParse(t, nested(MaxDepth))
	for _, depth := range []int{MaxDepth + 1, 5_000_000} {
		if _, err := new(Parser).Parse([]byte(nested(depth))); !errors.Is(err, ErrTooDeep) {
			t.Errorf("depth %d: got %v", depth, err)
		}
	}
}

func TestErrorsGiveThePlaceButNoText(t *testing.T) {
	src := []byte("{\n  \"private\": secret\n}")
	_, err := new(Parser).Parse(src)
	syntax, ok := errors.AsType[*SyntaxError](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	if line, column := syntax.Position(src); line != 2 || column != 14 || err.Error() != "byte 15: unexpected character" {
		t.Errorf("got %q at line %d, column %d", err, line, column)
	}
}

func TestAReusedParserDoesNotAllocate(t *testing.T) {
	src := []byte(`{"kind": "ActionEvent", "action": {"command": "ls\n", "args": [1, 2.5, null]}}`)
	var parser Parser
	out := make([]byte, 0, len(src))
	allocations := testing.AllocsPerRun(10, func() {
		value, _ := parser.Parse(src)
		out = value.Get("action").AppendCompact(out[:0])
	})
	if allocations > 0 || string(out) != `{"command":"ls\n","args":[1,2.5,null]}` {
		t.Errorf("got %s with %v allocations", out, allocations)
	}
}
