package local

import "syscall"

// childAttributes keeps Ctrl-C from a child, so that children stop in order, and ends it with its parent.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
