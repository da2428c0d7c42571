package sqlerr

// The codes of faults in window functions.
const (
	WindowingError                  Code = "42P20"
	InvalidPrecedingOrFollowingSize Code = "22013"
	InvalidArgumentForNtile         Code = "22014"
	InvalidArgumentForNthValue      Code = "22016"
)
