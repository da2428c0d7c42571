// Package counter keeps the positions of sequences, which are outside transactions.
package counter

import (
	"errors"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/keys"
)

// Counter is the position of a sequence. Goroutines may share it.
type Counter struct {
	all *Set
	id  catalog.ID

	mu sync.Mutex
	at catalog.Position
	// covered is how many more values the stored position accounts for, if they are
	// taken by the rules of coveredFor.
	covered    uint64
	coveredFor *catalog.Sequence
	ahead      uint64
}

// Set are those of one database. The zero value is ready to be loaded.
type Set struct {
	disk *disk.Disk

	mu   sync.Mutex
	byID map[catalog.ID]*Counter
}

// Get returns a counter, which starts at initial if it is new.
func (all *Set) Get(id catalog.ID, initial catalog.Position) *Counter {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byID == nil {
		all.byID = map[catalog.ID]*Counter{}
	}
	if all.byID[id] == nil {
		all.byID[id] = &Counter{all: all, id: id, at: initial}
	}
	return all.byID[id]
}

// Open lets the counters be stored on a disk, and deletes those that none of the sequences has.
func (all *Set) Open(d *disk.Disk, sequences []*catalog.Sequence) error {
	all.disk = d
	live := map[catalog.ID]bool{}
	for _, q := range sequences {
		live[q.Counter] = true
	}
	return d.Write(func(b *disk.Batch) { // start-up syncs the log after this
		for id := range all.byID {
			if !live[id] {
				delete(all.byID, id)
				b.Delete(keys.Counter(id))
			}
		}
	})
}

// SaveExact stores the exact positions, so that a clean stop skips no value.
func (all *Set) SaveExact() (err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, c := range all.byID {
		c.mu.Lock()
		if c.covered > 0 {
			c.covered, err = 0, errors.Join(err, c.save(c.at))
		}
		c.mu.Unlock()
	}
	return err
}

func (c *Counter) save(at catalog.Position) error {
	return c.all.disk.WriteSynced(func(b *disk.Batch) { b.SetJSON(keys.Counter(c.id), at) })
}

// Position returns how far the counter has come.
func (c *Counter) Position() catalog.Position {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.at
}

// Set moves the counter.
func (c *Counter) Set(at catalog.Position) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.at, c.covered, c.ahead = at, 0, 0
	return c.save(at)
}

// Next fills values with the sequence's next ones. They are never given out again,
// even after a crash, unless the sequence cycles.
func (c *Counter) Next(q *catalog.Sequence, values []int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := c.at
	for i := range values {
		switch {
		case !at.Called:
			at.Called = true
		case stepsLeft(q, at.Last) > 0:
			at.Last += q.Increment
		case !q.Cycle:
			return errExhausted(q)
		case q.Increment > 0:
			at.Last, c.covered = q.Min, 0
		default:
			at.Last, c.covered = q.Max, 0
		}
		values[i] = at.Last
	}
	if taken := uint64(len(values)); c.coveredFor == q && c.covered >= taken {
		c.at, c.covered = at, c.covered-taken
		return nil
	}
	c.ahead = min(max(2*c.ahead, minValuesAhead, uint64(len(values))), maxValuesAhead)
	ahead := min(c.ahead, stepsLeft(q, at.Last))
	if err := c.save(catalog.Position{Last: at.Last + int64(ahead)*q.Increment, Called: true}); err != nil {
		return err
	}
	c.at, c.covered, c.coveredFor = at, ahead, q
	return nil
}

// stepsLeft returns how many values follow last within the sequence's bounds.
func stepsLeft(q *catalog.Sequence, last int64) uint64 {
	if q.Increment > 0 {
		return (uint64(q.Max) - uint64(min(last, q.Max))) / uint64(q.Increment)
	}
	return (uint64(max(last, q.Min)) - uint64(q.Min)) / -uint64(q.Increment)
}

func errExhausted(q *catalog.Sequence) error {
	end, limit := "maximum", q.Max
	if q.Increment < 0 {
		end, limit = "minimum", q.Min
	}
	return sqlerr.New(sqlerr.SequenceLimitExceeded, `nextval: reached %s value of sequence "%s" (%d)`,
		end, q.Name.Name, limit)
}

// A counter is stored ahead of its use, so that few calls wait for the disk. A crash
// skips the values in between. Their number doubles while the counter is in use.
const (
	minValuesAhead = 32
	maxValuesAhead = 1 << 20
)
