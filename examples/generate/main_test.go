package main

import (
	"io/fs"
	"os"
	"testing"
)

func TestCommittedStudyIsCurrent(t *testing.T) {
	const advice = "run `go run ./examples/generate`"
	want, committed, size := study(), os.DirFS("../study"), 0
	err := fs.WalkDir(committed, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == ".DS_Store" {
			return err
		}
		got, err := fs.ReadFile(committed, path)
		if text, ok := want[path]; !ok || text != string(got) {
			t.Errorf("%s is stale; %s", path, advice)
		}
		delete(want, path)
		size += len(got)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for path := range want {
		t.Errorf("%s is missing; %s", path, advice)
	}
	if size > 1_000_000 {
		t.Errorf("the study has %d bytes; keep it under 1 MB, because every clone carries it", size)
	}
}
