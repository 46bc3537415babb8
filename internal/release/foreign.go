package release

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

// checkReplaceable refuses a destination that holds anything that this tool did not write.
func (s *site) checkReplaceable() error {
	if !present(s.out) {
		return nil
	}
	foreign, isRelease, err := foreignEntries(s.out)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read the output folder %s: %w", s.name, err)
	case len(foreign) == 0:
		return nil
	case isRelease:
		return fmt.Errorf("%s holds %s, which its manifest does not list: move away what was added, or choose another output folder", s.name, nameSome(foreign))
	}
	return fmt.Errorf("%s holds %s and is not an earlier release: choose an output folder that is new or empty", s.name, nameSome(foreign))
}

// foreignEntries lists what dir holds besides a release and top-level dot names.
// A foreign folder is listed without its content.
func foreignEntries(dir string) (foreign []string, isRelease bool, err error) {
	own := ownEntries(dir)
	err = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return err
		}
		rel, err := filepath.Rel(dir, name)
		if err != nil {
			return err
		}
		rel = filepath.ToSlash(rel)
		if kind, listed := own[rel]; listed && kind == entry.Type() {
			return nil
		}
		if !IsDotName(rel) && rel != "lost+found" { // The root of an empty disk has lost+found.
			foreign = append(foreign, rel)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return foreign, own != nil, err
}

// ownEntries returns the type of each file and folder that dir's manifest
// accounts for, or nil if this tool wrote no manifest there. It asks less than
// Open does, so that a damaged release, or one of another version, can be replaced.
func ownEntries(dir string) map[string]fs.FileMode {
	name := filepath.Join(dir, ManifestName)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	var manifest struct {
		Files []schema.File `json:"files"`
	}
	data, err := io.ReadAll(io.LimitReader(file, 64<<20))
	if err != nil || !IsOurs(data) || json.Unmarshal(data, &manifest) != nil {
		return nil
	}
	const regular fs.FileMode = 0
	own := map[string]fs.FileMode{ManifestName: regular, ChecksumsName: regular}
	for _, file := range manifest.Files {
		if !fs.ValidPath(file.Path) || IsDotName(file.Path) {
			continue
		}
		own[file.Path] = regular
		for folder := path.Dir(file.Path); folder != "."; folder = path.Dir(folder) {
			own[folder] = fs.ModeDir
		}
	}
	return own
}

// IsDotName reports whether a path in a release belongs to another tool, as .git does.
func IsDotName(path string) bool { return strings.HasPrefix(path, ".") }

func nameSome(names []string) string {
	const most = 5
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}
