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
)

// kindNames has the names in pg_type. The grammar turns SQL's other spellings into these.
var kindNames = map[string]column.Kind{
	"bool": column.Bool, "int2": column.Int2, "int4": column.Int4, "int8": column.Int8,
	"float4": column.Float4, "float8": column.Float8, "numeric": column.Numeric,
	"text": column.Text, "varchar": column.Varchar, "bpchar": column.Char,
	"date": column.Date, "timestamp": column.Timestamp, "interval": column.Interval,
	"json": column.JSON, "jsonb": column.JSONB, "jsonpath": column.JSONPath,

	"bytea": column.Bytea, "uuid": column.UUID,
	"timestamptz": column.TimestampTZ, "time": column.Time, "timetz": column.TimeTZ,

	"oid": column.OID, "xid": column.XID, "name": column.Name, "char": column.Letter,
	"regclass": column.RegClass, "regtype": column.RegType, "regproc": column.RegProc, "regprocedure": column.RegProcedure,
	"regnamespace": column.RegNamespace, "regrole": column.RegRole,
	"int2vector": column.Int2Vector, "oidvector": column.OIDVector, "aclitem": column.ACLItem, "pg_node_tree": column.NodeTree,
}

// missingTypes are PostgreSQL's other types.
var missingTypes = strings.Fields(`bigserial bit box cid cidr circle datemultirange daterange inet int4multirange int4range
	int8multirange int8range line lseg macaddr macaddr8 money nummultirange numrange path pg_lsn point
	polygon record regcollation regconfig regdictionary regoper regoperator serial serial2 serial4
	serial8 smallserial tid tsmultirange tsquery tsrange tstzmultirange tstzrange tsvector unknown
	varbit void xid8 xml`)

// PostgreSQL's limits on modifiers.
const (
	maxStringLength  = 10 << 20
	maxNumericDigits = 1000
	maxSecondDigits  = 6
)

// TypeName resolves a type. Fields is the mask of an interval's fields, such as
// DAY TO HOUR, which a column.Type does not record.
func (rs *Resolver) TypeName(n *pg.TypeName) (t column.Type, fields intervalFields, err error) {
	if err := cmp.Or(sqlerr.UnsupportedIf(n.Setof, "SETOF"), sqlerr.UnsupportedIf(n.PctType, "%TYPE")); err != nil {
		return t, 0, err
	}
	name, err := rs.builtinName(n.Names, n.Location)
	if err != nil {
		return t, 0, err
	}
	kind, ok := kindNames[name]
	switch {
	case slices.Contains(missingTypes, name):
		return t, 0, rs.unsupported(n.Location, "type %s", name)
	case !ok:
		t, err = rs.enumTypeName(n)
		return t, AllFields, err
	}
	modifiers, err := typeModifiers(n.Typmods)
	if fields = AllFields; err == nil && kind == column.Interval && len(modifiers) > 0 {
		fields, modifiers = intervalFields(modifiers[0]), modifiers[1:]
	}
	if t = (column.Type{Kind: kind, Array: len(n.ArrayBounds) > 0}); err == nil && len(modifiers) > 0 {
		t, err = modify(t, name, modifiers)
	}
	if err != nil {
		return t, 0, rs.locate(n.Location, err)
	}
	return t, fields, nil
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

// modify applies one or more modifiers to a type.
func modify(t column.Type, name string, modifiers []int32) (column.Type, error) {
	first := modifiers[0]
	switch t.Kind {
	case column.Numeric:
		return modifyNumeric(t, modifiers)
	case column.Varchar, column.Char:
		name = strings.TrimPrefix(name, "bp")
		if t.Length = first; first < 1 {
			return t, sqlerr.InvalidValue("length for type %s must be at least 1", name)
		} else if first > maxStringLength {
			return t, sqlerr.InvalidValue("length for type %s cannot exceed %d", name, maxStringLength)
		}
	case column.Timestamp, column.TimestampTZ, column.Time, column.TimeTZ, column.Interval:
		if t.Length = min(first, maxSecondDigits) + 1; first < 0 {
			return t, sqlerr.InvalidValue("%s(%d) precision must not be negative", strings.ToUpper(name), first)
		}
	default:
		return t, sqlerr.New(sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, name)
	}
	if len(modifiers) > 1 {
		return t, sqlerr.InvalidValue("invalid type modifier")
	}
	return t, nil
}

func modifyNumeric(t column.Type, modifiers []int32) (column.Type, error) {
	precision, scale := modifiers[0], int32(0)
	if len(modifiers) > 1 {
		scale = modifiers[1]
	}
	switch {
	case len(modifiers) > 2:
		return t, sqlerr.InvalidValue("invalid NUMERIC type modifier")
	case precision < 1 || precision > maxNumericDigits:
		return t, sqlerr.InvalidValue("NUMERIC precision %d must be between 1 and %d", precision, maxNumericDigits)
	case scale < -maxNumericDigits || scale > maxNumericDigits:
		return t, sqlerr.InvalidValue("NUMERIC scale %d must be between %d and %d", scale, -maxNumericDigits, maxNumericDigits)
	}
	t.Length, t.Scale = precision, int16(scale)
	return t, nil
}

func (s *scope) typeCast(n *pg.TypeCast) (*plan.Expr, error) {
	to, fields, err := s.TypeName(n.TypeName)
	if err != nil {
		return nil, err
	}
	var t term
	if array := n.Arg.GetAArrayExpr(); array != nil && to.Array {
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
	if fields != AllFields {
		return s.castToFields(t, to, fields)
	}
	return s.coerce(t, to, function.Explicit)
}

// FindEnum looks an enum up in its schema, or else along the search path.
func (rs *Resolver) FindEnum(names []*pg.Node) (column.Type, catalog.Name, error) {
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
	return untyped, catalog.Name{}, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, strings.Join(parse.Identifiers(names), "."))
}

// enumTypeName resolves a type that is not built in.
func (rs *Resolver) enumTypeName(n *pg.TypeName) (column.Type, error) {
	t, name, err := rs.FindEnum(n.Names)
	if err == nil && len(n.Typmods) > 0 {
		err = sqlerr.New(sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, name.Name)
	}
	if err != nil {
		return t, rs.locate(n.Location, err)
	}
	t.Array = len(n.ArrayBounds) > 0
	return t, nil
}
