package synth

import (
	"fmt"
	"slices"
	"strings"
)

// toolCall is one action of an agent, and what it observed.
type toolCall struct {
	// kind is the SDK's name for the tool's events.
	tool, kind, command string
	arguments, observed object
	output              string
	// diff is what the call adds to the repository's diff.
	diff string
}

func (t *task) toolCall() toolCall {
	// Agents keep returning to a few files.
	file := t.files[t.random.IntN([]int{3, 3, 10, filesPerTask}[t.random.IntN(4)])]
	line := t.random.IntN(len(file.lines))
	if t.random.Float64() < 0.06 {
		return t.edit(file, line)
	}
	switch draw := t.random.Float64(); {
	case draw < 0.4:
		n := t.between(30, 250)
		return editor("view", file, object{{"view_range", list{line + 1, line + n}}}, nil, file.numbered(line, n))
	case draw < 0.65:
		return t.search(file)
	case draw < 0.995:
		return t.runTests(file, line)
	}
	// One call in 200 shows a token, a home folder and a mail address.
	token := "hf_" + t.draw("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", 34)
	return t.terminal("env | sort | head; git log -1",
		"HF_TOKEN="+token+"\nPWD="+home+"/src\nAuthor: Ren Holvane <rholvane@marrowgate-college.edu>")
}

func (t *task) edit(file sourceFile, line int) toolCall {
	before, after := file.lines[line], slices.Clone(file.lines)
	after[line] += "  # " + t.say(6)
	call := editor("str_replace", file,
		object{{"old_str", before}, {"new_str", after[line]}},
		object{{"old_content", strings.Join(file.lines, "\n")}, {"new_content", strings.Join(after, "\n")}},
		"The file /testbed/"+file.name+" has been edited.\n"+file.numbered(line, 9))
	call.diff = fmt.Sprintf("diff --git a/%[1]s b/%[1]s\n-%s\n+%s\n", file.name, before, after[line])
	return call
}

func (t *task) search(file sourceFile) toolCall {
	hits := t.random.Perm(len(file.lines))[:min(len(file.lines), t.between(3, 40))]
	slices.Sort(hits)
	var output []string
	for _, i := range hits {
		output = append(output, fmt.Sprintf("%s:%d:%s", file.name, i+1, file.lines[i]))
	}
	return t.terminal("grep -rn '"+t.say(1)+"' pkg", strings.Join(output, "\n"))
}

func (t *task) runTests(file sourceFile, line int) toolCall {
	var output strings.Builder
	tests := t.size(t.between(3, 50), 2)
	for range tests {
		fmt.Fprintf(&output, "tests/%s::test_%s_%s PASSED\n", file.name, t.say(1), t.hex(3))
	}
	fmt.Fprintf(&output, "%s\n%d passed in %.2fs", file.numbered(line, t.between(0, 25)), tests, 9*t.random.Float64())
	return t.terminal("python -m pytest tests/test_"+t.hex(4)+".py -v", output.String())
}

func (t *task) terminal(command, output string) toolCall {
	shell := object{{"username", "openhands"}, {"hostname", t.commit[:12]}, {"working_dir", "/testbed"}}
	return toolCall{tool: "terminal", kind: "Terminal", command: command, observed: object{{"exit_code", 0}, {"metadata", shell}}, output: output}
}

func editor(command string, file sourceFile, arguments, observed object, output string) toolCall {
	path := object{{"path", "/testbed/" + file.name}}
	return toolCall{tool: "file_editor", kind: "FileEditor", command: command, arguments: path.with(arguments), observed: path.with(observed), output: output}
}

// numbered shows lines as `cat -n` does.
func (f sourceFile) numbered(start, n int) string {
	var shown []string
	for i := start; i < min(start+n, len(f.lines)); i++ {
		shown = append(shown, fmt.Sprintf("%6d\t%s", i+1, f.lines[i]))
	}
	return clip(strings.Join(shown, "\n"), 16_000)
}
