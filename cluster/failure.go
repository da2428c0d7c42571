package cluster

import (
	"errors"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// partFailure is a workflow's failure that an attempt's final report explains.
type partFailure struct {
	attempt string
	code    sqlerr.Code
}

func (f *partFailure) Error() string { return "attempt " + f.attempt + " failed" }

// workflowError gives a workflow's failure its SQLSTATE, or finds the part to blame.
func workflowError(err error) error {
	failure := new(partFailure)
	app, reported := errors.AsType[*temporal.ApplicationError](err)
	switch {
	case err == nil:
		return nil
	case unclaimed(err):
		return sqlerr.New(sqlerr.SystemError, "no host has taken a part of the job for %s", anyHostTimeout).
			WithHint("Start tutti node on the hosts, with this version of Tutti, or SET apt_distribute = off.")
	case reported && app.HasDetails() && app.Details(&failure.attempt) == nil:
		failure.code = sqlerr.Code(app.Type())
		return failure
	}
	return sqlerr.New(sqlerr.SystemError, "could not run the job through Temporal: %v", err).
		WithHint("To run it on the server alone, SET apt_distribute = off.")
}

// mayPass reports whether an error is the fault of a disk or the network, and not of the statement.
func mayPass(code sqlerr.Code) bool {
	const resourceClass = "53"
	return code == sqlerr.IOError || strings.HasPrefix(string(code), resourceClass)
}

// unclaimed reports whether a part failed because no host took it.
func unclaimed(err error) bool {
	timeout, ok := errors.AsType[*temporal.TimeoutError](err)
	return ok && timeout.TimeoutType() == enums.TIMEOUT_TYPE_SCHEDULE_TO_START
}
