package local

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// startTimeout is how long a process has to become ready, and stopTimeout to end by itself.
const startTimeout, stopTimeout = 2 * time.Minute, 10 * time.Second

// Process is one program of a cluster. It can be started again after it has ended.
type Process struct {
	Name string
	// Log is the file that has its output.
	Log string

	args, env []string
	// ready is given what the process has printed since it started.
	ready func(output []byte) bool

	cmd   *exec.Cmd
	ended chan struct{}
}

// Start returns once the process is ready. After an error it is not running.
func (p *Process) Start(ctx context.Context) error {
	log, err := os.OpenFile(p.Log, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // the process has its own copy
	cmd, ended := exec.Command(p.args[0], p.args[1:]...), make(chan struct{})
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = append(os.Environ(), p.env...), log, log, childAttributes()
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.ended = cmd, ended
	go func() {
		_ = cmd.Wait() // its log says why
		close(ended)
	}()
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !p.ready(p.Output()) {
		select {
		case <-ended:
			return fmt.Errorf("%s ended as it started; see %s", p.Name, p.Log)
		case <-ctx.Done():
			p.Kill()
			return fmt.Errorf("%s did not become ready; see %s: %w", p.Name, p.Log, ctx.Err())
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

// Output returns what the process has printed.
func (p *Process) Output() []byte {
	output, _ := os.ReadFile(p.Log) // nothing, if it has not started
	return output
}

// Kill ends the process as a crash would.
func (p *Process) Kill() {
	if p.cmd != nil {
		_ = p.cmd.Process.Kill() // it may have ended
		<-p.ended
	}
}

// Stop asks the process to end, and kills it if it does not.
func (p *Process) Stop() {
	if p.cmd == nil {
		return
	}
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // it may have ended
	select {
	case <-p.ended:
	case <-time.After(stopTimeout):
		p.Kill()
	}
}
