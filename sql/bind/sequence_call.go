package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/resolved"
)

// Sequences is a session's use of sequences. Players call it at the same time.
type Sequences interface {
	SequenceByID(catalog.ID) *catalog.Sequence
	TableByID(catalog.ID) *catalog.Table
	// Owned returns the sequence that a column owns, or nil.
	Owned(table catalog.ID, position int) *catalog.Sequence
	Position(*catalog.Sequence) catalog.Position
	// Next fills values with the sequence's next ones.
	Next(q *catalog.Sequence, values []int64) error
	// NextIdentity is Next for an identity column, which needs no privilege on its sequence.
	NextIdentity(q *catalog.Sequence, values []int64) error
	Set(*catalog.Sequence, catalog.Position) error
	// Current returns the value that the session last took from a sequence or, if that is nil, from any.
	Current(*catalog.Sequence) (int64, error)
}

// sequenceParameters has the parameters of each sequence function. The last of setval's is optional.
var sequenceParameters = map[string][]column.Type{
	"lastval": {}, "nextval": {textType}, "currval": {textType}, "setval": {textType, bigintType, boolType},
}

// sequenceCall returns nil if the call is not of a sequence function.
func (s *scope) sequenceCall(name string, n *pg.FuncCall) (*plan.Expr, error) {
	parameters, ok := sequenceParameters[name]
	if !ok || len(n.Args) != len(parameters) && (name != "setval" || len(n.Args) != 2) {
		return nil, nil
	}
	nodes := slices.Clone(n.Args)
	if len(nodes) > 0 {
		cast := nodes[0].GetTypeCast()
		if cast != nil && slices.Contains(parse.Identifiers(cast.TypeName.Names), "regclass") {
			nodes[0] = cast.Arg
		}
	}
	args, err := s.exprs(nodes)
	if err == nil && len(args) > 0 {
		args[0], err = s.relationName(args[0])
	}
	if err != nil {
		return nil, err
	}
	f := &function.Scalar{Name: name, Args: parameters[:len(args)], Result: bigintType, Volatile: true, InOrder: true}
	for i, arg := range args {
		if !CanCoerce(arg.Type, f.Args[i], function.Implicit) {
			return nil, nil
		}
	}
	exprs, err := s.passAll(args, f.Args)
	if err != nil {
		return nil, err
	}
	var fixed *catalog.Sequence
	if len(nodes) > 0 && nodes[0].GetAConst().GetSval() != nil {
		if fixed, err = s.sequenceLiteral(n.Args[0], nodes[0].GetAConst().GetSval().Sval); err != nil {
			return nil, s.locate(args[0].at, err)
		}
		f.State, exprs[0] = fmt.Sprint("sequence ", fixed.ID), textConstant(fixed.Name.Name)
	}
	if s.actor.identity {
		name = "identity"
	}
	f.Kernel = func(args []*column.Vector, out *column.Vector) error { return s.useSequences(name, fixed, args, out) }
	return plan.Apply(f, exprs...), nil
}

// sequenceLiteral finds the sequence that a call's argument names as a constant.
func (rs *Resolver) sequenceLiteral(argument *pg.Node, text string) (q *catalog.Sequence, err error) {
	if id, isID := resolved.ID(text); isID && rs.byID {
		q = rs.ctx.Objects.SequenceByID(id)
	}
	if q == nil {
		if q, err = rs.sequenceNamed(text); err != nil {
			return nil, err
		}
	}
	rs.depend(q.ID)
	rs.resolution.edit(argument, func() { argument.Node = resolved.Relation(q.ID).Node })
	return q, nil
}

// useSequences computes a sequence function, a block of values at a time while its name stays the same.
func (b *binder) useSequences(
	function string, fixed *catalog.Sequence, args []*column.Vector, out *column.Vector,
) (err error) {
	for from, to := 0, 0; from < out.Len() && err == nil; from = to {
		q := fixed
		to = out.Len()
		if len(args) > 0 {
			if fixed == nil {
				if q, err = b.sequenceNamed(args[0].Text(from)); err != nil {
					return err
				}
			}
			if !args[0].Const || function == "setval" {
				to = from + 1
			}
		}
		switch values := out.Words[from:to]; function {
		case "nextval":
			err = b.ctx.Sequences.Next(q, values)
		case "identity":
			err = b.ctx.Sequences.NextIdentity(q, values)
		case "setval":
			values[0] = args[1].Words[from]
			err = b.setSequence(q, catalog.Position{
				Last: values[0], Called: len(args) == 2 || args[2].Words[from] != 0,
			})
		default:
			values[0], err = b.ctx.Sequences.Current(q)
			for i := range values {
				values[i] = values[0]
			}
		}
	}
	return err
}

func (b *binder) setSequence(q *catalog.Sequence, at catalog.Position) error {
	if at.Last < q.Min || at.Last > q.Max {
		return sqlerr.New(sqlerr.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`,
			at.Last, q.Name.Name, q.Min, q.Max)
	}
	return b.ctx.Sequences.Set(q, at)
}

// relationNamed finds a relation by a name that is held in a value.
func (rs *Resolver) relationNamed(text string) (found Relation, name string, err error) {
	parts, err := NameParts(text)
	if err != nil {
		return found, "", err
	}
	v, err := parse.RangeVarOf(parts)
	if err == nil {
		// Players call this at the same time, so it must note nothing in rs.
		own := Resolver{Guard: Guard{ctx: rs.ctx, actor: rs.actor}}
		found, err = own.CommandTarget(v)
	}
	return found, v.GetRelname(), err
}

func (rs *Resolver) sequenceNamed(text string) (*catalog.Sequence, error) {
	found, name, err := rs.relationNamed(text)
	if err == nil && found.Sequence == nil {
		err = sqlerr.New(sqlerr.WrongObjectType, `cannot open relation "%s"`, name).
			WithDetail("This operation is not supported for %s.", catalog.Plural(found.Object().Kind))
	}
	return found.Sequence, err
}

// SequenceColumns are those that a query finds in a sequence.
var SequenceColumns = catalog.Numbered([]catalog.Column{
	{Name: "last_value", Type: bigintType}, {Name: "log_cnt", Type: bigintType}, {Name: "is_called", Type: boolType},
})

// sequenceRow is what a query reads from a sequence.
func (b *binder) sequenceRow(q *catalog.Sequence) *Virtual {
	return &Virtual{
		Columns: SequenceColumns,
		Rows: func() [][]column.Value {
			at := b.ctx.Sequences.Position(q)
			return [][]column.Value{{column.WordValue(at.Last), column.WordValue(0), column.BoolValue(at.Called)}}
		},
	}
}

// relationName converts an oid or regclass to the name that finds its relation, and leaves anything else.
func (b *typer) relationName(t term) (_ term, err error) {
	if t.Type.Kind == column.OID || t.Type.Kind == column.RegClass {
		if t.Expr, err = b.coerce(t, column.RegClass.Type(), function.Explicit); err == nil {
			t.Expr, err = b.coerce(t, textType, function.Explicit)
		}
	}
	return t, err
}
