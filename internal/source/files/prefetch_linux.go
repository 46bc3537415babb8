package files

import "golang.org/x/sys/unix"

// Prefetch asks the system to load a run's large files. A study is larger than
// most caches, so a worker would otherwise wait for the disk at every run.
func Prefetch(place Place, names ...string) {
	// Smaller files come with their first read.
	const worthwhile = 128 << 10
	files := new(Reader).Open(place)
	for _, name := range names {
		name = files.Stored(name)
		if info := files.look(name); info == nil || info.Size() < worthwhile {
			continue
		}
		if file, size := files.open(name); file != nil {
			_ = unix.Fadvise(int(file.Fd()), 0, size, unix.FADV_WILLNEED) // Only a hint.
			file.Close()
		}
	}
}
