package release

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Draft is a release that is being built aside. It holds the lock on its
// destination from [Begin] until [Draft.Commit] or [Draft.Discard].
type Draft struct {
	site *site

	mu     sync.Mutex
	files  map[string]schema.File // closed without an error
	open   map[*draftFile]bool
	failed error // the first failure to write, after which the draft cannot be sealed
	sealed bool
	ended  bool
	// edits holds a warning for each edited file that Commit replaced.
	edits []schema.Finding
}

var errDraftEnded = errors.New("the draft was already committed or discarded")

// Begin starts a release that is to take the place of the folder out. It locks
// out, clears up after an earlier run that was cut short, and refuses what
// [CheckOut] refuses. The caller should defer [Draft.Discard].
func Begin(out string, sources ...string) (*Draft, error) { return BeginCopy("", out, sources...) }

// BeginCopy is [Begin] for a folder that is no release, but what a command makes of one.
// It replaces only what that command wrote. Seal it with [Draft.SealCopy].
func BeginCopy(command, out string, sources ...string) (*Draft, error) {
	s, err := locate(out, sources)
	if err != nil {
		return nil, err
	}
	s.command = command
	if err := s.lock(); err != nil {
		return nil, err
	}
	for _, step := range []func() error{s.settle, s.checkReplaceable, s.makeDraftFolder} {
		if err := step(); err != nil {
			s.unlock()
			return nil, err
		}
	}
	return &Draft{site: s, files: map[string]schema.File{}, open: map[*draftFile]bool{}}, nil
}

// Dir returns the folder that holds the draft. Once sealed, it reads as a release.
func (d *Draft) Dir() string { return d.site.in(draftName) }

// Create adds a file, whose path is relative and uses slashes. Different files
// may be written at the same time. Close reports any failure to store the file.
func (d *Draft) Create(path string) (io.WriteCloser, error) {
	if path == ManifestName || path == ChecksumsName {
		return nil, fmt.Errorf("%s is written when the release is sealed", path)
	}
	return d.create(path)
}

// WriteFile adds a file with the given content.
func (d *Draft) WriteFile(path string, data []byte) error {
	return writeWhole(d.Create, path, data)
}

// Files lists the files that have been closed, by path, without the manifest and SHA256SUMS.
func (d *Draft) Files() []schema.File {
	return slices.DeleteFunc(d.allFiles(), func(f schema.File) bool {
		return f.Path == ManifestName || f.Path == ChecksumsName
	})
}

// Commit puts the sealed draft in its destination's place and ends the draft,
// whether or not it succeeds.
func (d *Draft) Commit() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended {
		return errDraftEnded
	}
	defer d.end()
	if !d.sealed {
		return errors.New("the draft must be sealed before it is committed")
	}
	err := d.site.checkReplaceable()
	if err == nil {
		d.edits, err = d.keepEdited()
	}
	if err != nil {
		return err
	}
	return d.site.replace()
}

// Edits returns, after Commit, a warning for each edited file of the old folder, which says where its copy is.
func (d *Draft) Edits() []schema.Finding { return d.edits }

// Replaces returns the manifest of the release that Commit will replace, or nil.
func (d *Draft) Replaces() *schema.Manifest {
	if old, err := Open(d.site.out); err == nil {
		return old.Manifest
	}
	return nil
}

// Discard removes the draft and leaves its destination as it was. After Commit it does nothing.
func (d *Draft) Discard() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.ended {
		d.end()
	}
}

func (d *Draft) end() {
	d.ended = true
	for f := range d.open {
		_ = f.file.Close() // Windows cannot remove an open file.
	}
	_ = d.site.settle() // The next run clears, or reports, whatever stays.
	d.site.unlock()
}

func (d *Draft) allFiles() []schema.File {
	d.mu.Lock()
	defer d.mu.Unlock()
	files := make([]schema.File, 0, len(d.files))
	for _, path := range slices.Sorted(maps.Keys(d.files)) {
		files = append(files, d.files[path])
	}
	return files
}

// IsWritablePath reports whether a draft takes a file at a path: one that stays
// inside the folder, is no other tool's, and needs no escaping in a list of checksums.
func IsWritablePath(path string) bool {
	_, err := filepath.Localize(path)
	return err == nil && !IsDotName(path) && !strings.Contains(path, `\`) && !strings.ContainsFunc(path, unicode.IsControl)
}

func (d *Draft) create(path string) (io.WriteCloser, error) {
	if !IsWritablePath(path) {
		return nil, fmt.Errorf("%q cannot be the path of a file in %s", path, d.site.name)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended {
		return nil, errDraftEnded
	}
	if d.sealed {
		return nil, fmt.Errorf("cannot add %s: the release is sealed", path)
	}
	name := filepath.Join(d.Dir(), filepath.FromSlash(path))
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return nil, d.fail(path, err)
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, d.fail(path, err)
	}
	f := &draftFile{draft: d, path: path, file: file, buffer: bufio.NewWriterSize(file, 64<<10), sum: sha256.New()}
	d.open[f] = true
	return f, nil
}

// fail records that path was not stored. The caller holds d.mu.
func (d *Draft) fail(path string, err error) error {
	err = d.writeError(path, err)
	if d.failed == nil {
		d.failed = err
	}
	return err
}

// writeError names the file as the user knows it, not by its temporary path.
func (d *Draft) writeError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s for %s: %w", path, d.site.name, err)
}

func writeWhole(create func(string) (io.WriteCloser, error), path string, data []byte) error {
	w, err := create(path)
	if err != nil {
		return err
	}
	_, _ = w.Write(data) // Close repeats the error.
	return w.Close()
}
