package bind

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

// System has the functions that read the catalog or the session. They are tied
// to one statement, and asking twice gives the same ones.
type System interface {
	// Scalars and Generators return the overloads of a name.
	Scalars(name string) []*function.Scalar
	Generators(name string) []*function.Generator
	// Resolver returns the function that completes references of a type, or arrays of them.
	Resolver(column.Type) *function.Scalar
}

// systemCall returns nil if no function of the name reads the catalog.
func (b *typer) systemCall(name string, at int32, args []term) (*plan.Expr, error) {
	overloads := b.systemScalars(name)
	if len(overloads) == 0 {
		return nil, nil
	}
	f, exprs, err := chooseOverload(b, name, at, overloads, func(f *function.Scalar) []column.Type {
		return f.Args
	}, args)
	if err != nil {
		return nil, err
	}
	return plan.Apply(f, exprs...), nil
}

func (b *typer) systemScalars(name string) []*function.Scalar {
	if b.ctx.System == nil {
		return nil
	}
	return b.ctx.System.Scalars(name)
}

func (b *typer) systemGenerators(name string) []*function.Generator {
	if b.ctx.System == nil {
		return nil
	}
	return b.ctx.System.Generators(name)
}

// readsSystem reports whether an expression's value depends on the catalog or the session.
func (b *typer) readsSystem(e *plan.Expr) bool {
	return e.Contains(func(part *plan.Expr) bool {
		return part.Op == plan.Call && slices.Contains(b.systemScalars(part.Func.Name), part.Func)
	})
}

func (b *typer) isGenerator(name string) bool {
	return function.IsGenerator(name) || len(b.systemGenerators(name)) > 0
}

// chooseOverload resolves a call and converts its arguments. Text may stand for a regclass.
func chooseOverload[F any](
	b *typer, name string, at int32, overloads []F, parameters func(F) []column.Type, args []term,
) (chosen F, exprs []*plan.Expr, err error) {
	overloads = slices.DeleteFunc(slices.Clone(overloads), func(f F) bool { return len(parameters(f)) != len(args) })
	signatures := make([][]column.Type, len(overloads))
	for i, f := range overloads {
		signatures[i] = slices.Clone(parameters(f))
		for k, p := range signatures[i] {
			if p == column.RegClass.Type() && isCollatable(args[k].Type) {
				signatures[i][k] = textType
			}
		}
	}
	best, err := function.Choose(name, signatures, typesOf(args))
	if err != nil {
		return chosen, nil, b.locate(at, err)
	}
	chosen, exprs = overloads[best], make([]*plan.Expr, len(args))
	for i, p := range parameters(chosen) {
		if p == signatures[best][i] {
			exprs[i], err = b.pass(args[i], p)
		} else {
			exprs[i], err = b.coerce(args[i], p, function.Explicit)
		}
		if err != nil {
			return chosen, nil, err
		}
	}
	return chosen, exprs, nil
}

// completeReference finds the names or OIDs that a cast to regclass or the like, or its input, leaves open.
func (b *typer) completeReference(e *plan.Expr, at int32) (*plan.Expr, error) {
	if !e.Type.Element().Kind.IsReference() {
		return e, nil
	}
	if b.ctx.System == nil {
		return nil, b.unsupported(at, "type %s outside a session", e.Type)
	}
	call := plan.Apply(b.ctx.System.Resolver(e.Type), e)
	if e.Op != plan.Const {
		return call, nil
	}
	call, err := b.fold(call)
	if err != nil {
		return nil, b.locate(at, err)
	}
	return call, nil
}

// tableOID is the one column of a system table that * leaves out.
const tableOID = "tableoid"

func (b *binder) systemTable(table *Virtual, r *rangeVar) relation {
	rel := b.newColumns(table.Columns)
	fields := make([]column.Field, 0, len(table.Columns)+1)
	for _, c := range table.Columns {
		fields = append(fields, column.Field{Name: c.Name, Type: c.Type})
	}
	fields = append(fields, column.Field{Name: tableOID, Type: column.OID.Type()})
	r.hidden = []field{{tableOID, b.columns.Add(tableOID, column.OID.Type()), r}}
	rel.node = &plan.Generate{
		Func:    function.Reading(r.relation.Name, fields, table.Vectors),
		Columns: append(slices.Clone(rel.ids), r.hidden[0].id),
	}
	return rel
}
