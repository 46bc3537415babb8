package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/handoff-dataset/handoff-dataset/internal/hub/hubtest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

const filesPastOneCommit = 260

func TestPublishWithoutHF(t *testing.T) { runHubScript(t, "gate.txtar") }

func TestPublishWithTheRealHF(t *testing.T) {
	runHubScript(t, "upload.txtar", filepath.Dir(testenv.HF(t)))
}

func TestPublishOnTheDefaultPathOfHF(t *testing.T) {
	runHubScript(t, "commits.txtar", filepath.Dir(testenv.HF(t)))
}

// runHubScript runs a script against a loopback Hub, with only the given
// folders on PATH besides the command's own. The script has more commands:
//
//	hubput ID DIR   makes a private repository with the files of DIR
//	hubshow ID      prints a repository's visibility, files and number of commits
//	hubxet          leaves Xet on, and stores every file in git so that hf needs no Xet server
//	hubgate ID      makes a repository gated
//	pad DIR         gives a release more files than hf puts into one commit
func runHubScript(t *testing.T, name string, path ...string) {
	server := hubtest.New(t)
	testscript.Run(t, testscript.Params{
		Files: []string{filepath.Join("testdata", "hub", name)},
		Setup: func(env *testscript.Env) error {
			for name, value := range server.Env(filepath.Join(env.WorkDir, "hf-home")) {
				env.Setenv(name, value)
			}
			own := filepath.SplitList(env.Getenv("PATH"))[:1]
			env.Setenv("PATH", strings.Join(append(own, path...), string(filepath.ListSeparator)))
			env.Setenv("EXAMPLES", filepath.Join(testenv.Root(), "examples"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			"hubput": func(ts *testscript.TestScript, _ bool, args []string) {
				files, err := hubtest.ReadFolder(ts.MkAbs(args[1]))
				ts.Check(err)
				server.Put(args[0], true, files)
			},
			"hubxet": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Setenv("HF_HUB_DISABLE_XET", "")
				server.NoLFS = true
			},
			"pad": func(ts *testscript.TestScript, _ bool, args []string) {
				for i := range filesPastOneCommit {
					testenv.WriteFile(t, filepath.Join(ts.MkAbs(args[0]), fmt.Sprintf("notes/%d.txt", i)), fmt.Sprintln("note", i))
				}
				releasetest.Reseal(t, ts.MkAbs(args[0]))
			},
			"hubgate": func(_ *testscript.TestScript, _ bool, args []string) {
				server.Change(args[0], func(repo *hubtest.Repo) { repo.Gated = true })
			},
			"hubshow": func(ts *testscript.TestScript, _ bool, args []string) {
				lines := []string{"absent"}
				if repo, exists := server.Repo(args[0]); exists {
					lines = append(slices.Sorted(maps.Keys(repo.Head().Files)), map[bool]string{true: "private", false: "public"}[repo.Private])
					lines = append(lines, fmt.Sprint(len(repo.Commits), " commits"))
				}
				_, err := ts.Stdout().Write([]byte(strings.Join(lines, "\n") + "\n"))
				ts.Check(err)
			},
		},
	})
}
