package exec

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tutti-sql/tutti/physical"
)

func TestEveryKindOfStageCanRun(t *testing.T) {
	for _, kind := range physical.Kinds() {
		assert.Contains(t, openers, kind, "kinds.go lacks a line for %s", kind)
	}
	assert.Len(t, openers, len(physical.Kinds()), "a spec's file does not call register")
}
