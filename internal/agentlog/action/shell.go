package action

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

const (
	// longestParsed bounds the parser's recursion. Of a longer command line only the start is judged.
	longestParsed = 64 << 10
	// deepestScript bounds scripts within scripts, as in bash -c "sh -c ...".
	deepestScript = 3
)

// A redaction marker would read as two redirects, so the parser sees it with other brackets of the same length.
var (
	marker       = regexp.MustCompile(`<(REDACTED_[A-Z_]+)>`)
	maskedMarker = regexp.MustCompile(`%(REDACTED_[A-Z_]+)%`)
)

// line is a command line that has been judged.
type line struct {
	parser *syntax.Parser
	text   string
	// statements is nil if the text does not parse.
	statements []*syntax.Stmt
	depth      int
	// place is where the shell is after the statements so far, and verdict is the weightiest of theirs.
	place   place
	verdict verdict
}

func parseLine(parser *syntax.Parser, text string, start place) *line {
	l := &line{parser: parser, text: text, place: start, verdict: neutral}
	l.judge()
	return l
}

func (l *line) judge() {
	statements, ok := l.parse(l.text)
	if ok {
		l.statements = statements
	} else {
		// The first line of a here-document that never ends still says what it is for.
		head, _, _ := strings.Cut(l.text[:min(len(l.text), longestParsed)], "\n")
		if statements, ok = l.parse(strings.ReplaceAll(head, "<<", "< ")); !ok {
			l.verdict = runs
		}
	}
	for _, statement := range statements {
		l.verdict = l.verdict.or(l.statement(statement))
	}
}

func (l *line) parse(text string) ([]*syntax.Stmt, bool) {
	if len(text) > longestParsed {
		return nil, false
	}
	if strings.Contains(text, "<REDACTED_") {
		text = marker.ReplaceAllString(text, "%$1%")
	}
	file, err := l.parser.Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, false
	}
	return file.Stmts, true
}

// statement judges a statement with its redirects.
func (l *line) statement(statement *syntax.Stmt) verdict {
	var written, input, document string
	for _, redirect := range statement.Redirs {
		switch redirect.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
			if file := l.word(redirect.Word); (redirect.N == nil || redirect.N.Value == "1") && !strings.HasPrefix(file, "/dev/") {
				written = l.place.resolve(file)
			}
		case syntax.RdrIn:
			input = l.word(redirect.Word)
		case syntax.Hdoc, syntax.DashHdoc:
			document = l.word(redirect.Hdoc)
		}
	}

	v := neutral
	switch command := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		words := make([]string, len(command.Args))
		for i, argument := range command.Args {
			words[i] = l.word(argument)
		}
		v = l.program(invocation{words: words, input: input, document: document})
	case *syntax.BinaryCmd:
		v = l.binary(command)
	default:
		before := l.place
		syntax.Walk(command, func(node syntax.Node) bool {
			inner, isStatement := node.(*syntax.Stmt)
			if isStatement {
				v = v.or(l.statement(inner))
			}
			return !isStatement
		})
		if _, isSubshell := command.(*syntax.Subshell); isSubshell {
			l.place = before
		}
	}
	return v.writingTo(written)
}

func (l *line) binary(command *syntax.BinaryCmd) verdict {
	left, right := l.statement(command.X), l.statement(command.Y)
	switch {
	case !isPipe(command):
	case right.role == filter && right.kind == schema.ActionSearch && left.kind == schema.ActionRead:
		return searches
	case right.role == copier:
		return left.writingTo(right.file)
	}
	return left.or(right)
}

func isPipe(command *syntax.BinaryCmd) bool {
	return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
}

// word returns a word without its quotes. Expansions stay as they are written.
func (l *line) word(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	text := l.parts(word.Parts)
	if strings.Contains(text, "%REDACTED_") {
		text = maskedMarker.ReplaceAllString(text, "<$1>")
	}
	return text
}

func (l *line) parts(parts []syntax.WordPart) string {
	texts := make([]string, 0, 4)
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			texts = append(texts, strings.ReplaceAll(part.Value, `\ `, " "))
		case *syntax.SglQuoted:
			texts = append(texts, part.Value)
		case *syntax.DblQuoted:
			texts = append(texts, l.parts(part.Parts))
		default:
			texts = append(texts, l.between(int(part.Pos().Offset()), int(part.End().Offset())))
		}
	}
	return strings.Join(texts, "")
}

func (l *line) between(start, end int) string {
	end = min(end, len(l.text))
	return l.text[min(start, end):end]
}
