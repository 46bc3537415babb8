package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// PythonWithDatasets3 returns a Python that has datasets 3.6, which knows no JSON feature.
func PythonWithDatasets3(t testing.TB) string {
	t.Helper()
	cache, _ := os.UserCacheDir()
	return program(t, "needs a Python with datasets 3.6: name one in HANDOFF_TEST_PYTHON_DATASETS3",
		os.Getenv("HANDOFF_TEST_PYTHON_DATASETS3"), filepath.Join(cache, "handoff-dataset-datasets3", "bin", "python"))
}
