package sqlerr

// The codes for collations that conflict.
const (
	CollationMismatch      Code = "42P21"
	IndeterminateCollation Code = "42P22"
)
