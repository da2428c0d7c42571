// Package ascii classifies bytes as PostgreSQL's scanners do, whatever the locale.
package ascii

// IsDigit reports whether c is one of 0 to 9.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// IsSpace reports whether c is a space, or one of \t, \n, \v, \f and \r.
func IsSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }
