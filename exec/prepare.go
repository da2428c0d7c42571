package exec

import (
	"reflect"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/join"
	"github.com/tutti-sql/tutti/exec/link"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/physical"
)

// sharedStage is what the players of one stage share.
type sharedStage struct {
	// Claims counts the pieces that the stage gives, and hands them out if it is a source.
	flow.Claims
	// keepsOrder says that a later stage may rely on the pieces and order that this one gives.
	keepsOrder bool
	// idle says that a round of a loop has no need of the stage.
	idle bool
	// outputs are the data sets that the stage feeds.
	outputs []physical.VirtualDataSet

	wire wiring

	// Other stages, or the conductor, need these of the kinds that have them.
	table     *join.Table
	effect    *effect
	delegated *delegatedEffect
}

// prepare opens what each stage reads or writes, and makes the links.
func (c *conductor) prepare() error {
	stages := c.Score.Stages
	c.stages = make([]sharedStage, len(stages))
	c.markOrderKept()
	c.links, c.cuts = map[physical.VirtualDataSet]*link.Link{}, map[physical.RangeMap]cuts{}
	for i, s := range stages {
		id := physical.StageID(i)
		if i == len(c.report.Stages) { // else a loop's earlier rounds have counted here
			c.report.Stages = append(c.report.Stages, make([]physical.Counts, s.Partitions))
		}
		for input := range s.Inputs {
			if err := c.prepareLink(physical.VirtualDataSet{To: id, Input: input}); err != nil {
				return err
			}
		}
		prepare := c.open
		if c.playersOf(id) == 0 {
			prepare = c.prepareAbsent
		}
		if err := prepare(id); err != nil {
			return inStage(s, err)
		}
		if s.Sequential() {
			c.stages[id].Pieces = 1
		}
	}
	if c.rounds != nil {
		c.rounds.keepTables(c.stages)
	}
	return nil
}

func (c *conductor) batchRows() int {
	if c.BatchRows == 0 {
		return column.BatchRows
	}
	return c.BatchRows
}

func (c *conductor) prepareLink(set physical.VirtualDataSet) error {
	to := c.Score.Stages[set.To]
	in := to.Inputs[set.Input]
	if in.Method == physical.Entire || !slices.Contains(c.Score.VirtualDataSets, set) {
		return nil
	}
	if c.playersOf(set.To) == 0 && (c.playersOf(in.From) == 0 || !c.Score.Crosses(set)) {
		return nil
	}
	from := c.Score.Stages[in.From]
	_, buffered := to.Spec.(*physical.Buffer)
	config := link.Config{
		Link: in, Columns: from.Output, Types: c.Score.Columns.Types(from.Output),
		Producers: from.Partitions, Consumers: to.Partitions, ProducedPieces: c.stages[in.From].Pieces,
		Buffered: buffered, BatchRows: c.batchRows(), Memory: c.newAccount(memory.Resting, 1), Scratch: c.area,
	}
	if in.Method == physical.Range {
		cuts, err := c.cutsOf(in.Ranges)
		if err != nil {
			return err
		}
		config.Cuts, config.CutType = cuts.values, cuts.of
	}
	c.links[set] = c.newLink(set, config)
	c.stages[in.From].outputs = append(c.stages[in.From].outputs, set)
	return nil
}

// inputPieces returns how many pieces reach an input of a stage.
func (c *conductor) inputPieces(id physical.StageID, input int) int {
	if l := c.links[physical.VirtualDataSet{To: id, Input: input}]; l != nil {
		return l.Pieces()
	}
	return c.stages[c.Score.Stages[id].Inputs[input].From].Pieces
}

// open prepares a stage that has players here, and counts the pieces that it gives.
func (c *conductor) open(id physical.StageID) (err error) {
	s, shared := c.Score.Stages[id], &c.stages[id]
	if s.Traits().PiecePerPlayer {
		shared.Pieces = s.Partitions
	} else if len(s.Inputs) > 0 {
		shared.Pieces = c.inputPieces(id, 0)
	}
	shared.wire, err = openers[reflect.TypeOf(s.Spec)](c, id)
	return err
}

// prepareAbsent does what is needed here for a stage that runs elsewhere: a Lookup's reference
// may filter a scan here, and it is the server that makes a Write's changes.
func (c *conductor) prepareAbsent(id physical.StageID) error {
	switch spec := c.Score.Stages[id].Spec.(type) {
	case *physical.Lookup:
		c.prepareReferences(id, spec)
	case *physical.Write:
		if c.Share.Section.Site == physical.Server {
			return c.openEffect(id, spec)
		}
	}
	return nil
}
