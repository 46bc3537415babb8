package release

import (
	"slices"
	"strings"
)

// PublishedRunShards is the number of files that the published runs table has.
const PublishedRunShards = 4

// Whole reports whether the folder is known to hold every shard of a table.
// For a download that takes a manifest which names them.
func (r *Release) Whole(tableName string) bool {
	shards := r.Shards(tableName)
	if r.Download {
		shards = slices.DeleteFunc(r.Listed(), func(path string) bool { return !strings.HasPrefix(path, "data/"+tableName+"/") })
	}
	return (len(shards) > 0 || !r.Download) && !slices.ContainsFunc(shards, func(path string) bool { return !r.Fetched(path) })
}
