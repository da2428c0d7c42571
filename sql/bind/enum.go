package bind

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// maxLabelBytes is PostgreSQL's limit on a label.
const maxLabelBytes = 63

// CreateEnum is CREATE TYPE ... AS ENUM.
type CreateEnum struct {
	Name   catalog.Name
	Labels []string
}

// AlterEnum is ALTER TYPE ... ADD VALUE or RENAME VALUE.
type AlterEnum struct {
	Schema   string
	Old, New column.Type
	// Notice is set if IF NOT EXISTS leaves nothing to do.
	Notice *sqlerr.Error
	// moved is the position of the first label that comes one later in New.
	moved int
	// renamed is the old label of RENAME VALUE.
	renamed *string
}

// DropEnums is DROP TYPE.
type DropEnums struct {
	Names   []catalog.Name
	Cascade bool
	// Notices tell of those that IF EXISTS skipped.
	Notices []string
}

func (*CreateEnum) statement() {}
func (*AlterEnum) statement()  {}
func (*DropEnums) statement()  {}

// findEnum looks an enum up in its schema, or else along the search path.
func (b *binder) findEnum(names []*pg.Node) (column.Type, catalog.Name, error) {
	v, err := dottedName(names)
	if err == nil {
		err = b.checkDatabase(v)
	}
	if err == nil && v.Schemaname != "" {
		err = b.needUsage(v.Schemaname)
	}
	if err != nil {
		return untyped, catalog.Name{}, err
	}
	for _, schema := range b.schemasFor(v) {
		name := catalog.Name{Schema: schema, Name: v.Relname}
		if t, ok := b.ctx.Enum(name); ok {
			return t, name, nil
		}
	}
	return untyped, catalog.Name{}, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, strings.Join(identifiers(names), "."))
}

// enumTypeName resolves a type that is not built in.
func (b *binder) enumTypeName(n *pg.TypeName) (column.Type, error) {
	t, name, err := b.findEnum(n.Names)
	if err == nil && len(n.Typmods) > 0 {
		err = sqlerr.New(sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, name.Name)
	}
	if err != nil {
		return t, b.locate(n.Location, err)
	}
	t.Array = len(n.ArrayBounds) > 0
	return t, nil
}

func checkLabel(label string) error {
	if len(label) > maxLabelBytes {
		return sqlerr.New(sqlerr.InvalidName, `invalid enum label "%s"`, label).WithDetail("Labels must be %d bytes or less.", maxLabelBytes)
	}
	return nil
}

func (b *binder) createEnum(n *pg.CreateEnumStmt) (Statement, error) {
	v, err := dottedName(n.TypeName)
	if err != nil {
		return nil, err
	}
	create, seen := &CreateEnum{Labels: identifiers(n.Vals)}, map[string]bool{}
	for _, label := range create.Labels {
		if err := checkLabel(label); err != nil {
			return nil, err
		}
		if seen[label] {
			return nil, sqlerr.New(sqlerr.UniqueViolation, `enum label "%s" used more than once`, label)
		}
		seen[label] = true
	}
	create.Name, err = b.newName(v)
	return create, err
}

func (b *binder) alterEnum(n *pg.AlterEnumStmt) (Statement, error) {
	t, name, err := b.findEnum(n.TypeName)
	if err != nil {
		return nil, err
	}
	if err := checkLabel(n.NewVal); err != nil {
		return nil, err
	}
	e := t.Enumeration()
	alter := &AlterEnum{Schema: name.Schema, Old: t, moved: len(e.Labels)}
	if slices.Contains(e.Labels, n.NewVal) {
		exists := sqlerr.New(sqlerr.DuplicateObject, `enum label "%s" already exists`, n.NewVal)
		if !n.SkipIfNewValExists {
			return nil, exists
		}
		alter.Notice = sqlerr.New(exists.Code, "%s, skipping", exists.Message)
		return alter, nil
	}
	// The parse tree does not tell an empty label from none, but the text does.
	words := func(choices ...string) bool {
		return slices.ContainsFunc(b.source.Tokens(), func(t parse.Token) bool { return slices.Contains(choices, strings.ToLower(t.Text)) })
	}
	other := n.OldVal + n.NewValNeighbor
	at := slices.Index(e.Labels, other)
	switch renames := words("rename"); {
	case !renames && !words("before", "after"):
		e.Labels = append(e.Labels, n.NewVal)
	case at < 0:
		return nil, invalidValue(`"%s" is not an existing enum label`, other)
	case renames:
		e.Labels[at], alter.renamed = n.NewVal, &other
	default:
		if alter.moved = at; n.NewValIsAfter {
			alter.moved++
		}
		e.Labels = slices.Insert(e.Labels, alter.moved, n.NewVal)
	}
	alter.New = e.Type()
	return alter, nil
}

// Retype returns the columns with the new version of the enum, or nil if none has the old.
func (a *AlterEnum) Retype(columns []catalog.Column) (changed []catalog.Column) {
	for i, c := range columns {
		if c.Type.Element() == a.Old {
			if changed == nil {
				changed = slices.Clone(columns)
			}
			changed[i].Type.Definition = a.New.Definition
		}
	}
	return changed
}

// Conversion returns the query that gives a table's rows with the new version of the enum.
func (a *AlterEnum) Conversion(table *catalog.Table) *plan.Query {
	b := &binder{columns: &plan.Columns{}}
	rel := b.newColumns(table.Columns)
	project := &plan.Project{Input: scanOf(table, rel.ids)}
	for i, c := range a.Retype(table.Columns) {
		if old := b.columns.Ref(rel.ids[i]); old.Type != c.Type {
			rel.ids[i] = b.columns.Add(c.Name, c.Type)
			moved := plan.Apply(function.MoveLabels(old.Type, c.Type, a.moved), old)
			project.Definitions = append(project.Definitions, plan.Definition{Column: rel.ids[i], Expr: moved})
		}
	}
	return &plan.Query{Columns: b.columns, Root: project, Output: rel.ids, Names: rel.names}
}

func (b *binder) dropEnums(n *pg.DropStmt) (Statement, error) {
	drop := &DropEnums{Cascade: n.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, node := range n.Objects {
		_, name, err := b.findEnum(node.GetTypeName().Names)
		switch {
		case len(node.GetTypeName().ArrayBounds) > 0 && err == nil:
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop type %s[] because type %[1]s requires it", name.Name)
		case err == nil && !slices.Contains(drop.Names, name):
			drop.Names = append(drop.Names, name)
		case err != nil && n.MissingOk && sqlerr.From(err).Code == sqlerr.UndefinedObject:
			drop.Notices = append(drop.Notices, fmt.Sprintf("%v, skipping", err))
		case err != nil:
			return nil, err
		}
	}
	return drop, nil
}
