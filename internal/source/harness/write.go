package harness

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"iter"
)

// DirWriter writes the files of one folder of a study, where [Source] looks for them.
// It remembers the first error, which the folders below it share.
type DirWriter struct {
	dir    string
	create func(path string) (io.WriteCloser, error)
	err    *error
}

// NewDirWriter returns the writer of a study's root. The paths that it gives to create are relative and use slashes.
func NewDirWriter(create func(path string) (io.WriteCloser, error)) DirWriter {
	return DirWriter{create: create, err: new(error)}
}

// InMemory returns the writer of a study's root that hands each file over whole.
func InMemory(put func(path string, content []byte) error) DirWriter {
	return NewDirWriter(func(path string) (io.WriteCloser, error) { return &wholeFile{path: path, put: put}, nil })
}

type wholeFile struct {
	bytes.Buffer
	path string
	put  func(path string, content []byte) error
}

func (f *wholeFile) Close() error { return f.put(f.path, f.Bytes()) }

// Err returns the first error.
func (w DirWriter) Err() error { return *w.err }

// In returns the writer of a folder below, such as a run's, which is named by its id.
func (w DirWriter) In(dir string) DirWriter {
	w.dir += dir + "/"
	return w
}

// Checkpoint returns the writer of the folder that holds the grading of a predecessor's checkpoint.
func (w DirWriter) Checkpoint(id string) DirWriter { return w.In(checkpointsFolder + "/" + id) }

// Precomputed returns the writer of the folder from which a takeover of a predecessor's checkpoint gets its prompt.
func (w DirWriter) Precomputed(checkpointID, view string) DirWriter {
	return w.In("precomputed_handoffs/" + checkpointID + "/" + view)
}

// File writes a file, unless its content is nil.
func (w DirWriter) File(name string, content []byte) {
	if content != nil {
		w.stream(name, func(file *bufio.Writer) { _, _ = file.Write(content) })
	}
}

// Events writes the harness's records, one a line.
func (w DirWriter) Events(records iter.Seq[[]byte]) {
	w.stream(EventsFile, func(file *bufio.Writer) {
		for record := range records {
			_, _ = file.Write(record)
			_ = file.WriteByte('\n')
		}
	})
}

// Trajectory writes the agent's records as one array. A record that comes with
// true is the rest of a damaged file, after which the array stays as it was found.
func (w DirWriter) Trajectory(records iter.Seq2[[]byte, bool]) {
	w.stream(TrajectoryFile, func(file *bufio.Writer) {
		separator, end := "\n", "\n]\n"
		_ = file.WriteByte('[')
		for record, damaged := range records {
			_, _ = file.WriteString(separator)
			_, _ = file.Write(record)
			if separator, end = ",\n", "\n]\n"; damaged {
				end = ""
			}
		}
		_, _ = file.WriteString(end)
	})
}

// stream leaves the errors of fill to the buffer, which repeats the first when it is flushed.
func (w DirWriter) stream(name string, fill func(*bufio.Writer)) {
	if *w.err != nil {
		return
	}
	file, err := w.create(w.dir + name)
	if err == nil {
		buffer := bufio.NewWriter(file)
		fill(buffer)
		err = cmp.Or(buffer.Flush(), file.Close())
	}
	*w.err = err
}
