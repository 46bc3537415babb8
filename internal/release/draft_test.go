package release

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

// fillDraft writes and seals a release whose every file differs by edition.
func fillDraft(d *Draft, edition string) error {
	for _, path := range []string{CardName, "data/runs/data-00000.parquet", "data/events/" + edition + ".parquet", "only-" + edition} {
		if err := d.WriteFile(path, []byte(edition+" "+path)); err != nil {
			return err
		}
	}
	return d.Seal(&schema.Manifest{Kind: schema.KindTrajectories})
}

func sealedDraft(t *testing.T, out, edition string) *Draft {
	t.Helper()
	d, err := Begin(out)
	noError(t, err)
	t.Cleanup(d.Discard)
	noError(t, fillDraft(d, edition))
	return d
}

func commitEdition(t *testing.T, out, edition string) {
	t.Helper()
	noError(t, sealedDraft(t, out, edition).Commit())
}

func newEditionTree(t *testing.T) map[string]string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out")
	commitEdition(t, out, "new")
	return treeOf(t, out)
}

// treeOf maps each path below dir to its content. It is empty if dir is absent.
func treeOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	tree := map[string]string{}
	if !present(dir) {
		return tree
	}
	noError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		tree[path] = entry.Type().String()
		if entry.Type().IsRegular() {
			data, err := os.ReadFile(filepath.Join(dir, path))
			tree[path] = string(data)
			return err
		}
		return nil
	}))
	return tree
}

func plantFile(t *testing.T, dir, path string) {
	t.Helper()
	name := filepath.Join(dir, path)
	noError(t, os.MkdirAll(filepath.Dir(name), 0o777))
	noError(t, os.WriteFile(name, []byte("planted "+path), 0o666))
}

func linkOrSkip(t *testing.T, target, link string) {
	t.Helper()
	if err := os.Symlink(target, link); err != nil {
		t.Skipf("cannot make symlinks: %v", err)
	}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errorHas(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want one with %q", err, want)
	}
}

func sameTree(t *testing.T, want map[string]string, dir string) {
	t.Helper()
	if diff := cmp.Diff(want, treeOf(t, dir)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", dir, diff)
	}
}

func TestSealWritesManifestAndChecksums(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	d, err := Begin(out)
	noError(t, err)
	noError(t, d.WriteFile("b/two words é", []byte("2")))
	noError(t, d.WriteFile("z", nil))
	noError(t, d.Seal(&schema.Manifest{
		Kind:       schema.KindTrajectories,
		Redactions: map[string]int64{"<REDACTED>": 1},
		Allow:      map[string][]string{"summary_json": nil},
	}))
	noError(t, d.Commit())

	tree := treeOf(t, out)
	manifest := tree[ManifestName]
	for _, want := range []string{"{\n  \"format_version\": 1,", `"<REDACTED>": 1`, `"flags": {}`, `"kept": []`, `"accepted": []`, `"excluded": {}`} {
		if !strings.Contains(manifest, want) {
			t.Errorf("the manifest lacks %s:\n%s", want, manifest)
		}
	}
	if strings.Contains(manifest, "null") || strings.Contains(manifest, ManifestName) {
		t.Errorf("the manifest has a null or lists itself:\n%s", manifest)
	}
	want := fmt.Sprintf("%x  b/two words é\n%x  manifest.json\n%x  z\n", sha256.Sum256([]byte("2")), sha256.Sum256([]byte(manifest)), sha256.Sum256(nil))
	if got := tree[ChecksumsName]; got != want {
		t.Errorf("SHA256SUMS = %q, want %q", got, want)
	}
	if _, err := exec.LookPath("sha256sum"); err == nil {
		check := exec.Command("sha256sum", "-c", ChecksumsName)
		check.Dir = out
		if output, err := check.CombinedOutput(); err != nil {
			t.Errorf("sha256sum: %v\n%s", err, output)
		}
	}
}

func TestDraftRefusesMisuse(t *testing.T) {
	parent := t.TempDir()
	d, err := Begin(filepath.Join(parent, "missing", "parents", "out"))
	noError(t, err)
	for _, path := range []string{"", ".", "../x", "/x", "a//b", ".git/config", `a\b`, "a\nb", ManifestName, ChecksumsName} {
		if err := d.WriteFile(path, nil); err == nil {
			t.Errorf("WriteFile(%q) succeeded", path)
		}
	}
	w, err := d.Create("open")
	noError(t, err)
	errorHas(t, d.Seal(&schema.Manifest{}), "open is still being written")
	noError(t, w.Close())
	errorHas(t, d.WriteFile("open", nil), "cannot write open")
	errorHas(t, d.Seal(&schema.Manifest{}), "cannot write open")
	errorHas(t, d.Commit(), "must be sealed")
	errorHas(t, d.WriteFile("late", nil), "discarded")
	sameTree(t, map[string]string{}, parent)
}

func TestIgnoredWriteFailureStopsTheSeal(t *testing.T) {
	d, err := Begin(filepath.Join(t.TempDir(), "out"))
	noError(t, err)
	defer d.Discard()
	w, err := d.Create("shard")
	noError(t, err)
	noError(t, w.(*draftFile).file.Close())
	_, _ = w.Write(make([]byte, 1<<20))
	errorHas(t, w.Close(), "cannot write shard")
	errorHas(t, d.Seal(&schema.Manifest{}), "cannot write shard")
}

func TestOutAsPeopleWriteIt(t *testing.T) {
	want := newEditionTree(t)
	for _, out := range []string{"a/real", "a/real/", "./a/../a/real/.", "link", "link/", "link/../real", "."} {
		for _, earlier := range []bool{false, true} {
			t.Run(fmt.Sprint(out, " ", earlier), func(t *testing.T) {
				if out == "link/../real" && runtime.GOOS == "windows" {
					t.Skip("Windows cancels link/.. by name")
				}
				root := t.TempDir()
				folder := filepath.Join(root, "a", "real")
				linkOrSkip(t, filepath.Join("a", "real"), filepath.Join(root, "link"))
				if earlier {
					commitEdition(t, folder, "old")
				}
				t.Chdir(root)
				if out == "." {
					noError(t, os.MkdirAll(folder, 0o777))
					t.Chdir(folder)
				}
				commitEdition(t, out, "new")
				sameTree(t, want, folder)
				if out == "." {
					sameTree(t, want, ".")
				}
				if got := len(treeOf(t, root)); got != len(want)+3 {
					t.Errorf("more than a, a/real and the link surround the release: %v", treeOf(t, root))
				}
			})
		}
	}
}

func TestLongestName(t *testing.T) {
	out := filepath.Join(t.TempDir(), strings.Repeat("n", 255))
	commitEdition(t, out, "new")
	sameTree(t, newEditionTree(t), out)
}

func TestForeignOutIsRefusedByNameAndLeftAlone(t *testing.T) {
	for _, tc := range []struct {
		earlier     bool
		plant, name string
	}{
		{false, "thesis.tex", `"thesis.tex" and is not an earlier release`},
		{false, ManifestName, `"manifest.json" and is not an earlier release`},
		{false, "data/mine.csv", `"data"`},
		{true, "notes.txt", `"notes.txt", which its manifest does not list`},
		{true, "data/runs/mine.parquet", `"data/runs/mine.parquet"`},
		{true, "data/.hidden", `"data/.hidden"`},
		{true, "only-old/inside", `"only-old"`},
	} {
		t.Run(tc.plant, func(t *testing.T) {
			parent := t.TempDir()
			out := filepath.Join(parent, "out")
			if tc.earlier {
				commitEdition(t, out, "old")
				noError(t, os.Remove(filepath.Join(out, "only-old")))
			}
			d := sealedDraft(t, out, "new")
			plantFile(t, out, tc.plant)
			before := treeOf(t, out)

			errorHas(t, d.Commit(), tc.name)
			errorHas(t, CheckOut(out), tc.name)
			_, err := Begin(out)
			errorHas(t, err, tc.name)
			sameTree(t, before, out)
			noLitter(t, out)
		})
	}
	t.Run("a file", func(t *testing.T) {
		dir := t.TempDir()
		plantFile(t, dir, "out")
		errorHas(t, CheckOut(filepath.Join(dir, "out")), "is not a folder")
		errorHas(t, CheckOut(filepath.Join(dir, "out", "below")), "below")
	})
}

func TestDamagedReleaseIsReplaced(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	commitEdition(t, out, "old")
	plantFile(t, out, "data/runs/data-00000.parquet")
	noError(t, os.Remove(filepath.Join(out, ChecksumsName)))
	commitEdition(t, out, "new")
	sameTree(t, newEditionTree(t), out)
}

func TestReleaseWithABrokenManifestIsNamedAsThat(t *testing.T) {
	out := t.TempDir()
	noError(t, os.WriteFile(filepath.Join(out, ManifestName), []byte(`{"format_version": 1, "tool": {"name": "handoff-dataset"},}`), 0o666))
	errorHas(t, CheckOut(out), "manifest.json is damaged or gone")
}

func TestOverlapWithSources(t *testing.T) {
	t.Chdir(t.TempDir())
	plantFile(t, ".", "study/runs/task/file")
	linkOrSkip(t, filepath.Join("study", "runs"), "link")
	before := treeOf(t, ".")
	for _, tc := range []struct{ out, source, want string }{
		{"study/runs", "study/runs/", "is inside the source"},
		{"study/runs/new/out", "study/runs", "is inside the source"},
		{"link/out", "study/runs", "is inside the source"},
		{"study/runs/out", "link", "is inside the source"},
		{"study", "link", "is inside the output folder"},
		{".", "study/runs", "is inside the output folder"},
	} {
		_, err := Begin(tc.out, "", tc.source)
		errorHas(t, err, tc.want)
	}
	noError(t, CheckOut("study/runs-out", "study/runs"))
	sameTree(t, before, ".")
}

func TestPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	dir := t.TempDir()
	mode := func(path string) fs.FileMode {
		info, err := os.Stat(filepath.Join(dir, path))
		noError(t, err)
		return info.Mode()
	}
	out := filepath.Join(dir, "out")
	plantFile(t, dir, "ordinary/file")
	commitEdition(t, out, "old")
	if mode("out") != mode("ordinary") || mode("out/data") != mode("ordinary") || mode("out/"+CardName) != mode("ordinary/file") {
		t.Errorf("modes are %v, %v and %v", mode("out"), mode("out/data"), mode("out/"+CardName))
	}
	noError(t, os.Chmod(out, 0o710))
	commitEdition(t, out, "new")
	if got := mode("out").Perm(); got != 0o710 {
		t.Errorf("the folder's mode became %v", got)
	}
}

func TestOneDraftAtATime(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	var holders, commits atomic.Int32
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for commits.Load() < 20 {
				d, err := Begin(out)
				if errors.Is(err, ErrBusy) {
					continue
				} else if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) > 1 {
					t.Error("two drafts hold the lock")
				}
				err = fillDraft(d, "new")
				holders.Add(-1)
				if err := errors.Join(err, d.Commit()); err != nil {
					t.Error(err)
				}
				commits.Add(1)
			}
		})
	}
	group.Wait()
	sameTree(t, newEditionTree(t), out)
	noLitter(t, out)
}

func noLitter(t *testing.T, out string) {
	t.Helper()
	for path := range treeOf(t, filepath.Dir(out)) {
		if strings.Contains(path, workSuffix) {
			t.Errorf("%s was left behind", path)
		}
	}
}
