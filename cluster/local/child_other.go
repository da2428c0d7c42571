//go:build !linux

package local

import "syscall"

func childAttributes() *syscall.SysProcAttr { return nil }
