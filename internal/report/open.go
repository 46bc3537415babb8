package report

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/parquet"
	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// The tables that the report reads. Only the first is needed.
var (
	runsTable        = schema.Run{}.Table().Name
	checkpointsTable = schema.Checkpoint{}.Table().Name
	handoffsTable    = schema.Handoff{}.Table().Name
)

// DataError says why the files of a folder give no report that could be trusted.
type DataError struct{ schema.Finding }

func (e *DataError) Error() string { return e.Path + ": " + e.Message }

func dataError(code schema.Code, path, message, hint string) *DataError {
	return &DataError{schema.Finding{Code: code, Severity: schema.SeverityError, Path: path, Message: message, Hint: hint}}
}

// unreadable turns an error about a shard into a *DataError.
func unreadable(path string, err error) *DataError {
	code := schema.FileUnreadable
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, parquet.ErrLFSPointer) {
		code = schema.FileMissing
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return dataError(code, path, err.Error(), "download or export the release again")
}

// source is a release, or a download of another tool's tables.
type source struct {
	*release.Release
	// download means that Manifest only lists the files that were found.
	download bool
}

func open(dir string) (*source, error) {
	r, err := release.Open(dir)
	if err == nil {
		if r.Manifest.Kind != schema.KindTrajectories {
			return nil, fmt.Errorf("%s is a %s release, which has no runs to report on", dir, r.Manifest.Kind)
		}
		return &source{Release: r}, nil
	}
	if !errors.As(err, new(*release.ManifestError)) {
		return nil, err
	}
	s := &source{&release.Release{Dir: dir, Manifest: new(schema.Manifest)}, true}
	if !errors.Is(err, release.ErrNoManifest) && !s.hasForeignManifest() {
		return nil, dataError(schema.ManifestInvalid, release.ManifestName, err.Error(), "download or export the release again")
	}
	for _, name := range []string{runsTable, checkpointsTable, handoffsTable} {
		if err := s.findShards(name); err != nil {
			return nil, err
		}
	}
	if len(s.Shards(runsTable)) == 0 {
		return nil, fmt.Errorf("%s has no data/runs/*.parquet; name the folder that export wrote, or a download of the dataset", dir)
	}
	return s, nil
}

// hasForeignManifest reports whether manifest.json is sound JSON that another tool wrote.
func (s *source) hasForeignManifest() bool {
	data, err := s.ReadFile(release.ManifestName)
	if err != nil {
		return false
	}
	manifest, err := new(jsonscan.Parser).Parse(data)
	return err == nil && !manifest.Get("tool", "name").Is("handoff-dataset")
}

// findShards lists the Parquet files below data/<table>. Names that start with a dot belong to other tools.
func (s *source) findShards(tableName string) error {
	return fs.WalkDir(os.DirFS(s.Dir), path.Join("data", tableName), func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case !strings.HasPrefix(entry.Name(), ".") && !entry.IsDir():
			s.Manifest.Files = append(s.Manifest.Files, schema.File{Path: name})
		}
		return nil
	})
}

// changedShards warns of each shard that is not the one that the manifest lists.
// A shard that cannot be read is left to the reader of its table.
func (s *source) changedShards() (warnings []schema.Finding) {
	if s.download {
		return nil
	}
	for _, listed := range s.Manifest.Files {
		if name := path.Base(path.Dir(listed.Path)); name != runsTable && name != checkpointsTable && name != handoffsTable {
			continue
		}
		file, err := s.OpenFile(listed.Path)
		if err != nil {
			continue
		}
		hash := sha256.New()
		_, err = io.Copy(hash, file)
		if errors.Join(err, file.Close()) == nil && hex.EncodeToString(hash.Sum(nil)) != listed.SHA256 {
			warnings = append(warnings, schema.Finding{
				Code: schema.ChecksumMismatch, Severity: schema.SeverityWarning, Path: listed.Path,
				Message: "the file changed after the export, so these figures may not be the release's",
				Hint:    "run `handoff-dataset validate` on the release",
			})
		}
	}
	return warnings
}
