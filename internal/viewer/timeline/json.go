package timeline

import (
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

// Past this depth, or this many bytes of output, JSON is left as it is.
const deepest, longest = 16, 1 << 20

// Indented writes a value with one member a line.
func Indented(value jsonscan.Value) string {
	var text strings.Builder
	text.Grow(len(value.Raw()) + min(len(value.Raw()), longest))
	indent(&text, value, "\n")
	return text.String()
}

// IndentedText is [Indented] for a text, which it returns as it is if that is not JSON.
func IndentedText(text []byte) string {
	var parser jsonscan.Parser
	value, err := parser.Parse(text)
	if err != nil {
		return string(text)
	}
	return Indented(value)
}

// indent stops indenting what is deep or comes late, so that unlike
// json.Indent it cannot multiply the size of a huge record.
func indent(out *strings.Builder, value jsonscan.Value, newline string) {
	raw := value.Raw()
	if value.Kind() < jsonscan.Array || len(raw) == len("{}") || len(newline) > 2*deepest || out.Len() > longest {
		out.Write(raw)
		return
	}
	out.WriteByte(raw[0])
	inner := newline + "  "
	separator, comma := inner, ","+inner
	for key, member := range value.Members() {
		out.WriteString(separator)
		out.Write(key.Raw())
		out.WriteString(": ")
		indent(out, member, inner)
		separator = comma
	}
	for _, element := range value.Elements() {
		out.WriteString(separator)
		indent(out, element, inner)
		separator = comma
	}
	out.WriteString(newline)
	out.WriteByte(raw[len(raw)-1])
}
