package physical

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// Check rejects a score that could give a wrong answer or never end: one with a
// stage whose input lacks a column, an order or a partitioning that it needs.
func Check(score *Score, tables Tables) error {
	c := checker{score: score, delivered: make([]Properties, 0, len(score.Stages)), tables: tables, consumers: make([]int, len(score.Stages))}
	if len(score.Stages) == 0 {
		return sqlerr.New(sqlerr.InternalError, "invalid score: it has no stages")
	}
	for _, pass := range []func(StageID, *Stage) error{c.checkStage, c.checkPlace} {
		for id, s := range score.Stages {
			if err := pass(StageID(id), s); err != nil {
				return sqlerr.New(sqlerr.InternalError, "invalid score: stage %s: %v", s.Name, err)
			}
		}
	}
	return nil
}

type checker struct {
	score     *Score
	tables    Tables
	delivered []Properties
	consumers []int
}

// checkStage verifies a stage against those before it.
func (c *checker) checkStage(id StageID, s *Stage) error {
	if s.Partitions < 1 || s.Partitions > len(c.score.Nodes) {
		return fmt.Errorf("it has %d partitions on %d nodes", s.Partitions, len(c.score.Nodes))
	}
	if !takesInputs(s.Spec, len(s.Inputs)) {
		return fmt.Errorf("it cannot have %d inputs", len(s.Inputs))
	}
	inputs := make([]Properties, len(s.Inputs))
	for i, link := range s.Inputs {
		if link.From < 0 || link.From >= id {
			return fmt.Errorf("input %d does not come before it", i)
		}
		if err := c.checkLink(s, i); err != nil {
			return fmt.Errorf("input %d: %w", i, err)
		}
		c.consumers[link.From]++
		inputs[i] = c.delivered[link.From].Across(link)
	}
	if err := c.checkColumns(s); err != nil {
		return err
	}
	if err := c.checkNeeds(s, inputs); err != nil {
		return err
	}
	c.delivered = append(c.delivered, Delivers(s, inputs, c.tables))
	return nil
}

func takesInputs(spec Spec, n int) bool {
	switch s := spec.(type) {
	case *Scan, *Values, *Feedback, *Import, *ForeignScan:
		return n == 0
	case *Generate:
		return n <= 1
	case *Funnel:
		return n > 0 && n == len(s.Sources)
	case *Lookup, *Join, *Merge:
		return n > 1 && n == len(MatchesOf(s))+1
	}
	return n == 1
}

func (c *checker) checkLink(s *Stage, input int) error {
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

func (c *checker) checkRangeMap(ranges RangeMap, key column.Type) error {
	if table := c.tables(ranges.Table); table != nil && ranges.Pieces > 0 {
		if position, ok := table.RangeKey(); ok && column.SameKeys(table.Columns[position].Type, key) {
			return nil
		}
	}
	return errors.New("the range map does not suit the key")
}

// checkNeeds verifies the order and partitioning that a stage relies on.
func (c *checker) checkNeeds(s *Stage, inputs []Properties) error {
	switch spec := s.Spec.(type) {
	case *Scan:
		return c.checkScan(spec, s.Sequential())
	case *Values, *Export, *ForeignWrite:
		return need(s.Sequential(), "to be sequential")
	case *Lookup:
		return need(!AnyGivesRightAlone(spec.Matches[:len(spec.Matches)-1]),
			"a match that gives right rows alone to be its last")
	case *SparseLookup:
		return c.checkSparse(spec)
	case *ForeignLookup:
		return need(spec.Match.PlainKeys() > 0 && !GivesRightAlone(spec.Match.Kind), "a key, and a match that gives no right rows alone")
	case *Join, *Merge:
		return checkPiecewise(spec, inputs)
	case *Aggregator:
		return errors.Join(
			need(spec.Partial || len(spec.Keys) > 0 || s.Sequential(), "to be sequential to give one group"),
			need(spec.Partial || inputs[0].Together(slices.Concat(spec.Keys, spec.Carried)), "equal keys to share a piece"),
			need(!spec.Sorted || inputs[0].Adjacent(spec.Keys, spec.Carried), "equal keys to be adjacent"))
	case *Window:
		return spec.checkNeeds(inputs[0])
	case *RemoveDuplicates:
		return errors.Join(
			need(inputs[0].Together(spec.Keys), "equal keys to share a piece"),
			need(inputs[0].Adjacent(spec.Keys, nil), "equal keys to be adjacent"))
	case *Sort:
		return errors.Join(
			need(inputs[0].Sorted(spec.Order) >= spec.Presorted, "its presorted keys to be in order"),
			need(spec.Presorted == 0 || !spec.Whole || s.Sequential(), "one piece at a time to reuse an order"),
			need(spec.Unique == 0 || inputs[0].Together(OrderColumns(spec.Order[:spec.Unique])), "equal keys to share a piece"))
	case *Loop:
		return c.checkLoop(s, spec)
	case *Head:
		return need(spec.Offset == 0 || s.Sequential(), "to be sequential to skip rows")
	case *Funnel:
		return checkFunnel(s, spec, inputs)
	case *Write:
		return checkArrival(spec, inputs[0])
	}
	return nil
}

func need(met bool, what string) error {
	if met {
		return nil
	}
	return errors.New("it needs " + what)
}

func (c *checker) checkScan(scan *Scan, sequential bool) error {
	table := c.tables(scan.Table)
	if table == nil {
		return errors.New("its table does not exist")
	}
	layout := table.Contents.Layout
	switch {
	case sequential:
	case scan.Ranges.Pieces > 0:
		position, ok := table.RangeKey()
		if !ok {
			return errors.New("its table cannot be cut into ranges")
		}
		return c.checkRangeMap(scan.Ranges, table.Columns[position].Type)
	case scan.Buckets > 0:
		return need(layout.Method != catalog.Ranges && powerOfTwo(scan.Buckets) && scan.Buckets <= layout.Buckets, "buckets that are stored")
	}
	return nil
}

func (c *checker) checkSparse(s *SparseLookup) error {
	table := c.tables(s.Reference.Table)
	if table == nil {
		return errors.New("its table does not exist")
	}
	position, ok := table.RangeKey()
	ok = ok && table.Columns[position].Type.IsOrdinal() && s.Match.PlainKeys() > 0 && s.Reference.ColumnAt(position) == s.Match.RightKeys[0]
	return errors.Join(
		need(ok, "its table to be stored in the order of its first key"),
		need(!GivesRightAlone(s.Match.Kind), "a match that gives no right rows alone"))
}

func checkPiecewise(spec Spec, inputs []Properties) error {
	_, isMerge := spec.(*Merge)
	left := inputs[0]
	for i, m := range MatchesOf(spec) {
		right := inputs[i+1]
		if !CoPartitioned(left, right, &m) {
			return fmt.Errorf("it needs input %d to be co-partitioned with the primary", i+1)
		}
		if isMerge && !Mergeable(left, right, &m) {
			return fmt.Errorf("it needs input %d and the primary to be sorted on the first key", i+1)
		}
		left = left.afterMatch(right, &m)
	}
	return nil
}

func checkFunnel(s *Stage, funnel *Funnel, inputs []Properties) error {
	if funnel.Mode != SortFunnel {
		return nil
	}
	for b, input := range inputs {
		order := slices.Clone(funnel.Order)
		for i := range order {
			order[i].Column = funnel.Sources[b][slices.Index(s.Output, order[i].Column)]
		}
		if !input.Single || input.Sorted(order) < len(order) {
			return fmt.Errorf("it needs input %d in one sorted piece", b)
		}
	}
	return nil
}

func checkArrival(w *Write, input Properties) error {
	claimed, known := w.Arrives, input.Layout(w.Columns)
	if claimed.Method == catalog.Ranges && len(claimed.Order) == 0 {
		return nil
	}
	return need(claimed.Method == known.Method && claimed.Buckets == known.Buckets && slices.Equal(claimed.Keys, known.Keys) &&
		len(claimed.Order) <= len(known.Order) && slices.Equal(claimed.Order, known.Order[:len(claimed.Order)]),
		"rows in the layout that it claims")
}

// checkPlace verifies what depends on later stages too.
func (c *checker) checkPlace(id StageID, s *Stage) error {
	links := 1
	switch spec := s.Spec.(type) {
	case *Write, *ForeignWrite:
		links = 0
	case *Export, *EndLoop:
		return need(int(id) == len(c.score.Stages)-1, "to be the last stage")
	case *Copy:
		links = max(c.consumers[id], 1)
	case *Switch:
		links = len(spec.Cases)
	case *Scan:
		for _, filter := range spec.KeyFilters {
			if err := c.checkKeyFilter(id, filter); err != nil {
				return err
			}
		}
	}
	if c.consumers[id] != links {
		return fmt.Errorf("it feeds %d links, not %d", c.consumers[id], links)
	}
	return nil
}

func (c *checker) checkKeyFilter(scan StageID, f KeyFilter) error {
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
