package synth

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// visit generates a study without writing it.
func visit(t *testing.T, opts Options, file func(name string, content []byte)) {
	t.Helper()
	var mutex sync.Mutex
	err := generate(t.Context(), opts, func(name string, content []byte) error {
		mutex.Lock()
		defer mutex.Unlock()
		file(name, content)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestSeventyFiveTasksGiveThePublishedDesign(t *testing.T) {
	got, seen := map[string]int{}, map[string]bool{}
	visit(t, Options{Tasks: 75, Light: true}, func(name string, _ []byte) {
		dir, base := path.Split(name)
		if base != "events.jsonl" || seen[dir] {
			return
		}
		switch seen[dir] = true; {
		case strings.HasSuffix(dir, "/initial/"):
			got["predecessors"]++
		case !strings.HasSuffix(dir, "/r01/"):
			got["repeated"]++
		case strings.Contains(dir, "/qwen_to_"):
			got["main"]++
		default:
			got["robustness"]++
		}
	})
	if diff := cmp.Diff(map[string]int{"predecessors": 225, "main": 2172, "repeated": 320, "robustness": 3948}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheSeedDecidesEveryByte(t *testing.T) {
	digests := func(seed uint64) map[string][32]byte {
		files := map[string][32]byte{}
		visit(t, Options{Tasks: 3, Light: true, Seed: seed}, func(name string, content []byte) { files[name] = sha256.Sum256(content) })
		return files
	}
	first := digests(1)
	if !maps.Equal(first, digests(1)) {
		t.Error("one seed gave two studies")
	}
	if maps.Equal(first, digests(2)) {
		t.Error("two seeds gave one study")
	}
}

func TestJSONIsWrittenAsPythonWritesIt(t *testing.T) {
	value := object{{"b", list{1, 2.5, nil, true, list{}}}, {"a", "\"\\\n\t\x1b<é😀"}}
	const text = `"\"\\\n\t\u001b<\u00e9\ud83d\ude00"`
	for l, want := range map[layout]string{
		lineLayout:   `{"a": ` + text + `, "b": [1, 2.5, null, true, []]}`,
		nativeLayout: "{\n  \"b\": [\n    1,\n    2.5,\n    null,\n    true,\n    []\n  ],\n  \"a\": " + text + "\n}",
	} {
		if got := l.append(nil, value, 0); string(got) != want || !json.Valid(got) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestWriteRefusesAnExistingFolder(t *testing.T) {
	dir := t.TempDir()
	if err := Write(t.Context(), dir, Options{Tasks: 1, Light: true}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	if found, _ := filepath.Glob(filepath.Join(dir, "*")); len(found) > 0 {
		t.Errorf("it wrote %v", found)
	}
}
