package column

import (
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// maxBatchBytes bounds the bytes that one operation may make for one batch.
const maxBatchBytes = 1 << 30

// ErrTooLarge refuses a value or a batch of values that would take too much memory.
var ErrTooLarge = sqlerr.New(sqlerr.ProgramLimitExceeded, "requested length too large")

// CheckSize refuses a value of size bytes in a batch whose other values take used.
func CheckSize(size, used int) error {
	if size > MaxValueBytes || used+size > maxBatchBytes {
		return ErrTooLarge
	}
	return nil
}
