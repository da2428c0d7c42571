package regex

import "strings"

const maxCached, maxCachedBytes = 256, 8 << 20

// Cache keeps compiled expressions, and drops the oldest first. The zero value is ready, for one goroutine.
type Cache struct {
	entries map[source]*cacheEntry
	queue   []*cacheEntry
	last    *cacheEntry
	bytes   int
}

type source struct{ pattern, flags string }

type cacheEntry struct {
	source
	re *Regexp
	// bytes is what the expression held when it was last put aside.
	bytes int
}

// Compile returns the expression for a pattern and the flags of regexp_replace. It is valid until the next call.
func (c *Cache) Compile(pattern, flags string) (*Regexp, error) {
	if c.last != nil && c.last.pattern == pattern && c.last.flags == flags {
		return c.last.re, nil
	}
	return c.turnTo(source{pattern, flags})
}

func (c *Cache) turnTo(s source) (*Regexp, error) {
	if c.entries == nil {
		c.entries = map[source]*cacheEntry{}
	}
	if last := c.last; last != nil {
		held := last.re.heldBytes()
		c.bytes, last.bytes, c.last = c.bytes+held-last.bytes, held, nil
	}
	var dropped *cacheEntry
	for c.bytes > maxCachedBytes || len(c.queue) > maxCached {
		dropped, c.queue[0], c.queue = c.queue[0], nil, c.queue[1:]
		c.bytes -= dropped.bytes
		delete(c.entries, dropped.source)
	}
	c.last = c.entries[s]
	if c.last != nil {
		return c.last.re, nil
	}
	re, err := newRegexp(s.pattern, s.flags)
	if err != nil {
		return nil, err
	}
	if dropped != nil && dropped.bytes < maxCachedBytes/maxCached {
		re.search.reuse(&dropped.re.search)
	}
	c.last = &cacheEntry{source: source{strings.Clone(s.pattern), strings.Clone(s.flags)}, re: re}
	c.entries[c.last.source], c.queue = c.last, append(c.queue, c.last)
	return re, nil
}
