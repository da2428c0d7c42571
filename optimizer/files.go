package optimizer

import (
	"math"
	"path"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// importOp reads files, or what the client sends.
type importOp struct {
	*plan.Import
	// files is the import's without the pieces that no wanted row is in.
	files *connector.FileSet
}

// chooseImport returns the rows that meet the conditions.
func (p *planner) chooseImport(n *plan.Import, conditions []*plan.Expr) *relation {
	if n.Foreign != nil {
		return p.chooseForeign(n, conditions)
	}
	op := &importOp{Import: n}
	r := &relation{op: op, columns: plan.SetOf(n.Columns...), name: n.Name, rows: guessRows}
	if n.Files != nil {
		files := *n.Files
		files.Pieces = slices.DeleteFunc(slices.Clone(files.Pieces), func(piece connector.Piece) bool {
			return piece.Bounds != nil && slices.ContainsFunc(conditions, func(e *plan.Expr) bool { return op.rulesOut(e, piece.Bounds) })
		})
		op.files, r.rows = &files, max(float64(files.Rows()), 1)
		for i, position := range n.Positions {
			if position < len(files.Fields) {
				p.statsOf(n.Columns[i]).distinct = distinctIn(&files, position)
			}
		}
	}
	r.cost = r.rows * float64(len(n.Columns)) * costParsedValue
	return p.filtered(r, conditions)
}

// distinctIn estimates the different values of a field. It returns 0 if there is no telling.
func distinctIn(files *connector.FileSet, position int) float64 {
	field := &files.Fields[position]
	if field.Distinct > 0 || !field.Type.IsOrdinal() || len(files.Pieces) == 0 {
		return float64(field.Distinct)
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, piece := range files.Pieces {
		if piece.Bounds == nil || !piece.Bounds[position].Known {
			return 0
		}
		b := piece.Bounds[position]
		low, high = min(low, float64(b.Low.Word)), max(high, float64(b.High.Word))
	}
	return max(high-low+1, 1)
}

// rulesOut reports whether a condition is true of no row within the bounds.
func (op *importOp) rulesOut(e *plan.Expr, bounds []connector.Bounds) bool {
	mayBeTrue := func(part *plan.Expr) bool { return !op.rulesOut(part, bounds) }
	switch e.Op {
	case plan.Or:
		return !slices.ContainsFunc(e.Args, mayBeTrue)
	case plan.And:
		return slices.ContainsFunc(e.Args, func(part *plan.Expr) bool { return !mayBeTrue(part) })
	case plan.In:
		return !slices.ContainsFunc(e.Args[1:], func(item *plan.Expr) bool { return op.orders(e.Args[0], item, bounds)&function.Equal != 0 })
	}
	ref, constant, comparison := againstConstant(e)
	return comparison != 0 && op.orders(ref, constant, bounds)&comparison == 0
}

// orders returns the ways in which a column's values may compare with a constant.
func (op *importOp) orders(ref, constant *plan.Expr, bounds []connector.Bounds) function.Comparison {
	const anyOrder = function.Less | function.Equal | function.Greater
	i := slices.Index(op.Columns, ref.Column)
	if ref.Op != plan.Ref || i < 0 || op.Positions[i] >= len(bounds) || !bounds[op.Positions[i]].Known {
		return anyOrder
	}
	b := bounds[op.Positions[i]]
	var below, above, within bool
	if floor, exact, ok := column.OrdinalBounds(ref.Type, constant.Type, constant.Value); ok {
		below, above = b.Low.Word < floor || b.Low.Word == floor && !exact, b.High.Word > floor
		within = exact && b.Low.Word <= floor && floor <= b.High.Word
	} else if s := constant.Value.Bytes; ref.Type == column.Text.Type() && constant.Type == ref.Type {
		below, above, within = b.Low.Bytes < s, b.High.Bytes > s, b.Low.Bytes <= s && s <= b.High.Bytes
	} else {
		return anyOrder
	}
	var orders function.Comparison
	for order, possible := range [...]bool{function.Less: below, function.Equal: within, function.Greater: above} {
		if possible {
			orders |= function.Comparison(order)
		}
	}
	return orders
}

func (op *importOp) build(p *planner, r *relation, want request) *stage {
	spec := &physical.Import{Columns: op.Columns, Files: op.files, Positions: op.Positions}
	if op.files == nil {
		s := p.source(spec, r.rows, p.nodes)
		s.decide("Readers", 9, "the file is parsed in blocks, on every node")
		return s
	}
	pieces := len(op.files.Pieces)
	s := p.source(spec, r.rows, max(min(pieces, p.nodes), p.playersFor(r.rows), want.players))
	s.Name = path.Base(op.Name)
	if op.files.Format == connector.Parquet {
		s.decide("Readers", 9, "%s, %d of %d row groups can hold wanted rows", op.Name, pieces, len(op.Files.Pieces))
	} else {
		s.decide("Readers", 9, "%s is cut between records, into pieces: %d", op.Name, pieces)
	}
	return s
}
