package changelog

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/keys"
)

// Subscription reads the commits after its position. Only one goroutine may use it at a time.
type Subscription struct {
	log  *Log
	name string
	// read is the last commit that Next has returned.
	read Number
}

// Subscribe returns the subscription that has the name. If there is none it makes one, which
// starts after the commit head, whose definitions are given. No commit may enter the log meanwhile.
func (l *Log) Subscribe(name string, head Number, definitions *catalog.Snapshot) (*Subscription, error) {
	l.storing.Lock()
	defer l.storing.Unlock()
	s := &Subscription{log: l, name: name}
	if position, err := s.Position(); err == nil {
		s.read = position
		return s, nil
	}
	if err := l.disk().WriteSynced(func(b *disk.Batch) { b.SetJSON(keys.Subscription(name), head) }); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.Active() {
		l.last, l.durable, l.catalogs = head, head, []catalogVersion{known(head, definitions)}
		l.acknowledged.Store(uint64(head))
	}
	l.positions[name], s.read = head, head
	return s, nil
}

// Position returns the last commit that has been acknowledged.
func (s *Subscription) Position() (Number, error) {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	position, exists := s.log.positions[s.name]
	if !exists {
		return 0, sqlerr.New(sqlerr.UndefinedObject, `subscription "%s" does not exist`, s.name)
	}
	return position, nil
}

// Next returns the next commit, once it is durable. After a restart it goes on from the position.
func (s *Subscription) Next(ctx context.Context) (*Commit, error) {
	for {
		position, err := s.Position()
		if err != nil {
			return nil, err
		}
		s.read = max(s.read, position)
		s.log.mu.Lock()
		durable, grown := s.log.durable, s.log.grown
		s.log.mu.Unlock()
		if s.read < durable {
			break
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	c, err := s.log.read(s.read + 1)
	if err == nil {
		s.read++
	}
	return c, err
}

// Acknowledge durably moves the position up to a commit that Next has returned. The rows of
// that commit and of the earlier ones may not be read afterwards.
func (s *Subscription) Acknowledge(n Number) error {
	if n > s.read {
		return fmt.Errorf("commit %d has not been read", n)
	}
	return s.move(func(positions map[string]Number) { positions[s.name] = max(positions[s.name], n) })
}

// Drop removes the subscription, and frees all that only it has kept.
func (s *Subscription) Drop() error {
	return s.move(func(positions map[string]Number) { delete(positions, s.name) })
}

// move changes the subscription's position, and deletes the entries that nobody needs then.
// Their row groups may go only once that is durable.
func (s *Subscription) move(change func(positions map[string]Number)) error {
	l := s.log
	l.storing.Lock()
	defer l.storing.Unlock()
	if _, err := s.Position(); err != nil {
		return err
	}
	l.mu.Lock()
	positions, last := maps.Clone(l.positions), l.last
	l.mu.Unlock()
	change(positions)
	least := leastOf(positions)
	err := l.disk().WriteSynced(func(b *disk.Batch) {
		if position, exists := positions[s.name]; exists {
			b.SetJSON(keys.Subscription(s.name), position)
		} else {
			b.Delete(keys.Subscription(s.name))
		}
		// A commit that races with the last Drop may leave its entry behind, which nothing reads.
		b.DeleteRange(keys.Change(l.acknowledged.Load()), keys.Change(uint64(min(least, last))+1))
	})
	if err != nil {
		return err
	}
	l.mu.Lock()
	l.positions = positions
	l.catalogs = slices.Delete(l.catalogs, 0, l.catalogIndex(least))
	l.acknowledged.Store(uint64(least))
	l.mu.Unlock()
	l.released()
	return nil
}

func leastOf(positions map[string]Number) Number {
	least := Number(none)
	for _, position := range positions {
		least = min(least, position)
	}
	return least
}
