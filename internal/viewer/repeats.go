package viewer

type repeat struct {
	Index int64
	Call  int
	URL   string
}

type repeats struct {
	Known             bool
	Actions, Repeated int
}

func (r *request) readRepeats(h *handoff, runs ...*run) []repeats { return make([]repeats, len(runs)) }
func (repeats) mark([]step)                                       {}
