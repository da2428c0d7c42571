package connector

import "github.com/tutti-sql/tutti/column/sqlerr"

// BadFormat is the error for data that is not laid out as its format demands.
func BadFormat(message string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, message, args...)
}

// WrongWidth is the error for a record with another number of fields than its file has.
func WrongWidth(fields, want int) *sqlerr.Error {
	return BadFormat("record has %d fields where %d are expected", fields, want)
}

// RecordTooLong is the error for a record that has not ended within a limit.
func RecordTooLong(limit int, mayHaveQuotes bool) *sqlerr.Error {
	err := sqlerr.New(sqlerr.ProgramLimitExceeded, "record is longer than the limit of %d bytes", limit)
	if mayHaveQuotes {
		return err.WithHint("A quote that is never closed makes one record of all that follows it.")
	}
	return err
}

// BadPattern is the error for a pattern that path.Match refuses.
func BadPattern(pattern string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `invalid file pattern "%s"`, pattern)
}

// OutsideBuckets is the error for a remote path that the operator has not allowed.
func OutsideBuckets(path string) error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, `path "%s" is outside the buckets that the server may use`, path).
		WithHint("Start the server with its bucket and prefix in --file-buckets.")
}

// ReadError gives a failure to read or decompress a file its SQLSTATE.
func ReadError(path string, err error) error {
	if known := sqlerr.From(err); known.Code != sqlerr.InternalError {
		return err
	}
	return sqlerr.New(sqlerr.IOError, `could not read file "%s": %v`, path, err)
}
