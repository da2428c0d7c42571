package exec

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/scan"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/storage"
)

// A scan that may cut where it likes aims at pieces of about pieceRows, and at
// several for each player, so that the players end together.
const pieceRows, piecesPerPlayer = 1 << 16, 8

func openScan(c *conductor, id physical.StageID, spec *physical.Scan) (wiring, error) {
	pieces, err := c.cutTable(id, spec)
	if err != nil {
		return nil, err
	}
	if spec.Cutoff.Column != 0 && !c.stages[id].keepsOrder && c.Share == nil {
		scan.BestFirst(spec, pieces)
	}
	c.stages[id].Pieces = len(pieces)
	return counted(id, func(p *player, env *flow.Env) readFunc {
		scanner := scan.New(env, spec, env.Stage.Output, p.keyFilters(env, spec))
		if spec.Cutoff.Column != 0 {
			scanner.UseCutoff(p.cutoffs[spec.Cutoff.Column])
		}
		return func(piece int, push pushFunc) error { return scanner.Read(pieces[piece], push) }
	}), nil
}

// keyFilters returns those of a scan's key filters that this player can apply.
func (p *player) keyFilters(env *flow.Env, spec *physical.Scan) []scan.KeyFilter {
	var filters []scan.KeyFilter
	for _, f := range spec.KeyFilters {
		filter := scan.KeyFilter{Column: f.Column}
		if table := p.stages[p.Score.Stages[f.Stage].Inputs[f.Match+1].From].table; table != nil {
			filter.Keys = func() (*scan.KeySet, error) { return table.KeySet(env, f.Key) }
		} else if match := p.piecewise[matchID{f.Stage, f.Match}]; match != nil {
			filter.Keys = func() (*scan.KeySet, error) { return match.KeySet(f.Key), nil }
		} else {
			continue
		}
		filters = append(filters, filter)
	}
	return filters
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

// cuts are the values at which a range map cuts.
type cuts struct {
	values []column.Value
	of     column.Type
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
