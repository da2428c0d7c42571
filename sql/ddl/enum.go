package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// enumDefiner runs the statements on enum types.
type enumDefiner struct{ *definer }

func (d *definer) enums() enumDefiner { return enumDefiner{d} }

// maxLabelBytes is PostgreSQL's limit on a label.
const maxLabelBytes = 63

// AlterEnum is ALTER TYPE ... ADD VALUE or RENAME VALUE.
type AlterEnum struct {
	Schema   string
	Old, New column.Type
	// renamed is the old label of RENAME VALUE.
	renamed *string
}

func checkLabel(label string) error {
	if len(label) > maxLabelBytes {
		return sqlerr.New(sqlerr.InvalidName, `invalid enum label "%s"`, label).WithDetail("Labels must be %d bytes or less.", maxLabelBytes)
	}
	return nil
}

func (d enumDefiner) createEnum(n *pg.CreateEnumStmt) error {
	v, err := parse.DottedName(n.TypeName)
	if err != nil {
		return err
	}
	labels, seen := parse.Identifiers(n.Vals), map[string]bool{}
	for _, label := range labels {
		if err := checkLabel(label); err != nil {
			return err
		}
		if seen[label] {
			return sqlerr.New(sqlerr.UniqueViolation, `enum label "%s" used more than once`, label)
		}
		seen[label] = true
	}
	name, err := d.NewName(v)
	if err != nil {
		return err
	}
	if err := d.host.PrepareSchema(name); err != nil {
		return err
	}
	if _, exists := d.txn.Catalog.Enum(name); exists || d.txn.Catalog.Table(name) != nil || d.txn.Catalog.View(name) != nil {
		return sqlerr.New(sqlerr.DuplicateObject, `type "%s" already exists`, name.Name)
	}
	e := column.Enumeration{Name: name.Name, OID: uint32(d.txn.Catalog.NewID()), ArrayOID: uint32(d.txn.Catalog.NewID()), Labels: column.NewLabels(labels...)}
	return d.txn.Catalog.Put(&catalog.Type{ID: catalog.ID(e.OID), Name: name, About: catalog.About{Owner: d.ctx.Rights.Role}, Type: e.Type()})
}

func (d enumDefiner) alterEnum(n *pg.AlterEnumStmt) error {
	t, name, err := d.FindEnum(n.TypeName)
	if err != nil {
		return err
	}
	if err := cmp.Or(d.NeedToOwn(d.TypeObject(name)), checkLabel(n.NewVal)); err != nil {
		return err
	}
	e := t.Enumeration()
	alter := &AlterEnum{Schema: name.Schema, Old: t}
	if e.Position(n.NewVal) >= 0 {
		return d.excuse(n.SkipIfNewValExists, sqlerr.New(sqlerr.DuplicateObject, `enum label "%s" already exists`, n.NewVal))
	}
	// The parse tree does not tell an empty label from none, but the text does.
	words := func(choices ...string) bool {
		return slices.ContainsFunc(d.source.Tokens(), func(t parse.Token) bool { return slices.Contains(choices, strings.ToLower(t.Text)) })
	}
	other := n.OldVal + n.NewValNeighbor
	at := e.Position(other)
	switch renames := words("rename"); {
	case !renames && !words("before", "after"):
		e.AddLabel(len(e.Labels), n.NewVal)
	case at < 0:
		return sqlerr.InvalidValue(`"%s" is not an existing enum label`, other)
	case renames:
		e.RenameLabel(at, n.NewVal)
		alter.renamed = &other
	case n.NewValIsAfter:
		e.AddLabel(at+1, n.NewVal)
	default:
		e.AddLabel(at, n.NewVal)
	}
	alter.New = e.Type()
	return d.replaceEnum(alter)
}

// replaceEnum rewrites the tables that use the enum.
func (d enumDefiner) replaceEnum(st *AlterEnum) error {
	for _, table := range d.txn.Catalog.Tables() {
		if err := d.convertEnumColumns(st, *table); err != nil {
			return err
		}
	}
	for _, old := range d.txn.Catalog.Views() {
		view := *old
		if view.Columns = st.Retype(view.Columns); view.Columns != nil {
			if err := d.txn.Catalog.Put(&view); err != nil {
				return err
			}
		}
	}
	altered := *d.txn.Catalog.TypeByID(catalog.ID(st.New.OID()))
	altered.Type = st.New
	return d.txn.Catalog.Put(&altered)
}

func (a *AlterEnum) find(oid uint32) (column.Type, bool) { return a.New, oid == a.New.OID() }

// Retype returns the columns with the new version of the enum, or nil if none has the old.
func (a *AlterEnum) Retype(columns []catalog.Column) (changed []catalog.Column) {
	for i, c := range columns {
		if c.Type.Element() == a.Old {
			if changed == nil {
				changed = slices.Clone(columns)
			}
			changed[i].Type = c.Type.Current(a.find)
		}
	}
	return changed
}

func retype(args []*column.Vector, out *column.Vector) error {
	out.ShareData(args[0].Data)
	copy(out.Words, args[0].Words)
	return nil
}

// Conversion returns the query that gives a table's rows with the new version of the enum.
func (a *AlterEnum) Conversion(table *catalog.Table) *plan.Query {
	b := bind.NewBuilder(&bind.Context{}, parse.Statement{})
	scan, ids := b.Scan(table)
	project := &plan.Project{Input: scan}
	for i, c := range a.Retype(table.Columns) {
		if old := b.Columns().Ref(ids[i]); old.Type != c.Type {
			ids[i] = b.Columns().Add(c.Name, c.Type)
			moved := plan.Apply(&function.Scalar{Name: "retype", Args: []column.Type{old.Type}, Result: c.Type, Kernel: retype}, old)
			project.Definitions = append(project.Definitions, plan.Definition{Column: ids[i], Expr: moved})
		}
	}
	return &plan.Query{Columns: b.Columns(), Root: project, Output: ids, Names: catalog.ColumnNames(table.Columns)}
}

func (d enumDefiner) dropEnums(n *pg.DropStmt) error {
	var names []catalog.Name
	for _, node := range n.Objects {
		_, name, err := d.FindEnum(node.GetTypeName().Names)
		switch {
		case err != nil && n.MissingOk && isMissing(err):
			d.inform("%v, skipping", err)
		case err != nil:
			return err
		case len(node.GetTypeName().ArrayBounds) > 0:
			return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop type %s[] because type %[1]s requires it", name.Name)
		case !slices.Contains(names, name):
			names = append(names, name)
		}
	}
	var ids []catalog.ID
	for _, name := range names {
		o := d.TypeObject(name)
		if err := d.NeedToDrop(o); err != nil {
			return err
		}
		ids = append(ids, o.ID)
	}
	return d.remove(ids, n.Behavior == pg.DropBehavior_DROP_CASCADE)
}

func (d enumDefiner) convertEnumColumns(st *AlterEnum, table catalog.Table) error {
	if table.Columns = st.Retype(table.Columns); table.Columns == nil {
		return nil
	}
	rows, err := d.txn.Catalog.Rebuild(table)
	if err == nil {
		_, err = d.host.Load(table.ID, st.Conversion(rows))
	}
	return err
}
