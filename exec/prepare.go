package exec

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/join"
	"github.com/tutti-sql/tutti/exec/link"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/exec/scan"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/storage"
)

// A scan that may cut where it likes aims at pieces of about pieceRows, and at
// several for each player, so that the players end together.
const pieceRows, piecesPerPlayer = 1 << 16, 8

// sharedStage is what the players of one stage share. Each kind uses its own fields.
type sharedStage struct {
	// Claims counts the pieces that the stage gives, and hands them out if it is a source.
	flow.Claims
	// keepsOrder says that a later stage may rely on the pieces and order that this one gives.
	keepsOrder bool
	// idle says that a round of a loop has no need of the stage.
	idle bool
	// outputs are the data sets that the stage feeds.
	outputs []physical.DataSet

	data          *storage.DataSet
	scanPieces    []storage.Piece
	series        *stage.Series
	outside       connector.Source
	table         *join.Table
	effect        *effect
	foreignEffect *foreignEffect
}

// cuts are the values at which a range map cuts.
type cuts struct {
	values []column.Value
	of     column.Type
}

// prepare opens what each stage reads or writes, and makes the links.
func (c *conductor) prepare() error {
	stages := c.Score.Stages
	c.stages = make([]sharedStage, len(stages))
	c.markOrderKept()
	c.links, c.cuts = map[physical.DataSet]*link.Link{}, map[physical.RangeMap]cuts{}
	for i, s := range stages {
		id := physical.StageID(i)
		if i == len(c.report.Stages) { // else a loop's earlier rounds have counted here
			c.report.Stages = append(c.report.Stages, make([]physical.Counts, s.Partitions))
		}
		for input := range s.Inputs {
			if err := c.prepareLink(physical.DataSet{To: id, Input: input}); err != nil {
				return err
			}
		}
		var pieces int
		var err error
		if c.playersOf(id) > 0 {
			pieces, err = c.prepareStage(id)
		} else {
			err = c.prepareAbsent(id)
		}
		if err != nil {
			return inStage(s, err)
		}
		if c.stages[id].Pieces = pieces; s.Sequential() {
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

func (c *conductor) prepareLink(set physical.DataSet) error {
	to := c.Score.Stages[set.To]
	in := to.Inputs[set.Input]
	if in.Method == physical.Entire || !slices.Contains(c.Score.DataSets, set) {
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
	if l := c.links[physical.DataSet{To: id, Input: input}]; l != nil {
		return l.Pieces()
	}
	return c.stages[c.Score.Stages[id].Inputs[input].From].Pieces
}

// prepareStage returns the number of pieces that the stage gives if it is parallel.
func (c *conductor) prepareStage(id physical.StageID) (pieces int, err error) {
	s, shared := c.Score.Stages[id], &c.stages[id]
	if len(s.Inputs) > 0 {
		pieces = c.inputPieces(id, 0)
	}
	switch spec := s.Spec.(type) {
	case *physical.Scan:
		shared.scanPieces, err = c.cutTable(id, spec)
		if pieces = len(shared.scanPieces); spec.Cutoff.Column != 0 && !shared.keepsOrder && c.Share == nil {
			scan.BestFirst(spec, shared.scanPieces)
		}
	case *physical.Generate:
		if len(s.Inputs) == 0 {
			if shared.series, err = stage.OpenSeries(spec, s.Partitions); err == nil {
				pieces = shared.series.Pieces
			}
		}
	case *physical.Feedback:
		pieces = c.loopOf(spec).last.Batches()
	case *physical.Import:
		if shared.outside = c.Import; spec.Files != nil {
			shared.outside, err = c.openFiles(id, spec)
		}
		if err == nil {
			pieces = shared.outside.Pieces()
		}
		if source, ok := shared.outside.(connector.Shuffler); ok && err == nil && !s.Sequential() && c.takesAnyOrder(id) {
			source.Shuffle()
		}
	case *physical.ForeignScan:
		if shared.outside, err = c.Remote.Read(c.ctx, &spec.Query, s.Partitions); err == nil {
			pieces = shared.outside.Pieces()
		}
	case *physical.ForeignWrite:
		c.openForeignEffect(id, spec)
	case *physical.Lookup:
		c.prepareReferences(id, spec)
		pieces += int(simd.Bit(join.HasLastPiece(spec)))
	case *physical.SparseLookup:
		shared.data, err = c.Txn.DataSet(spec.Reference.Table)
	case *physical.Aggregator:
		if spec.Partial {
			pieces = s.Partitions
		}
	case *physical.Sort:
		if spec.Whole {
			pieces = s.Partitions
		}
	case *physical.Funnel:
		for input := 1; input < len(s.Inputs); input++ {
			pieces += c.inputPieces(id, input)
		}
	case *physical.Write:
		err = c.openEffect(id, spec)
	}
	return pieces, err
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

func (c *conductor) prepareReferences(id physical.StageID, spec *physical.Lookup) {
	for i, in := range c.Score.Stages[id].Inputs[1:] {
		if c.playersOf(in.From) > 0 {
			c.stages[in.From].table = join.NewTable(&spec.Matches[i], c.Score.Stages[in.From], c.Score.Columns, c.playersOf(id), c.newAccount(memory.Resting, 1))
		}
	}
}

func (c *conductor) cutTable(id physical.StageID, spec *physical.Scan) ([]storage.Piece, error) {
	s, inOrder := c.Score.Stages[id], c.stages[id].keepsOrder
	data, err := c.Txn.DataSet(spec.Table)
	if err != nil {
		return nil, err
	}
	if low, high, ok := scan.KeyRange(spec, data.Table()); ok && s.Sequential() {
		piece, err := data.Between(low, high, inOrder)
		return []storage.Piece{piece}, err
	}
	if inOrder {
		data, err = data.Ordered()
	}
	switch {
	case err != nil:
		return nil, err
	case s.Sequential():
		return data.Runs(1), nil
	case spec.Buckets > 0:
		return data.Buckets(spec.Buckets), nil
	case spec.Ranges.Pieces > 0:
		cuts, err := c.cutsOf(spec.Ranges)
		if err != nil {
			return nil, err
		}
		return data.Ranges(cuts.values, c.owns(id, len(cuts.values)+1))
	}
	rows := data.Table().Contents.Rows
	if c.Score.AddsRows() {
		// A written piece ends a row group, and small groups have to be written again.
		rows = min(rows, int64(s.Rows))
	}
	return data.Runs(max(int(rows/pieceRows), piecesPerPlayer*s.Partitions)), nil
}

func (c *conductor) cutsOf(ranges physical.RangeMap) (cuts, error) {
	if known, ok := c.cuts[ranges]; ok {
		return known, nil
	}
	data, err := c.Txn.DataSet(ranges.Table)
	if err != nil {
		return cuts{}, err
	}
	values, err := data.Cuts(ranges.Pieces)
	table := data.Table()
	c.cuts[ranges] = cuts{values, table.Columns[table.Contents.Layout.Order[0].Column].Type}
	return c.cuts[ranges], err
}
