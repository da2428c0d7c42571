package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/tutti-sql/tutti/session"
)

const (
	// barDelay is how long a job runs before it gets a bar.
	barDelay    = time.Second
	barInterval = 200 * time.Millisecond
	barWidth    = 24
)

// showProgress draws a bar for the session's long jobs until stop is called, if the
// notices go to a terminal. The writers that it returns take the bar out of their way.
func showProgress(engine *session.Engine, s *session.Session, out, notices io.Writer) (_, _ io.Writer, stop func()) {
	if !isTerminal(notices) || os.Getenv("TERM") == "dumb" {
		return out, notices, func() {}
	}
	engine.WatchJobs(nil)
	bar := &progressBar{terminal: notices, typing: term.IsTerminal(int(os.Stdin.Fd()))}
	stopping := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for ticks := time.Tick(barInterval); ; {
			select {
			case <-ticks:
				bar.show(s.Progress())
			case <-stopping:
				bar.show(session.Progress{}, false)
				return
			}
		}
	})
	if isTerminal(out) {
		out = besideBar{bar, out}
	}
	return out, besideBar{bar, notices}, func() { close(stopping); drawing.Wait() }
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progressBar shares a terminal's last line with other output.
type progressBar struct {
	terminal io.Writer
	// typing says that a COPY's data may be typed on the terminal.
	typing bool

	mu sync.Mutex
	// drawn is the bar that is on the screen, if one is, for the job.
	drawn *progressbar.ProgressBar
	job   int64
	// midLine says that other output has left a line unfinished.
	midLine bool
}

func (b *progressBar) show(p session.Progress, running bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !running || p.Job != b.job {
		b.clear()
	}
	if !running || p.Elapsed < barDelay || b.midLine || p.FromClient && b.typing {
		return
	}
	description := fmt.Sprintf("%s, %d rows read", p.Elapsed.Truncate(time.Second), p.Rows)
	if b.drawn == nil {
		b.drawn, b.job = b.newBar(p.FromClient), p.Job
	}
	b.drawn.Describe(description)
	// A job has work left when it has read its input, and a full bar would not be drawn again.
	_ = b.drawn.Set(min(int(p.Share*100), 99)) // a terminal that fails fails other output too
}

func (b *progressBar) newBar(endless bool) *progressbar.ProgressBar {
	steps := 100
	if endless {
		steps = -1
	}
	return progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(b.terminal), progressbar.OptionSetWidth(barWidth),
		progressbar.OptionShowDescriptionAtLineEnd(),
		progressbar.OptionSetElapsedTime(false), progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetSpinnerChangeInterval(0))
}

// clear is called with the lock held.
func (b *progressBar) clear() {
	if b.drawn != nil {
		_ = b.drawn.Clear() // as for Set
		b.drawn = nil
	}
}

// besideBar writes to the bar's terminal.
type besideBar struct {
	bar *progressBar
	out io.Writer
}

func (w besideBar) Write(p []byte) (int, error) {
	w.bar.mu.Lock()
	defer w.bar.mu.Unlock()
	w.bar.clear()
	if len(p) > 0 {
		w.bar.midLine = p[len(p)-1] != '\n'
	}
	return w.out.Write(p)
}
