//go:build !amd64

package arith

var fast routines
