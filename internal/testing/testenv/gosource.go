package testenv

import (
	"go/build"
	"path/filepath"
	"testing"
)

// GoSource returns the files of one package of the Go toolchain, joined, as a sample of real code.
func GoSource(t testing.TB, importPath string) (source []byte) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", filepath.FromSlash(importPath), "*.go"))
	if paths == nil {
		t.Skip("needs the source of the Go toolchain")
	}
	for _, path := range paths {
		source = append(source, ReadFile(t, path)...)
	}
	return source
}
