package mysql

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/mysql/kernel"
)

// traits is what a MySQL column is beyond its PostgreSQL type. It is stored as JSON in catalog.Column.MySQL.
type traits struct {
	Collation string `json:"collation,omitzero"`
	// Members are those of an ENUM, or if IsSet, of a SET.
	Members  []string `json:"members,omitzero"`
	IsSet    bool     `json:"set,omitzero"`
	Unsigned bool     `json:"unsigned,omitzero"`
	// Zerofill is the width to which zeros pad the number's text.
	Zerofill int `json:"zerofill,omitzero"`
	Bits     int `json:"bits,omitzero"`
	// Rounded is set on FLOAT(M,D) and DOUBLE(M,D), which keep Scale digits.
	Rounded bool `json:"rounded,omitzero"`
	// Scale is set where the type does not give it, as in a view.
	Scale  *int `json:"scale,omitzero"`
	IsYear bool `json:"year,omitzero"`
	// Trimmed is set on CHAR, which drops trailing spaces, and Padded is the length of a BINARY.
	Trimmed bool `json:"trimmed,omitzero"`
	Padded  int  `json:"padded,omitzero"`
	// Integer is set on a numeric that holds one.
	Integer       bool `json:"integer,omitzero"`
	AutoIncrement bool `json:"auto_increment,omitzero"`
	// OnUpdate is ON UPDATE CURRENT_TIMESTAMP.
	OnUpdate bool `json:"on_update,omitzero"`
	// TableCollation is set on a table's first column, and is what new columns take.
	TableCollation string `json:"table_collation,omitzero"`
	// Respelled is set on a column of a foreign key that was loaded with a value spelled otherwise than its parent's.
	Respelled bool `json:"respelled,omitzero"`
}

// label returns the statement that stores a column's traits, if it has any.
func (tr traits) label(relation catalog.Name, column string) string {
	if tr.Collation == defaultCollation {
		tr.Collation = ""
	}
	text := string(must(json.Marshal(tr)))
	if text == "{}" {
		return ""
	}
	return "SECURITY LABEL FOR mysql ON COLUMN " + quoteRelation(relation) + "." + quoteName(column) + " IS " +
		quote(text) + ";"
}

// storedColumn is a column of a table or view. Its value has no SQL.
type storedColumn struct {
	catalog.Column
	value
	// zone is the session's, in which a TIMESTAMP is written.
	zone *datetime.Zone
}

var classOfKind = map[column.Kind]class{
	column.Bool: booleanClass, column.Int2: integerClass, column.Int4: integerClass, column.Int8: integerClass,
	column.Numeric: decimalClass, column.Float4: doubleClass, column.Float8: doubleClass,
	column.Text: textClass, column.Varchar: textClass, column.Char: textClass, column.Name: textClass,
	column.UUID: textClass, column.Enum: textClass,
	column.Bytea: binaryClass, column.Date: dateClass, column.Timestamp: datetimeClass,
	column.TimestampTZ: datetimeClass,
	column.Time:        timeClass, column.Interval: timeClass, column.JSON: jsonClass, column.JSONB: jsonClass,
}

// describe also serves columns that were defined in PostgreSQL's SQL, whose strings take MySQL's default collation.
func (t *translation) describe(c catalog.Column) storedColumn {
	typ := c.Type
	v := value{
		class: cmp.Or(classOfKind[typ.Kind], foreignClass), single: typ.Kind == column.Float4, firmness: ofColumn,
	}
	if c.MySQL != "" && json.Unmarshal([]byte(c.MySQL), &v.traits) != nil {
		failWith(sqlerr.InvalidObjectDefinition, "the MySQL label of column %q is not valid", c.Name)
	}
	switch {
	case typ.IsArray():
		v.class = foreignClass
	case v.class == textClass:
		v.Collation = cmp.Or(v.Collation, defaultCollation)
		if typ.Kind == column.Enum {
			v.Members = typ.Enumeration().Names()
		}
	case v.class == decimalClass && v.Integer:
		v.class, v.wide = integerClass, true
	case v.class == decimalClass && typ.Length == 0:
		v.scale = orDefault(v.Scale, anyScale)
	case v.class == decimalClass:
		v.scale = max(int(typ.Scale), 0)
	case v.class == datetimeClass || v.class == timeClass:
		v.scale = orDefault(v.Scale, microsecondDigits)
		if typ.Length > 0 {
			v.scale = int(typ.Length) - 1
		}
	}
	described := storedColumn{Column: c, value: v}
	if typ.Kind == column.TimestampTZ {
		described.zone = must(kernel.FindZone(t.host.Setting("TimeZone")))
	}
	return described
}

// read returns the column's value in the form that its class has.
func (c storedColumn) read(qualifier string) value {
	sql := qualifier + quoteName(c.Name)
	if c.Type.IsArray() {
		return c.with(sql)
	}
	switch c.Type.Kind {
	case column.Char, column.Name, column.UUID, column.Enum, column.Time, column.JSON:
		sql = cast(sql, c.typeName())
	case column.TimestampTZ:
		v := c.value
		v.instant = sql
		return v.carriedBy(sql)
	}
	return c.with(sql)
}

// relation is a table or a view.
type relation struct {
	name    catalog.Name
	columns []storedColumn
	// At most one of these is set.
	table *catalog.Table
	view  *catalog.View
}

func (t *translation) nameOf(n sqlparser.TableName) catalog.Name {
	return catalog.Name{Schema: cmp.Or(n.Qualifier.String(), t.database), Name: n.Name.String()}
}

func (t *translation) relation(n sqlparser.TableName) relation { return must(t.find(t.nameOf(n))) }

func (t *translation) find(name catalog.Name) (relation, error) {
	found, name, err := t.host.Find(name)
	var columns []catalog.Column
	switch {
	case err != nil:
		return relation{}, err
	case found.Table != nil:
		columns = found.Table.Columns
	case found.View != nil:
		columns = found.View.Columns
	case found.Virtual != nil:
		columns = found.Virtual.Columns
	default:
		return relation{}, sqlerr.New(sqlerr.WrongObjectType, "%q is not a table or view", name.Name)
	}
	return relation{name, each(columns, t.describe), found.Table, found.View}, nil
}

func (r relation) fields(qualifier string) []field {
	return each(r.columns, func(c storedColumn) field { return field{c.Name, c.read(qualifier)} })
}

func (r relation) position(name string) int {
	position := slices.IndexFunc(r.columns, func(c storedColumn) bool { return strings.EqualFold(c.Name, name) })
	if position < 0 {
		failWith(sqlerr.UndefinedColumn, "column %q of relation %q does not exist", name, r.name.Name)
	}
	return position
}

func (r relation) column(name sqlparser.IdentifierCI) storedColumn {
	return r.columns[r.position(name.String())]
}

func (r relation) columnList(names []string) string {
	return "(" + commaList(names, func(name string) string { return quoteName(r.columns[r.position(name)].Name) }) + ")"
}

func (r relation) id() catalog.ID {
	switch {
	case r.table != nil:
		return r.table.ID
	case r.view != nil:
		return r.view.ID
	}
	return 0
}

// rowScope is where expressions read one row of r.
func (t *translation) rowScope(r relation, written, qualifier string) *scope {
	fields := r.fields(qualifier)
	return t.rootScope().seeing(names{[]source{{r.name.Schema, written, fields}}, fields})
}

// defaultOf returns the SQL of a column's default, or NULL.
func (t *translation) defaultOf(c catalog.Column) string {
	if c.Default == nil {
		return "NULL"
	}
	return t.host.Deparser().Expression(c.Default, nil, c.Type)
}

// mentions reports whether a stored expression, which may be nil, has a call of a built-in function.
func mentions(e *catalog.Expr, function string) bool {
	return e != nil && (strings.Contains(e.Tree, `"`+function+`"`) || strings.Contains(e.Source, function))
}
