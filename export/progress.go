package export

import "sync"

// stage announces a stage, and returns the function that reports one of its steps as done.
func (o Options) stage(name string, total int) (step func()) {
	if o.Progress == nil {
		return func() {}
	}
	var (
		mu   sync.Mutex
		done int
	)
	o.Progress(name, 0, total)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		o.Progress(name, done, total)
	}
}
