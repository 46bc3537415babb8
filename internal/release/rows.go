package release

import (
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/parquet"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Shards returns the paths of the Parquet files that the manifest lists for a table, in order.
func (r *Release) Shards(tableName string) []string {
	var paths []string
	for _, file := range r.Manifest.Files {
		if strings.HasPrefix(file.Path, "data/"+tableName+"/") && strings.HasSuffix(file.Path, ".parquet") {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Shard is one open Parquet file of a release.
type Shard struct {
	*parquet.File
	io.Closer
}

// OpenShard opens a Parquet file under the rules of OpenFile. The error is an *fs.PathError.
func (r *Release) OpenShard(path string) (*Shard, error) {
	file, err := r.OpenFile(path)
	if err != nil {
		return nil, err
	}
	var parquet *parquet.File
	info, err := file.Stat()
	if err == nil {
		parquet, err = parquet.Open(file, info.Size())
	}
	if err != nil {
		_ = file.Close()
		return nil, &fs.PathError{Op: "read", Path: path, Err: withoutPath(err)}
	}
	return &Shard{parquet, file}, nil
}

// Rows is table.Rows over all the shards of a table. An error is an *fs.PathError that names the shard.
func Rows[R schema.Row](r *Release, q parquet.Query) iter.Seq2[*R, error] {
	return func(yield func(*R, error) bool) {
		var row R
		for _, path := range r.Shards(row.Table().Name) {
			if !yieldShard(r, path, q, yield) {
				return
			}
		}
	}
}

// yieldShard reports whether the loop goes on.
func yieldShard[R schema.Row](r *Release, path string, q parquet.Query, yield func(*R, error) bool) bool {
	shard, err := r.OpenShard(path)
	if err != nil {
		yield(nil, err)
		return false
	}
	defer func() { _ = shard.Close() }()
	for row, err := range parquet.Rows[R](shard.File, q) {
		if err != nil {
			yield(nil, &fs.PathError{Op: "read", Path: path, Err: err})
			return false
		}
		if !yield(row, nil) {
			return false
		}
	}
	return true
}
