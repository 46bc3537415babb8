package release

import (
	"cmp"
	"context"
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

func (r *Release) openShard(path string) (*parquet.File, io.Closer, error) {
	file, err := r.OpenFile(path)
	if err != nil {
		return nil, nil, err
	}
	var shard *parquet.File
	info, err := file.Stat()
	if err == nil {
		shard, err = parquet.Open(file, info.Size())
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, &fs.PathError{Op: "read", Path: path, Err: withoutPath(err)}
	}
	return shard, file, nil
}

// Footer is what a shard says about itself: its size, and which columns it has.
type Footer interface {
	NumRows() int64
	Columns() []string
	Has(column string) bool
	// Check reports the columns of table that the shard stores as another type, or lacks although they are not optional.
	Check(table schema.Table) error
}

// Footer reads a shard's footer under the rules of OpenFile. The error is an *fs.PathError.
func (r *Release) Footer(path string) (Footer, error) {
	shard, file, err := r.openShard(path)
	if err != nil {
		return nil, err
	}
	return shard, file.Close()
}

// Rows is [ShardRows] over all the shards of a table.
func Rows[R schema.Row](ctx context.Context, r *Release, q parquet.Query) iter.Seq2[*R, error] {
	return func(yield func(*R, error) bool) {
		var zero R
		for _, path := range r.Shards(zero.Table().Name) {
			for row, err := range ShardRows[R](ctx, r, path, q) {
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}

// ShardRows is [parquet.Rows] for one shard of a release. An error is the last
// thing yielded: the context's, or an *fs.PathError that names the shard.
func ShardRows[R schema.Row](ctx context.Context, r *Release, path string, q parquet.Query) iter.Seq2[*R, error] {
	return func(yield func(*R, error) bool) {
		shard, file, err := r.openShard(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		for row, err := range parquet.Rows[R](shard, q) {
			if err != nil {
				err = &fs.PathError{Op: "read", Path: path, Err: err}
			}
			if err = cmp.Or(ctx.Err(), err); err != nil {
				yield(nil, err)
				return
			}
			underOurNames(row)
			if !yield(row, nil) {
				return
			}
		}
	}
}

// underOurNames lets every reader take a row that has the published dataset's names.
func underOurNames(row any) {
	if run, ok := row.(*schema.Run); ok && run.Role == schema.PublishedInitial {
		run.Role = schema.Initial
	}
}
