// Command generate writes the bundled example, a small invented study in the
// format of the Handoff Debt harness. Run it from the repository's root:
//
//	go run ./examples/generate
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/source/harness"
)

func main() {
	if err := write(filepath.Join("examples", "study")); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func write(dir string) error {
	if _, err := os.Stat(filepath.Join(filepath.Dir(dir), "generate")); err != nil {
		return fmt.Errorf("%w; run this from the repository's root", err)
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	for name, text := range study() {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// files maps a path below the study's folder to its text.
type files map[string]string

type object = map[string]any

func (f files) json(path string, value any) { f[path] = encode(value, "  ") + "\n" }

// root returns the writer of the study's folder.
func (f files) root() harness.DirWriter {
	return harness.InMemory(func(path string, content []byte) error { f[path] = string(content); return nil })
}

func writeJSON(dir harness.DirWriter, name string, value any) {
	dir.File(name, []byte(encode(value, "  ")+"\n"))
}

// line encodes a value as Python's json.dumps does, with sorted keys.
func line(value any) string {
	return strings.NewReplacer(",\n", ", ", "\n", "").Replace(encode(value, ""))
}

func encode(value any, indent string) string {
	var compact, indented bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	if err := json.Indent(&indented, bytes.TrimSpace(compact.Bytes()), "", indent); err != nil {
		panic(err)
	}
	return indented.String()
}
