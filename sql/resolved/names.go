package resolved

import (
	"regexp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/parse"
)

// mark starts every name and literal that holds IDs. SQL text cannot contain it, so no statement can forge one.
const mark = "\x00"

// Name returns what stands for an object or a column where a tree would have its name.
func Name[N catalog.ID | catalog.ColumnID](id N) string { return mark + strconv.Itoa(int(id)) }

// Names is Name for a place that takes a dotted name.
func Names(id catalog.ID) []*pg.Node { return []*pg.Node{pg.MakeStrNode(Name(id))} }

// ID undoes Name. It reports false for an ordinary name.
func ID(name string) (catalog.ID, bool) {
	digits, marked := strings.CutPrefix(name, mark)
	if !marked {
		return 0, false
	}
	id, err := strconv.ParseUint(digits, 10, 32)
	return catalog.ID(id), err == nil
}

// Range is a relation in FROM. It shows the query only the columns that it lists, so the query
// means the same whatever columns the relation gains.
type Range struct {
	Relation catalog.ID
	// Number is unique in the tree. It is 0 for the table of an expression that reads one row.
	Number int
	// Alias is empty if none was written.
	Alias   string
	Columns []Column
	// Closed says that the query also takes the columns by their positions or all at once, so they all have names.
	Closed bool
}

// rangeMark keeps the label of a range apart from those of columns.
const rangeMark = mark + "r"

// Label returns what a reference to the range says.
func (r Range) Label() string { return rangeMark + strconv.Itoa(r.Number) }

// Column is a column of a Range.
type Column struct {
	ID catalog.ColumnID
	// Name is set if the query knows the column by a name, such as an alias or a name in USING.
	// It stays when the column is renamed.
	Name string
}

// Label returns what a reference to the column says.
func (c Column) Label() string {
	if c.Name != "" {
		return c.Name
	}
	return Name(c.ID)
}

// Write makes a node of FROM stand for the range. The node's alias has the number and the columns,
// each followed by its name, and ends with a star unless the range is closed.
func (r Range) Write(v *pg.RangeVar) {
	v.Catalogname, v.Schemaname, v.Relname = "", "", Name(r.Relation)
	v.Alias = &pg.Alias{Aliasname: r.Label() + " " + r.Alias}
	for _, c := range r.Columns {
		v.Alias.Colnames = append(v.Alias.Colnames, pg.MakeStrNode(Name(c.ID)+" "+c.Name))
	}
	if !r.Closed {
		v.Alias.Colnames = append(v.Alias.Colnames, pg.MakeAStarNode())
	}
}

// RangeOf undoes Write. It reports false for a WITH query or a relation of the system, which go by their names.
func RangeOf(v *pg.RangeVar) (r Range, ok bool) {
	if r.Relation, ok = ID(v.Relname); !ok {
		return r, false
	}
	split := func(text string) (catalog.ID, string) {
		label, name, _ := strings.Cut(text, " ")
		id, _ := ID(label)
		return id, name
	}
	number, alias := split(strings.Replace(v.Alias.GetAliasname(), rangeMark, mark, 1))
	r.Number, r.Alias, r.Closed = int(number), alias, true
	for _, node := range v.Alias.GetColnames() {
		if node.GetAStar() != nil {
			r.Closed = false
			continue
		}
		id, name := split(node.GetString_().GetSval())
		r.Columns = append(r.Columns, Column{catalog.ColumnID(id), name})
	}
	return r, true
}

// Literal returns the text of a constant whose value names objects, given its text with their IDs.
func Literal(ids string) string { return mark + ids }

// CutLiteral undoes Literal. It reports false for an ordinary constant.
func CutLiteral(text string) (ids string, found bool) { return strings.CutPrefix(text, mark) }

// arrayElement matches an element in an array's output.
var arrayElement = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|[^{},"]+`)

var (
	unescape = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
	escape   = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

// MapElements replaces each element, other than nulls, in the text of a value. A value that is no array is one element.
func MapElements(t column.Type, text string, replace func(string) string) string {
	if !t.IsArray() {
		return replace(text)
	}
	start := max(strings.IndexByte(text, '{'), 0) // bounds may come first
	return text[:start] + arrayElement.ReplaceAllStringFunc(text[start:], func(element string) string {
		switch {
		case element == "NULL":
			return element
		case element[0] == '"':
			element = unescape.Replace(element[1 : len(element)-1])
		}
		return `"` + escape.Replace(replace(element)) + `"`
	})
}

// LabelIDs returns the text of a value of an enum, or of an array of one, with IDs in place of labels.
func LabelIDs(t column.Type, v column.Value) string {
	e := t.Enumeration()
	return MapElements(t, format.ValueText(t, v), func(name string) string {
		return strconv.Itoa(int(e.Labels[e.Position(name)].ID))
	})
}

// LabelNames undoes LabelIDs, with the names that the labels have now.
func LabelNames(t column.Type, ids string) string {
	return MapElements(t, ids, func(id string) string {
		for _, label := range t.Enumeration().Labels {
			if strconv.Itoa(int(label.ID)) == id {
				return label.Name
			}
		}
		return id
	})
}

// Relation returns a constant of type regclass.
func Relation(id catalog.ID) *pg.Node {
	return parse.Cast(pg.MakeAConstStrNode(Name(id), 0), parse.NameNodes("regclass"), false)
}

// NextValue returns the default of a serial or identity column: nextval of a sequence.
func NextValue(sequence catalog.ID) (*catalog.Expr, error) {
	tree, err := Encode(pg.MakeFuncCallNode([]*pg.Node{pg.MakeStrNode("nextval")}, []*pg.Node{Relation(sequence)}, 0))
	return &catalog.Expr{Tree: tree, Refs: []catalog.Ref{{Object: sequence}}}, err
}

// ColumnsRead returns the positions of a table's columns that an expression over one of its rows reads.
func ColumnsRead(table *catalog.Table, e *catalog.Expr) (positions []int) {
	if e != nil && e.Tree == "" {
		return columnsNamed(table, e)
	}
	for _, ref := range e.References() {
		if ref.Object == table.ID && ref.Column != 0 {
			positions = append(positions, table.Position(ref.Column))
		}
	}
	return positions
}

func columnsNamed(table *catalog.Table, e *catalog.Expr) (positions []int) {
	tree, err := Tree(e, false)
	if err != nil {
		return nil // using the expression reports it
	}
	for _, ref := range parse.PartsOf[*pg.ColumnRef](tree) {
		if position := catalog.ColumnPosition(table.Columns, parse.LastName(ref.Fields)); position >= 0 {
			positions = append(positions, position)
		}
	}
	return positions
}
