package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"handoff-dataset": main})
}

// TestScripts runs the command lines in testdata/script. Besides testscript's
// own commands they have those below, and $EXAMPLES, which they must not change.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", filepath.Join(testenv.Root(), "examples"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "example": copyExample, "token": setToken},
	})
}

// exits CODE ARGS... runs handoff-dataset and demands that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("handoff-dataset", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// example copies the examples into the work folder: config.toml, study/runs and the rest.
func copyExample(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(ts.Getenv("EXAMPLES"))))
}

// token NAME PREFIX LENGTH puts a made-up secret in a variable.
func setToken(ts *testscript.TestScript, _ bool, args []string) {
	length, err := strconv.Atoi(args[2])
	ts.Check(err)
	ts.Setenv(args[0], testenv.Token(args[1], length))
}
