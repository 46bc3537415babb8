package audit_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/audit"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

func TestParquetWrittenByPyarrow(t *testing.T) {
	var tokens, want []string
	for i := range 20 {
		tokens = append(tokens, testenv.Token([]string{"ghp_", "gho_", "npm_", "ghs_"}[i%4], 36+i))
		want = append(want, fmt.Sprintf("leftover_credential CODEC.parquet row %d, messages.parts.text run run-%[1]d", i))
	}
	dir := t.TempDir()
	write := exec.CommandContext(t.Context(), testenv.Python(t), filepath.Join("testdata", "write_parquet.py"), dir)
	write.Stdin = strings.NewReader(strings.Join(tokens, "\n"))
	if output, err := write.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}

	for _, codec := range []string{"zstd", "snappy", "gzip", "brotli", "lz4", "none"} {
		all := strings.NewReplacer("CODEC", codec, ".text", ".text $.output").Replace(strings.Join(want, "\n"))
		expect(t, run(t, filepath.Join(dir, codec+".parquet"), audit.Options{}), all)
	}
	for _, form := range []string{"utf-16", "utf-16-be", "utf-16-chinese", "utf-32", "zlib", "deflate", "brotli", "zstd"} {
		name := "cell-" + form + ".parquet"
		expect(t, run(t, filepath.Join(dir, name), audit.Options{}), "leftover_credential "+name+" row 0, cell")
	}
	for _, name := range []string{"ids", "geometry-V1", "geometry-V2"} {
		expect(t, run(t, filepath.Join(dir, "clean-"+name+".parquet"), audit.Options{}))
	}
	expect(t, run(t, filepath.Join(dir, "odd.parquet"), audit.Options{}),
		"file_unreadable odd.parquet",
		"leftover_credential odd.parquet footer metadata",
		"leftover_credential odd.parquet row 0, api_key",
		"leftover_credential odd.parquet row 0, packed",
		"leftover_credential odd.parquet row 0, env.value",
		"leftover_credential odd.parquet row 0, llm.extra_headers.X-Lab",
		"leftover_endpoint odd.parquet row 0, llm.base_url")
}
