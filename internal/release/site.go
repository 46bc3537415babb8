package release

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// workSuffix ends the name of the folder in which a release is built.
const workSuffix = ".handoff-dataset-tmp"

// site is the destination of a release, and the work folder that goes with it.
type site struct {
	name string // the destination as the user wrote it, for messages
	out  string // absolute, with symlinks resolved
	work string // beside out, or inside it where nothing can be renamed from beside it
	// command names the command that writes a copy there. It is "" for a release.
	command string

	held        *flock.Flock
	madeParents []string // innermost first
}

// CheckOut reports, without writing anything, why a release cannot go to out:
// it overlaps one of the sources, or it is not absent, empty or an earlier release.
func CheckOut(out string, sources ...string) error {
	s, err := locate(out, sources)
	if err != nil {
		return err
	}
	if present(s.in(outgoingName)) {
		return nil // A replacement was cut short, and Begin will repair it.
	}
	return s.checkReplaceable()
}

func locate(out string, sources []string) (*site, error) {
	if out == "" {
		return nil, errors.New("the output folder's name is empty")
	}
	resolved, err := resolvePath(out)
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as the output folder: %w", out, err)
	}
	if info, err := os.Stat(resolved); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: move it away, or choose another output folder", out)
	}
	for _, source := range sources {
		if source == "" {
			continue
		}
		resolvedSource, err := resolvePath(source)
		switch {
		case err != nil:
			return nil, fmt.Errorf("cannot read %s: %w", source, err)
		case isWithin(resolved, resolvedSource):
			return nil, fmt.Errorf("the output folder %s is inside the source %s: choose a folder outside it", out, source)
		case isWithin(resolvedSource, resolved):
			return nil, fmt.Errorf("the source %s is inside the output folder %s: choose a folder of its own for the output", source, out)
		}
	}
	return &site{name: out, out: resolved, work: workFolder(resolved)}, nil
}

// workFolder prefers one that exists, which is another run's or was left by one.
func workFolder(out string) string {
	parent, base := filepath.Dir(out), filepath.Base(out)
	if len(base) > 200 { // File systems allow 255 bytes.
		base = fmt.Sprintf("%x", sha256.Sum256([]byte(base)))
	}
	beside, inside := filepath.Join(parent, "."+base+workSuffix), filepath.Join(out, workSuffix)
	switch {
	case present(inside):
		return inside
	case present(beside), !present(out):
		return beside
	case parent == out, isMountPoint(out), !canWrite(parent):
		return inside
	}
	return beside
}

// in returns the path of an entry of the work folder.
func (s *site) in(name string) string { return filepath.Join(s.work, name) }

// resolvePath makes path absolute and follows its symlinks, although its end,
// or the target of a link, may not exist yet.
func resolvePath(path string) (string, error) {
	// Not filepath.Abs on Unix: it would cancel "link/..", which the system resolves otherwise.
	var err error
	if filepath.Separator != '/' {
		path, err = filepath.Abs(path)
	} else if !filepath.IsAbs(path) {
		var cwd string
		cwd, err = os.Getwd()
		path = cwd + "/" + path
	}
	if err != nil {
		return "", err
	}
	return resolveAbsolute(path, 0)
}

func resolveAbsolute(path string, links int) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	parent, base := filepath.Split(strings.TrimRight(path, string(filepath.Separator)))
	if base == "" || links > 255 {
		return "", err
	}
	if parent, err = resolveAbsolute(parent, links); err != nil {
		return "", err
	}
	path = filepath.Join(parent, base)
	target, err := os.Readlink(path)
	if err != nil {
		return path, nil
	}
	if !filepath.IsAbs(target) {
		target = parent + string(filepath.Separator) + target
	}
	return resolveAbsolute(target, links+1)
}

// IsInside reports whether a path, which need not exist, is dir or lies below it once its links are followed.
func IsInside(path, dir string) bool {
	resolved, pathErr := resolvePath(path)
	resolvedDir, dirErr := resolvePath(dir)
	return pathErr == nil && dirErr == nil && isWithin(resolved, resolvedDir)
}

// isWithin reports whether path is dir or lies below it. It compares folders as
// well as names, because of bind mounts and file systems that ignore case.
func isWithin(path, dir string) bool {
	for {
		if path == dir || sameFolder(path, dir) {
			return true
		}
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
