package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/resolved"
	_ "github.com/tutti-sql/tutti/types" // registers the families that are not in column
)

// missingTypes are PostgreSQL's other types, unless a registered family has the name.
var missingTypes = strings.Fields(
	`bigserial bit box cid cidr circle datemultirange daterange inet int4multirange int4range
	int8multirange int8range line lseg macaddr8 money nummultirange numrange path pg_lsn point
	polygon record regcollation regconfig regdictionary regoper regoperator serial serial2 serial4
	serial8 smallserial tid tsmultirange tsquery tsrange tstzmultirange tstzrange tsvector unknown
	varbit void xid8 xml`)

// TypeName resolves a type.
func (rs *Resolver) TypeName(n *pg.TypeName) (column.Type, error) {
	if err := cmp.Or(sqlerr.UnsupportedIf(n.Setof, "SETOF"), sqlerr.UnsupportedIf(n.PctType, "%TYPE")); err != nil {
		return untyped, err
	}
	t, err := rs.namedType(n)
	if err != nil {
		return untyped, err
	}
	modifiers, err := typeModifiers(n.Typmods)
	if err == nil {
		t, err = t.Modified(modifiers)
	}
	if err != nil {
		return untyped, rs.locate(n.Location, err)
	}
	if len(n.ArrayBounds) > 0 {
		t = column.ArrayOf(t)
	}
	return t, nil
}

// namedType finds a built-in type, or else a user's.
func (rs *Resolver) namedType(n *pg.TypeName) (column.Type, error) {
	name, err := rs.builtinName(n.Names, n.Location)
	if err != nil {
		return untyped, err
	}
	if kind, ok := column.KindNamed(name); ok {
		return kind.Type(), nil
	}
	if element, ok := strings.CutPrefix(name, "_"); ok { // as pg_type names arrays
		if kind, ok := column.KindNamed(element); ok && len(n.ArrayBounds) == 0 {
			return column.ArrayOf(kind.Type()), nil
		}
	}
	if slices.Contains(missingTypes, name) {
		return untyped, rs.unsupported(n.Location, "type %s", name)
	}
	t, _, err := rs.FindEnum(n.Names)
	if err != nil {
		return untyped, rs.locate(n.Location, err)
	}
	id := catalog.ID(t.OID())
	rs.depend(id)
	rs.resolution.edit(n, func() { n.Names = resolved.Names(id) })
	return t, nil
}

func typeModifiers(nodes []*pg.Node) ([]int32, error) {
	modifiers := make([]int32, len(nodes))
	for i, node := range nodes {
		if node.GetAConst() == nil {
			return nil, sqlerr.New(sqlerr.SyntaxError, "type modifiers must be simple constants or identifiers")
		}
		v, err := format.ParseValue(integerType, parse.ConstantText(node.GetAConst()))
		if err != nil {
			return nil, err
		}
		modifiers[i] = int32(v.Word)
	}
	return modifiers, nil
}

func (s *scope) typeCast(n *pg.TypeCast) (*plan.Expr, error) {
	to, err := s.TypeName(n.TypeName)
	if err != nil {
		return nil, err
	}
	var t term
	if array := n.Arg.GetAArrayExpr(); array != nil && to.IsArray() {
		t.Expr, err = s.arrayValue(array, to.Element().Bare())
	} else {
		t, err = s.expr(n.Arg)
	}
	if err != nil {
		return nil, err
	}
	if t.Type != untyped && n.Location >= 0 {
		t.at = n.Location
	}
	if isCollatable(to) {
		to.Collation = t.Type.Collation
	}
	return s.coerce(t, to, function.Explicit)
}

// FindEnum looks an enum up in its schema, or else along the search path.
func (rs *Resolver) FindEnum(names []*pg.Node) (column.Type, catalog.Name, error) {
	if id, isID := resolved.ID(parse.LastName(names)); isID && rs.byID && rs.ctx.Objects.TypeByID(id) != nil {
		t := rs.ctx.Objects.TypeByID(id)
		return t.Type, t.Name, nil
	}
	v, err := parse.DottedName(names)
	if err == nil {
		err = rs.CheckDatabase(v)
	}
	if err == nil && v.Schemaname != "" {
		err = rs.NeedUsage(v.Schemaname)
	}
	if err != nil {
		return untyped, catalog.Name{}, err
	}
	for _, schema := range rs.schemasFor(v) {
		name := catalog.Name{Schema: schema, Name: v.Relname}
		if t, ok := rs.ctx.Enum(name); ok {
			return t, name, nil
		}
	}
	return untyped, catalog.Name{}, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`,
		strings.Join(parse.Identifiers(names), "."))
}
