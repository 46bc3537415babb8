package action

import (
	"path"
	"strings"
)

// benchmarkRoots are where SWE-bench, OpenHands and Harbor put a task's files.
var benchmarkRoots = []string{"/testbed", "/workspace", "/app", "/repo"}

// aboveHomes are the folders from which a joined path could spell a home path that the redactor never saw.
var aboveHomes = setOf("/ /home /Users")

// place is a shell's working directory, and what is known of where the repository is.
type place struct {
	// dir is relative to the repository, or absolute outside it.
	dir string
	// workspace is the repository's folder if the log tells it, and name the repository's name.
	workspace, name string
}

func newPlace(task, workspace string) place {
	// SWE-bench's ids are <owner>__<name>-<number>.
	_, name, _ := strings.Cut(task, "__")
	p := place{name: name[:max(strings.LastIndexByte(name, '-'), 0)]}
	// An agent that starts in /workspace finds the repository a level down.
	if workspace = path.Clean(workspace); path.IsAbs(workspace) && workspace != "/" && workspace != "/workspace" {
		p.workspace = workspace
	}
	return p
}

// resolve spells a path relative to the repository, or absolute if it is outside.
func (p place) resolve(file string) string {
	switch {
	case file == "" || file[0] == '~' || file[0] == '$':
		return file
	case !path.IsAbs(file) && aboveHomes[p.dir]:
		return file
	case !path.IsAbs(file):
		file = path.Join(p.dir, file)
	}
	file = path.Clean(file)
	if inside, ok := below(p.workspace, file); ok {
		return inside
	}
	for _, root := range benchmarkRoots {
		inside, ok := below(root, file)
		if !ok {
			continue
		}
		if folder, _, _ := strings.Cut(inside, "/"); root == "/workspace" && (folder == p.name || folder == "project" || strings.Contains(folder, "__"+p.name+"__")) {
			inside, _ = below(folder, inside)
		}
		return inside
	}
	return file
}

func below(root, file string) (inside string, ok bool) {
	if root == "" {
		return "", false
	}
	if file == root {
		return ".", true
	}
	return strings.CutPrefix(file, root+"/")
}

// isScratch reports whether a file is likelier to hold a command's output than work.
func isScratch(file string) bool {
	extension := path.Ext(file)
	return strings.HasPrefix(file, "/tmp/") || extension == ".log" || extension == ".out"
}
