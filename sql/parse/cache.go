package parse

import "sync"

// A tree takes some tens of times its text's bytes, so these bound the cache to a
// few tens of megabytes.
const (
	maxCachedText   = 32 << 10
	generationBytes = 256 << 10
)

var recent cache

// cache keeps the trees of recent scripts in two generations. When the young one is
// full the old one is dropped, so a text stays as long as it is used in each.
type cache struct {
	mu         sync.Mutex
	young, old map[string][]Statement
	youngBytes int
}

func (c *cache) get(text string) ([]Statement, bool) {
	if len(text) > maxCachedText {
		return nil, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	statements, ok := c.young[text]
	if !ok {
		if statements, ok = c.old[text]; ok {
			c.add(text, statements)
		}
	}
	return statements, ok
}

func (c *cache) put(text string, statements []Statement) {
	if len(text) > maxCachedText {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(text, statements)
}

func (c *cache) add(text string, statements []Statement) {
	if c.young == nil || c.youngBytes+len(text) > generationBytes {
		c.old, c.young, c.youngBytes = c.young, map[string][]Statement{}, 0
	}
	c.young[text] = statements
	c.youngBytes += len(text)
}
