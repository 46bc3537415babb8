package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressBar shows one stage after another on standard error, if that is a terminal.
type progressBar struct {
	visible bool
	stage   string
	bar     *progressbar.ProgressBar
}

func newProgressBar() *progressBar {
	return &progressBar{visible: term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"}
}

// A bar that cannot be drawn is no reason to stop, so these methods drop its errors.

func (p *progressBar) update(stage string, done, total int) {
	if !p.visible {
		return
	}
	if stage != p.stage {
		p.clear()
		p.stage, p.bar = stage, progressbar.NewOptions(total,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(stage),
			progressbar.OptionShowCount(),
			progressbar.OptionSetWidth(30),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionThrottle(100*time.Millisecond),
		)
	}
	_ = p.bar.Set(done)
}

func (p *progressBar) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
