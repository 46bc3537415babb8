package release

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/support/version"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// IsOurs reports whether this tool wrote a manifest, which may be damaged or of another version.
func IsOurs(manifest []byte) bool {
	var parsed struct {
		Tool schema.Tool `json:"tool"`
	}
	if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(manifest, &parsed)); broken {
		return bytes.Contains(manifest, []byte(`"format_version"`)) && bytes.Contains(manifest, []byte(`"`+version.Name+`"`))
	}
	return parsed.Tool.Name == version.Name
}

// OpenAny is [Open], but also takes a download of another tool's tables: a folder
// with data/<table>/*.parquet, and with no manifest or with one that is not ours.
func OpenAny(dir string) (*Release, error) {
	r, err := Open(dir)
	if !errors.As(err, new(*ManifestError)) {
		return r, err
	}
	r = &Release{Dir: dir, Manifest: &schema.Manifest{Kind: schema.KindTrajectories}, Download: true}
	if !errors.Is(err, ErrNoManifest) {
		// A manifest that cannot be read may be anyone's.
		if manifest, readErr := r.ReadFile(ManifestName); readErr != nil || !json.Valid(manifest) || IsOurs(manifest) {
			return nil, err
		}
	}
	return r, r.findShards()
}

// findShards lists the files below data/. Names that start with a dot belong to other tools.
func (r *Release) findShards() error {
	return fs.WalkDir(os.DirFS(r.Dir), "data", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case !strings.HasPrefix(entry.Name(), ".") && !entry.IsDir():
			r.Manifest.Files = append(r.Manifest.Files, schema.File{Path: name})
		}
		return nil
	})
}
