package session

import (
	"strings"
	"sync"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// configured holds the calls of set_config until their job ends, since players make them.
type configured struct {
	mu    sync.Mutex
	calls []settingChange
}

type settingChange struct {
	name, value string
	local       bool
}

func (c *configured) add(name, value string, local bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls = append(c.calls, settingChange{name, value, local})
}

func (c *configured) take() (calls []settingChange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls, c.calls = c.calls, nil
	return calls
}

// applyConfigured does what SET would for each change.
func (c *command) applyConfigured(changes []settingChange) error {
	for _, change := range changes {
		if name := strings.ToLower(change.name); c.isRestricted && (name == "role" || name == "session_authorization") {
			return sqlerr.New(sqlerr.InsufficientPrivilege,
				`cannot set parameter "%s" within security-restricted operation`, name)
		}
		if err := c.assign(change.name, change.value, change.local); err != nil {
			return err
		}
	}
	return nil
}

// restricted runs stored code that its owner wrote, and not the client. As in PostgreSQL's
// security-restricted operations, it cannot change roles, and other settings are restored after it.
func (c *command) restricted(run func() error) error {
	current, onCommit, was := c.settings, c.txn.onCommit, c.isRestricted
	defer func() { c.settings, c.txn.onCommit, c.isRestricted = current, onCommit, was }()
	c.isRestricted = true
	return run()
}
