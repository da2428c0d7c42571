package session

import "sync"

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
		if err := c.assign(change.name, change.value, change.local); err != nil {
			return err
		}
	}
	return nil
}
