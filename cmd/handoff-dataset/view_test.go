package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

func TestViewServesAtThePrintedURLUntilInterrupted(t *testing.T) {
	examples, release := filepath.Join(testenv.Root(), "examples"), filepath.Join(t.TempDir(), "release")
	if output, err := exec.Command("handoff-dataset", "export", filepath.Join(examples, "study", "runs"), release).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	view := exec.CommandContext(t.Context(), "handoff-dataset", "view", release, "--addr", "localhost:0")
	stdout, err := view.StdoutPipe()
	if err == nil {
		err = view.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	if !regexp.MustCompile(`^http://127\.0\.0\.1:[1-9]\d*/\n$`).MatchString(line) {
		t.Fatalf("the first line is %q", line)
	}

	response, err := http.Get(strings.TrimSpace(line))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if page, _ := io.ReadAll(response.Body); !strings.Contains(string(page), "toyworks__pagelet-12") {
		t.Errorf("the overview is %s", page)
	}

	if runtime.GOOS == "windows" {
		// There a process cannot be sent an interrupt.
		_, _ = view.Process.Kill(), view.Wait()
		return
	}
	if err := view.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := view.Wait(); view.ProcessState.ExitCode() != exitInterrupted {
		t.Errorf("after an interrupt: %v", err)
	}
}
