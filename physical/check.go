package physical

import (
	"errors"
	"fmt"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Check rejects a score that could give a wrong answer or never end: one with a
// stage whose input lacks a column, an order or a partitioning that it needs.
func Check(score *Score, tables Tables) error {
	if len(score.Stages) == 0 {
		return sqlerr.New(sqlerr.InternalError, "invalid score: it has no stages")
	}
	consumers := make([]int, len(score.Stages))
	for _, s := range score.Stages {
		for _, link := range s.Inputs {
			if link.From >= 0 && int(link.From) < len(consumers) {
				consumers[link.From]++
			}
		}
	}
	c := &checking{score: score, delivered: make([]Properties, 0, len(score.Stages))}
	for id, s := range score.Stages {
		c.Inputs, c.id, c.consumers = Inputs{Stage: s, Tables: tables}, StageID(id), consumers[id]
		if err := c.checkStage(); err != nil {
			return invalid(s, err)
		}
		c.delivered = append(c.delivered, c.Delivers())
	}
	// A key filter names a later stage, so these wait until all stages are known to be sound.
	for id, s := range score.Stages {
		if scan, ok := s.Spec.(*Scan); ok {
			for _, filter := range scan.KeyFilters {
				if err := c.checkKeyFilter(StageID(id), filter); err != nil {
					return invalid(s, err)
				}
			}
		}
	}
	return nil
}

func invalid(s *Stage, err error) error {
	return sqlerr.New(sqlerr.InternalError, "invalid score: stage %s: %v", s.Name, err)
}

// checking is the stage that is being checked, and what is known of those before it.
type checking struct {
	Inputs
	id StageID
	// consumers counts the links that the stage feeds.
	consumers int
	score     *Score
	delivered []Properties
}

func (c *checking) checkStage() error {
	s, traits := c.Stage, c.Stage.Traits()
	switch {
	case s.Partitions < 1 || s.Partitions > len(c.score.Nodes):
		return fmt.Errorf("it has %d partitions on %d nodes", s.Partitions, len(c.score.Nodes))
	case len(s.Inputs) != traits.Inputs:
		return fmt.Errorf("it cannot have %d inputs", len(s.Inputs))
	case traits.Sequential && !s.Sequential():
		return errors.New("it needs to be sequential")
	case traits.Feeds == NoLink && c.consumers > 0, traits.Feeds != NoLink && c.consumers == 0,
		traits.Feeds == OneLink && c.consumers > 1:
		return fmt.Errorf("it feeds %d links", c.consumers)
	}
	for i, link := range s.Inputs {
		if link.From < 0 || link.From >= c.id {
			return fmt.Errorf("input %d does not come before it", i)
		}
		c.Columns = append(c.Columns, plan.SetOf(c.score.Stages[link.From].Output...))
		c.Properties = append(c.Properties, c.delivered[link.From].Across(link))
		if err := errors.Join(c.checkLink(s, i), c.available(link.Reads(), c.Columns[i])); err != nil {
			return fmt.Errorf("input %d: %w", i, err)
		}
	}
	output := plan.SetOf(s.Output...)
	if output.Len() != len(s.Output) {
		return errors.New("it gives a column twice")
	}
	if err := errors.Join(c.available(output, c.Offers()),
		c.available(s.Spec.reads(), c.primaryColumns())); err != nil {
		return err
	}
	return s.Spec.check(c)
}

func (c *checking) checkLast() error {
	return need(int(c.id) == len(c.score.Stages)-1, "to be the last stage")
}

func (c *checking) available(wanted, have plan.ColumnSet) error {
	if wanted.SubsetOf(have) {
		return nil
	}
	missing := wanted.Without(have).List()[0]
	name := fmt.Sprint("#", missing)
	if missing > 0 && int(missing) <= len(c.score.Columns.List) {
		name = c.score.Columns.Name(missing) + name
	}
	return fmt.Errorf("column %s is not available", name)
}

func (c *checking) checkLink(s *Stage, input int) error {
	link := &s.Inputs[input]
	from := c.score.Stages[link.From]
	_, isReference := from.Spec.(*LookupCreate)
	_, isLookup := s.Spec.(*Lookup)
	if entire := link.Method == Entire; entire != isReference || entire != (isLookup && input > 0) {
		return errors.New("an Entire link, and no other, brings a reference to a Lookup")
	}
	switch {
	case link.Method == Entire:
	case link.Method == Same:
		if from.Partitions != s.Partitions && (s.Site != Everywhere || from.Site == Everywhere || s.Sequential()) {
			return fmt.Errorf("a Same link joins %d partitions to %d", from.Partitions, s.Partitions)
		}
	case (link.Method >= CollectAny) != s.Sequential():
		return errors.New("a sequential stage takes a collector, and a parallel one a partitioner")
	}
	switch link.Method {
	case Hash, Modulus:
		if len(link.Keys) == 0 || !powerOfTwo(link.Buckets) {
			return errors.New("the partitioner needs keys and a power of two of buckets")
		}
	case Range:
		if len(link.Order) != 1 {
			return errors.New("a Range partitioner has one key")
		}
		return c.checkRangeMap(link.Ranges, c.score.Columns.Type(link.Order[0].Column))
	case Sampled:
		return need(len(link.Order) == 1 && link.Buckets > 0, "one key and some pieces to cut by a sample")
	case CollectSortMerge:
		if c.delivered[link.From].Sorted(link.Order) < len(link.Order) {
			return errors.New("the pieces to merge are not sorted")
		}
	}
	return nil
}

func powerOfTwo(n int) bool { return n > 0 && n&(n-1) == 0 }

func (c *checking) checkRangeMap(ranges RangeMap, key column.Type) error {
	if table := c.Tables(ranges.Table); table != nil && ranges.Pieces > 0 {
		if position, ok := table.RangeKey(); ok && column.SameKeys(table.Columns[position].Type, key) {
			return nil
		}
	}
	return errors.New("the range map does not suit the key")
}

func need(met bool, what string) error {
	if met {
		return nil
	}
	return errors.New("it needs " + what)
}

func (c *checking) checkKeyFilter(scan StageID, f KeyFilter) error {
	if f.Stage < 0 || int(f.Stage) >= len(c.score.Stages) {
		return errors.New("a key filter names no stage")
	}
	source := c.score.Stages[f.Stage]
	matches := MatchesOf(source.Spec)
	if f.Match >= len(matches) || f.Key >= matches[f.Match].PlainKeys()+len(matches[f.Match].Limits) {
		return errors.New("a key filter names no key")
	}
	m := &matches[f.Match]
	filtered := c.score.Columns.Type(f.Column)
	if !filtered.IsOrdinal() || !column.SameKeys(filtered, c.score.Columns.Type(m.Filtered(f.Key))) {
		return errors.New("a key filter's column does not suit its key")
	}
	if !NeedsLeftMatch(m.Kind) || m.NullsMatch != nil && m.NullsMatch[f.Key] {
		return errors.New("a key filter comes from a match that needs the rows that it drops")
	}
	if Awaits(func(id StageID) *Stage { return c.score.Stages[id] }, source.Inputs[f.Match+1].From, scan) {
		return errors.New("it waits for keys that are made from its own rows")
	}
	return nil
}
