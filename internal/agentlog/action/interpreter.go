package action

import (
	"path"
	"regexp"
	"strings"
)

// interpreted judges python and the like by their module, their script's name, or the code that they are given.
func (l *line) interpreted(arguments []string, document string) verdict {
	for i := 0; i < len(arguments) && arguments[i] != "-"; i++ {
		argument := arguments[i]
		switch option, value := sourceOption(argument, arguments[i+1:]); {
		case option == 'm' && len(value) > 0:
			module := unwrap(value)
			return script(path.Base(module[0]), operands("", module[1:]))
		case option == 'c' || argument == "-e":
			return l.code(at(value, 0))
		case valued["python"][argument]:
			i++
		case !strings.HasPrefix(argument, "-"):
			return script(path.Base(argument), operands("", arguments[i+1:]))
		}
	}
	return l.code(document)
}

// sourceOption recognises Python's -c and -m, also as in -Bc or -mpytest, and returns the words from its value on.
func sourceOption(argument string, rest []string) (option byte, value []string) {
	letters, isOption := strings.CutPrefix(argument, "-")
	if letters = strings.TrimLeft(letters, "BEIOSbqsu"); !isOption || letters == "" || letters[0] != 'c' && letters[0] != 'm' {
		return 0, rest
	}
	if len(letters) > 1 {
		rest = append([]string{letters[1:]}, rest...)
	}
	return letters[0], rest
}

var (
	// pythonWrites match Python that writes a file. The group is a string or a variable.
	pythonWrites = []*regexp.Regexp{
		regexp.MustCompile(`open\(\s*(\w+|'[^'\n]+'|"[^"\n]+")\s*,\s*(?:mode\s*=\s*)?['"](?:[wax]|rb?\+)`),
		regexp.MustCompile(`(?:Path\(('[^'\n]+'|"[^"\n]+")\)|(\w+))\.(?:write_text\(|write_bytes\(|open\(\s*['"][wax])`),
	}
	pythonPath = regexp.MustCompile(`(?m)(?:^|;)\s*(\w+)\s*=\s*(?:(?:pathlib\.)?Path\()?('[^'\n]+'|"[^"\n]+")\)?\s*(?:;|$)`)
)

// code judges a program that stands in the command line. It is an edit if it writes to a file that it spells out.
func (l *line) code(code string) verdict {
	if !strings.Contains(code, "open(") && !strings.Contains(code, ".write_") {
		return runs
	}
	v, assignments := runs, pythonPath.FindAllStringSubmatch(code, -1)
	for _, pattern := range pythonWrites {
		for _, found := range pattern.FindAllStringSubmatch(code, -1) {
			file := strings.Join(found[1:], "")
			for _, assignment := range assignments {
				if assignment[1] == file {
					file = assignment[2]
				}
			}
			if file[0] == '\'' || file[0] == '"' {
				v = v.writingTo(l.destination(file[1 : len(file)-1]))
			}
		}
	}
	return v
}
