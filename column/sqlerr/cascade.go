package sqlerr

import (
	"fmt"
	"strings"
)

// DropCascades returns the notice that some objects, at least one, go with what is dropped.
func DropCascades(objects []string) *Error {
	const prefix, maxListed = "drop cascades to ", 100
	if len(objects) == 1 {
		return New(SuccessfulCompletion, prefix+"%s", objects[0])
	}
	detail := prefix + strings.Join(objects[:min(len(objects), maxListed)], "\n"+prefix)
	if len(objects) > maxListed {
		detail += fmt.Sprintf("\nand %d other objects", len(objects)-maxListed)
	}
	return New(SuccessfulCompletion, prefix+"%d other objects", len(objects)).WithDetail("%s", detail)
}
