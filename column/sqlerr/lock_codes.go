package sqlerr

// The SQLSTATEs of locks and savepoints.
const (
	InvalidSavepoint Code = "3B001"
	DeadlockDetected Code = "40P01"
	LockNotAvailable Code = "55P03"
)
