// Package clutter recognises what file managers leave in the folders that they show or copy.
package clutter

import (
	"path"
	"slices"
	"strings"
)

var names = []string{".ds_store", "__macosx", "desktop.ini", "thumbs.db", "ehthumbs.db", ".directory", "icon\r"}

// Is reports whether the last part of a path with slashes is a file manager's.
// Such a file is no part of a study or a release, so that browsing one does not change it.
func Is(name string) bool {
	name = path.Base(name)
	return strings.HasPrefix(name, "._") || slices.Contains(names, strings.ToLower(name))
}
