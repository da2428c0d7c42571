package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti-sql/tutti/cmd/tutti/internal/console"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// The exit statuses, which schedulers rely on.
const (
	statusSuccess = 0
	// statusFailure is for what kept the work from being done, such as a data folder that is in use.
	statusFailure     = 1
	statusUsage       = 2
	statusScript      = 3
	statusInterrupted = 130
)

// exitStatus runs the command that the arguments choose, and reports any error.
func exitStatus(ctx context.Context, root *cobra.Command) int {
	understood := false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return statusSuccess
	}
	status, message := statusFailure, fmt.Sprint("tutti: ", err)
	switch {
	case !understood:
		status, message = statusUsage, fmt.Sprintf("%s\nSee %s --help.", message, cmd.CommandPath())
	case errors.As(err, new(*console.Error)):
		status, message = statusScript, err.Error()
	case errors.Is(err, console.ErrUncommitted):
		status = statusScript
	default:
		for _, line := range []string{sqlerr.From(err).Detail, sqlerr.From(err).Hint} {
			if line != "" {
				message += "\n" + line
			}
		}
	}
	if ctx.Err() != nil {
		status = statusInterrupted
	}
	root.PrintErrln(message)
	return status
}
