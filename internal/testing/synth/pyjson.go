package synth

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// The harness writes JSON with Python's json.dumps. Its spacing, key order and
// ASCII escapes decide how much work an export is, and encoding/json has none of them.

type (
	list   []any
	object []member
	member struct {
		key   string
		value any
	}
	// prepared is a long value that was encoded once in each layout.
	prepared map[layout][]byte
)

// with returns a copy of the object with more members.
func (o object) with(more object) object { return slices.Concat(o, more) }

type layout struct{ indented, sorted bool }

var (
	lineLayout    = layout{sorted: true}
	harnessLayout = layout{indented: true, sorted: true}
	nativeLayout  = layout{indented: true}
)

func prepare(value any) prepared {
	p := prepared{}
	for _, l := range []layout{lineLayout, harnessLayout, nativeLayout} {
		p[l] = l.append(nil, value, 0)
	}
	return p
}

func (l layout) append(dst []byte, value any, depth int) []byte {
	switch v := value.(type) {
	case nil:
		return append(dst, "null"...)
	case bool, int, float64:
		return fmt.Append(dst, v)
	case string:
		return appendString(dst, v)
	case prepared:
		return append(dst, v[l]...)
	case list:
		return l.appendItems(dst, "[]", len(v), depth, func(dst []byte, i int) []byte { return l.append(dst, v[i], depth+1) })
	case object:
		if l.sorted {
			v = slices.Clone(v)
			slices.SortFunc(v, func(a, b member) int { return strings.Compare(a.key, b.key) })
		}
		return l.appendItems(dst, "{}", len(v), depth, func(dst []byte, i int) []byte {
			return l.append(append(appendString(dst, v[i].key), ": "...), v[i].value, depth+1)
		})
	}
	panic(fmt.Sprintf("synth: %T is not a JSON value", value))
}

func (l layout) appendItems(dst []byte, brackets string, n, depth int, item func([]byte, int) []byte) []byte {
	dst = append(dst, brackets[0])
	for i := range n {
		if i > 0 {
			dst = append(dst, ',')
		}
		if l.indented {
			dst = appendIndent(dst, depth+1)
		} else if i > 0 {
			dst = append(dst, ' ')
		}
		dst = item(dst, i)
	}
	if l.indented && n > 0 {
		dst = appendIndent(dst, depth)
	}
	return append(dst, brackets[1])
}

func appendIndent(dst []byte, depth int) []byte {
	return append(append(dst, '\n'), strings.Repeat("  ", depth)...)
}

func appendString(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for _, r := range text {
		switch {
		case r >= ' ' && r <= '~' && r != '"' && r != '\\':
			dst = append(dst, byte(r))
		case strings.ContainsRune("\"\\\n\t\r\b\f", r):
			var quoted [4]byte
			dst = append(dst, strconv.AppendQuote(quoted[:0], string(r))[1:3]...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				dst = fmt.Appendf(dst, `\u%04x`, unit)
			}
		}
	}
	return append(dst, '"')
}
