package files

import (
	"errors"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

// Opening is how a file begins, by which its kind can be told. It is valid until the next read.
type Opening struct {
	// Value is the object or array that the file begins with, and absent if there is no whole one.
	Value jsonscan.Value
	// Text is the part of the file that was loaded, from its first character on.
	Text []byte
	// Alone is set if nothing follows Value.
	Alone bool
}

const (
	// peekSize is as much as is read of a file that is not JSON.
	peekSize = 512
	// loadedAtOnce is the size up to which a file is loaded whole, so that its first value is parsed only once.
	loadedAtOnce = 32 << 20
)

// Opening reads no more of a file than its first JSON value needs. Text that is not JSON is no problem here.
func (f *Folder) Opening(name string) Opening {
	c := f.openContent(name)
	if c == nil {
		return Opening{}
	}
	defer c.Close()
	s := &recordStream{files: f, name: name, window: f.newWindow(c)}
	s.load(f.buffer[:peekSize], 0)
	var opening Opening
	if first, _ := s.next(); first == '{' || first == '[' {
		if c.size < loadedAtOnce && c.size >= int64(cap(f.buffer)) {
			f.buffer = make([]byte, c.size+1)
		}
		s.more()
		var end int
		opening.Value, end, _ = s.parseElement()
		opening.Alone = opening.Value.Known() && s.ended && jsonscan.SkipSpace(s.unread, end) == len(s.unread)
	}
	if s.err != nil && !errors.Is(s.err, errTooLarge) {
		f.failWith(name, s.err)
	}
	opening.Text = s.unread
	return opening
}

// BeginsWith reports whether a file's first character after any white space is c.
func (f *Folder) BeginsWith(name string, c byte) bool {
	content := f.openForm(f.Stored(name))
	if content == nil {
		return false
	}
	defer content.Close()
	w := f.newWindow(content)
	w.load(f.buffer[:peekSize], 0)
	return w.skip(c)
}
