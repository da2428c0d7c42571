package sqlerr

// The codes of roles, grants and idle sessions.
const (
	PrivilegeNotRevoked      Code = "01006"
	PrivilegeNotGranted      Code = "01007"
	InvalidGrantOperation    Code = "0LP01"
	IdleInTransactionTimeout Code = "25P03"
	IdleSessionTimeout       Code = "57P05"
)
