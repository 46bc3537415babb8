package validate_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

const lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"

func TestDamagedManifest(t *testing.T) {
	invalid := codes(schema.ManifestInvalid)
	listing := func(path string) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			releasetest.EditManifest(t, dir, func(m *schema.Manifest) { m.Files[0].Path = path })
		}
	}
	testDamage(t, []damage{
		{name: "absent", want: invalid, words: words("not a release"), apply: func(t *testing.T, dir string) {
			must(t, os.Remove(filepath.Join(dir, "manifest.json")))
		}},
		{name: "cut", want: invalid, words: words("not JSON"), apply: func(t *testing.T, dir string) {
			releasetest.EditFile(t, dir, "manifest.json", func(text string) string { return text[:100] })
		}},
		{name: "newer format", want: invalid, words: words("upgrade"), apply: func(t *testing.T, dir string) {
			releasetest.EditManifest(t, dir, func(m *schema.Manifest) { m.FormatVersion = 2 })
		}},
		{name: "against its schema", want: invalid, words: words("coverage"), apply: func(t *testing.T, dir string) {
			releasetest.EditManifest(t, dir, func(m *schema.Manifest) { m.Coverage = nil })
		}},
		{name: "endless number", want: invalid, words: words("rows", "1e999999999"), apply: func(t *testing.T, dir string) {
			releasetest.EditFile(t, dir, "manifest.json", replace(`"rows": 7`, `"rows": 1e999999999`))
		}},
		{name: "endless list", want: invalid, words: words("limit"), apply: func(t *testing.T, dir string) {
			releasetest.EditManifest(t, dir, func(m *schema.Manifest) { m.Kept = make([]string, 250_000) })
		}},
		{name: "path above", want: invalid, words: words("outside"), apply: listing("../LICENSE")},
		{name: "absolute path", want: invalid, words: words("outside"), apply: listing("/LICENSE")},
		{name: "table left out", want: invalid, words: words("handoffs"), apply: func(t *testing.T, dir string) {
			editClaims(t, dir, func(m *schema.Manifest) { delete(m.Tables, "handoffs") })
		}},
		{name: "endless allowed field", want: invalid, words: words("allow"), apply: func(t *testing.T, dir string) {
			releasetest.EditManifest(t, dir, func(m *schema.Manifest) { m.Allow["summary_json"] = []string{strings.Repeat("a.", 100)} })
		}},
		{name: "table size", want: codes(schema.RowCountMismatch), words: words("events", "the manifest says 7"), apply: func(t *testing.T, dir string) {
			editClaims(t, dir, func(m *schema.Manifest) { m.Tables["events"] = schema.TableSize{Rows: 7} })
		}},
		{name: "coverage", want: codes(schema.CoverageMismatch), words: words("main_takeovers has 12 runs", "says 13"), apply: func(t *testing.T, dir string) {
			editClaims(t, dir, func(m *schema.Manifest) { m.Coverage[schema.MainTakeovers]++ })
		}},
		{name: "marker count", want: codes(schema.RowCountMismatch), words: words("<REDACTED_USER>"), rowsOnly: true, apply: func(t *testing.T, dir string) {
			editClaims(t, dir, func(m *schema.Manifest) { m.Redactions["<REDACTED_USER>"]++ })
		}},
		{name: "task left out", want: codes(schema.CoverageMismatch), words: words("does not list"), apply: func(t *testing.T, dir string) {
			editClaims(t, dir, func(m *schema.Manifest) { m.Tasks = m.Tasks[1:] })
		}},
		{name: "exclusion that did not happen", want: codes(schema.CoverageMismatch), words: words(repeat, "excluded"), apply: func(t *testing.T, dir string) {
			editClaims(t, dir, func(m *schema.Manifest) { m.ExcludedByConfig = []schema.Exception{{RunID: repeat, Reason: "broken"}} })
		}},
	})
}

func TestDamagedFiles(t *testing.T) {
	remove := func(path string) func(*testing.T, string) {
		return func(t *testing.T, dir string) { must(t, os.RemoveAll(filepath.Join(dir, path))) }
	}
	write := func(path, content string) func(*testing.T, string) {
		return func(t *testing.T, dir string) { testenv.WriteFile(t, filepath.Join(dir, path), content) }
	}
	edit := func(path string, edit func(string) string) func(*testing.T, string) {
		return func(t *testing.T, dir string) { editRaw(t, filepath.Join(dir, path), edit) }
	}
	resealed := func(apply func(*testing.T, string)) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			apply(t, dir)
			releasetest.Reseal(t, dir)
		}
	}
	licenseSum := func(replacement string) func(string) string {
		return func(text string) string {
			return regexp.MustCompile(`(?m)^\w+  LICENSE\n`).ReplaceAllString(text, replacement)
		}
	}
	zeros := strings.Repeat("0", 64)
	missing, unlisted := codes(schema.FileMissing), codes(schema.FileUnlisted)
	mismatch, unreadable := codes(schema.ChecksumMismatch), codes(schema.FileUnreadable)
	testDamage(t, []damage{
		{name: "shard removed", apply: remove("data/events/data-00000.parquet"), want: missing, words: words("data/events/data-00000.parquet")},
		{name: "runs removed", apply: remove("data/runs"), want: missing, words: words(runsShard)},
		{name: "table removed and resealed", apply: resealed(remove("data/checkpoints")), want: missing, words: words("checkpoints")},
		{name: "licence removed and resealed", apply: resealed(remove("LICENSE")), want: missing, words: words("every release")},
		{name: "checksums removed", apply: remove("SHA256SUMS"), want: missing, words: words("SHA256SUMS")},
		{name: "checksums name another file", apply: edit("SHA256SUMS", replace("\n", "\n"+zeros+"  ../outside\n")), want: missing, words: words("../outside")},

		{name: "file added", apply: write("notes.txt", "x"), want: unlisted, words: words("notes.txt")},
		{name: "nested dot file added", apply: write("data/.env", "x"), want: unlisted, words: words("data/.env")},
		{name: "checksums lack a file", apply: edit("SHA256SUMS", licenseSum("")), want: unlisted, words: words("LICENSE", "SHA256SUMS")},

		{name: "byte changed", apply: edit(runsShard, replace("PAR1", "PAR2")), want: mismatch, words: words(runsShard, "SHA-256")},
		{name: "file grown", apply: edit(runsShard, replace("PAR1", "PAR1 ")), want: mismatch, words: words(runsShard, "bytes")},
		{name: "manifest changed", apply: edit("manifest.json", replace("\n", " \n")), want: mismatch, words: words("manifest.json")},
		{name: "checksum changed", apply: edit("SHA256SUMS", licenseSum(zeros+"  LICENSE\n")), want: mismatch, words: words("LICENSE")},
		{name: "LFS pointer", apply: write(runsShard, lfsPointer), want: mismatch, words: words("git lfs pull")},

		{name: "LFS pointer resealed", apply: resealed(write(runsShard, lfsPointer)), want: unreadable, words: words("git lfs pull")},
		{name: "not Parquet", apply: resealed(write(runsShard, "run_id,model\n")), want: unreadable, words: words(runsShard)},
		{name: "checksums garbled", apply: write("SHA256SUMS", "hello\n"), want: unreadable, words: words("line 1")},
		{name: "huge card", apply: resealed(write("README.md", strings.Repeat("| a |\n", 1<<20))), want: unreadable, words: words("README.md", "limit")},
		{name: "licence index garbled", apply: resealed(write("source_licenses.json", "{")), want: unreadable, words: words("source_licenses.json")},

		{name: "another table's shard", want: codes(schema.SchemaMismatch), words: words(runsShard, "missing"), apply: resealed(func(t *testing.T, dir string) {
			write(runsShard, testenv.ReadFile(t, filepath.Join(dir, "data/checkpoints/data-00000.parquet")))(t, dir)
		})},

		{name: "card loads other files", apply: resealed(edit("README.md", replace("data/events/", "data/trajectories/"))), want: codes(schema.CardMismatch), words: words("events")},
		{name: "card without front matter", apply: resealed(write("README.md", "# Hello\n")), want: codes(schema.CardMismatch), words: words("front matter")},
		{name: "card's coverage", want: codes(schema.CardMismatch), words: words("main_takeovers", "13"), apply: resealed(edit("README.md", func(text string) string {
			return regexp.MustCompile(`(main_takeovers\W* \|.*?) 12 \|`).ReplaceAllString(text, "$1 13 |")
		}))},
		{name: "shard that the card does not load", want: codes(schema.CardMismatch), words: words("data/runs/all.parquet"), apply: resealed(func(t *testing.T, dir string) {
			must(t, os.Rename(filepath.Join(dir, runsShard), filepath.Join(dir, "data/runs/all.parquet")))
		})},
	})
}

func TestWhatOtherToolsAddIsIgnored(t *testing.T) {
	dir := goodRelease(t)
	for _, path := range []string{".gitattributes", ".git/HEAD", ".cache/huggingface/download/README.md.metadata",
		"data/.DS_Store", "data/runs/._data-00000.parquet", "desktop.ini", "source_licenses/Thumbs.db"} {
		testenv.WriteFile(t, filepath.Join(dir, path), "x")
	}
	editRaw(t, filepath.Join(dir, "SHA256SUMS"), replace("", strings.Repeat("0", 64)+"  data/.DS_Store\n"))
	// sha256sum --binary on Windows, over the output of find.
	editRaw(t, filepath.Join(dir, "SHA256SUMS"), strings.NewReplacer("  ", " *./", "\n", "\r\n").Replace)
	wantErrors(t, check(t, dir, validate.Options{}))
}

func symlink(t *testing.T, target, link string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(link), 0o755))
	if err := os.Symlink(target, link); err != nil {
		t.Skipf("cannot make links here: %v", err)
	}
}

func TestHubCacheSnapshot(t *testing.T) {
	dir, repo := goodRelease(t), filepath.Join(t.TempDir(), "datasets--lab--study")
	snapshot := filepath.Join(repo, "snapshots", strings.Repeat("a", 40))
	for _, file := range append(releasetest.Manifest(t, dir).Files, schema.File{Path: "manifest.json"}, schema.File{Path: "SHA256SUMS"}) {
		blob := strings.ReplaceAll(file.Path, "/", "-")
		testenv.WriteFile(t, filepath.Join(repo, "blobs", blob), testenv.ReadFile(t, filepath.Join(dir, file.Path)))
		symlink(t, filepath.FromSlash(strings.Repeat("../", 2+strings.Count(file.Path, "/"))+"blobs/"+blob), filepath.Join(snapshot, file.Path))
	}
	wantErrors(t, check(t, snapshot, validate.Options{}))

	link := filepath.Join(t.TempDir(), "latest")
	symlink(t, snapshot, link)
	wantErrors(t, check(t, link, validate.Options{}))
}

func TestLinksOutOfTheReleaseAreNotFollowed(t *testing.T) {
	for path, want := range map[string][]schema.Code{
		"LICENSE":   {schema.FileUnreadable},
		"data/runs": {schema.FileUnreadable, schema.FileUnlisted},
	} {
		dir, outside := goodRelease(t), filepath.Join(t.TempDir(), "moved")
		must(t, os.Rename(filepath.Join(dir, path), outside))
		symlink(t, outside, filepath.Join(dir, path))
		result := check(t, dir, validate.Options{})
		wantErrors(t, result, want...)
		wantFinding(t, result, schema.FileUnreadable, path, "outside")
	}
}

func TestDamagedShardIsNamedAsUnchecked(t *testing.T) {
	dir := goodRelease(t)
	testenv.WriteFile(t, filepath.Join(dir, "data/events/data-00000.parquet"), "damaged")
	result := check(t, dir, validate.Options{})
	if _, counted := result.Rows["events"]; counted || !strings.Contains(strings.Join(result.NotChecked, "\n"), "totals and joins of events") {
		t.Errorf("rows %v, not checked %q", result.Rows, result.NotChecked)
	}
}
