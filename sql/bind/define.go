package bind

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Define is a statement that changes definitions. Each of its steps depends on what
// the ones before it did, so it is bound as it is applied.
type Define struct {
	// Command names the statement.
	Command string
	binder  *binder
	apply   func(*definer) error
}

func (*Define) statement() {}

// Apply makes the changes, and returns the command tag. The context's catalog must
// show each change as soon as the editor has made it.
func (s *Define) Apply(editor Editor) (tag string, err error) {
	d := &definer{binder: s.binder, editor: editor}
	err = s.apply(d)
	return cmp.Or(d.tag, s.Command), err
}

// Runner runs the jobs that a statement needs besides its own.
type Runner interface {
	TableByID(catalog.ID) *catalog.Table
	// Children lists the tables that have a foreign key to a table.
	Children(catalog.ID) []*catalog.Table
	// FirstRow returns nil if the query has no rows.
	FirstRow(*plan.Query) ([]column.Value, error)
	// Reconsider returns the error to report for a violation by a table's rows, once it has
	// waited for any transaction that is deleting them. check repeats the test without such rows.
	Reconsider(id catalog.ID, violation error, check func(*catalog.Table) error) error
}

// Editor changes the catalog within a transaction. The storage package describes
// the methods that it shares with a transaction there.
type Editor interface {
	Runner
	AccessEditor
	ForeignEditor
	Tables() []*catalog.Table
	Views() []*catalog.View
	Sequences() []*catalog.Sequence
	Schema(name string) catalog.Schema

	// Lock keeps other transactions from changing a table. If one has done so since
	// the snapshot, the statement is stale and must begin again.
	Lock(catalog.ID) error
	Redefine(catalog.Table) error
	Reshape(definition catalog.Table, kept []int, values []column.Value) error
	Rebuild(catalog.Table) (old *catalog.Table, err error)
	HoldRows(catalog.ID) error
	RedefineView(catalog.View) error
	PutSequence(catalog.Sequence) error
	SetSchemaAbout(name string, about catalog.About) error
	RenameSchema(from, to string, move func() error) error

	// Create returns no table if IF NOT EXISTS skipped it.
	Create(*CreateTable) (*catalog.Table, error)
	// Remove drops relations and indexes, and tells the client what went with them.
	Remove(ids []catalog.ID, cascade bool) error
	// Fill adds a query's rows to a table, and returns their number.
	Fill(catalog.ID, *plan.Query) (int64, error)
	// Restricted runs another role's stored code, whose changes to settings end with it.
	Restricted(run func() error) error
	Notice(*sqlerr.Error)
}

// definer applies a Define.
type definer struct {
	*binder
	editor Editor
	// tag, if set, replaces the command's name as its tag.
	tag string
}

func (b *binder) newDefine(command string, apply func(*definer) error) *Define {
	return &Define{Command: command, binder: b, apply: apply}
}

// definitionOf returns nil if the node is not a statement that is bound as it is applied.
func (b *binder) definitionOf(node *pg.Node) *Define {
	if define := cmp.Or(b.foreignDefinition(node), b.accessDefinition(node)); define != nil {
		return define
	}
	alter := func(t pg.ObjectType) string { return "ALTER " + strings.ToUpper(string(relationKinds[t])) }
	switch n := node.GetNode().(type) {
	case *pg.Node_IndexStmt:
		return b.newDefine("CREATE INDEX", func(d *definer) error { return d.createIndex(n.IndexStmt) })
	case *pg.Node_CreateSeqStmt:
		return b.newDefine("CREATE SEQUENCE", func(d *definer) error { return d.createSequence(n.CreateSeqStmt) })
	case *pg.Node_AlterSeqStmt:
		return b.newDefine("ALTER SEQUENCE", func(d *definer) error { return d.alterSequence(n.AlterSeqStmt) })
	case *pg.Node_RefreshMatViewStmt:
		return b.newDefine("REFRESH MATERIALIZED VIEW", func(d *definer) error { return d.refresh(n.RefreshMatViewStmt) })
	case *pg.Node_CommentStmt:
		return b.newDefine("COMMENT", func(d *definer) error { return d.comment(n.CommentStmt) })
	case *pg.Node_SecLabelStmt:
		return b.newDefine("SECURITY LABEL", func(d *definer) error { return d.label(n.SecLabelStmt) })
	case *pg.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype == pg.ObjectType_OBJECT_MATVIEW {
			return b.newDefine("CREATE MATERIALIZED VIEW", func(d *definer) error { return d.createMaterialized(n.CreateTableAsStmt) })
		}
	case *pg.Node_AlterTableStmt:
		if t := n.AlterTableStmt.Objtype; relationKinds[t] != "" {
			return b.newDefine(alter(t), func(d *definer) error { return d.alterRelation(n.AlterTableStmt) })
		}
	case *pg.Node_RenameStmt:
		if t := renamedType(n.RenameStmt); relationKinds[t] != "" {
			return b.newDefine(alter(t), func(d *definer) error { return d.rename(n.RenameStmt) })
		}
	case *pg.Node_AlterObjectSchemaStmt:
		if t := n.AlterObjectSchemaStmt.ObjectType; relationKinds[t] != "" {
			return b.newDefine(alter(t), func(d *definer) error { return d.setSchema(n.AlterObjectSchemaStmt) })
		}
	}
	return nil
}

var relationKinds = map[pg.ObjectType]catalog.Kind{
	pg.ObjectType_OBJECT_SCHEMA:        catalog.SchemaKind,
	pg.ObjectType_OBJECT_TABLE:         catalog.TableKind,
	pg.ObjectType_OBJECT_VIEW:          catalog.ViewKind,
	pg.ObjectType_OBJECT_MATVIEW:       catalog.MaterializedKind,
	pg.ObjectType_OBJECT_SEQUENCE:      catalog.SequenceKind,
	pg.ObjectType_OBJECT_INDEX:         catalog.IndexKind,
	pg.ObjectType_OBJECT_FOREIGN_TABLE: catalog.ForeignKind,
}

// definedRelation is a relation that a Define changes.
type definedRelation struct {
	Relation
	name catalog.Name
	kind catalog.Kind
	id   catalog.ID
}

// find locks a relation that the role owns. It must be of the kind, unless that is empty. If it is
// missing and may be, the result is nil.
func (d *definer) find(v *pg.RangeVar, kind catalog.Kind, mayBeMissing bool) (*definedRelation, error) {
	found, name, ok := d.search(v)
	if !ok && mayBeMissing {
		d.skip(sqlerr.New(sqlerr.SuccessfulCompletion, `relation "%s" does not exist`, v.Relname))
		return nil, nil
	}
	if _, err := d.commandTarget(v); err != nil {
		return nil, err
	}
	o := found.object()
	r := &definedRelation{Relation: found, name: name, kind: o.Kind, id: o.ID}
	switch {
	case r.id < catalog.FirstID:
		return nil, denied(`permission denied: "%s" is a system catalog`, v.Relname)
	case kind != "" && kind != r.kind:
		return nil, errWrongKind(v.Relname, kind)
	}
	if err := d.needToOwn(o); err != nil && !d.maintains(found) {
		return nil, err
	}
	if table := cmp.Or(found.Table, found.Indexed); table != nil {
		return r, d.editor.Lock(table.ID)
	}
	return r, nil
}

// findAltered is find for ALTER, in which TABLE stands for any kind.
func (d *definer) findAltered(v *pg.RangeVar, t pg.ObjectType, mayBeMissing bool) (*definedRelation, error) {
	if t == pg.ObjectType_OBJECT_TABLE {
		return d.find(v, "", mayBeMissing)
	}
	return d.find(v, relationKinds[t], mayBeMissing)
}

// skip tells the client why IF EXISTS or IF NOT EXISTS did nothing.
func (d *definer) skip(reason *sqlerr.Error) {
	d.editor.Notice(sqlerr.New(reason.Code, "%s, skipping", reason.Message))
}

// excuse returns the error, or only tells of it if the statement allows for it.
func (d *definer) excuse(allowed bool, err *sqlerr.Error) error {
	if !allowed {
		return err
	}
	if strings.HasSuffix(err.Message, "does not exist") {
		err.Code = sqlerr.SuccessfulCompletion
	}
	d.skip(err)
	return nil
}

// edit changes a table's definition in a way that leaves its rows as they are.
func (d *definer) edit(id catalog.ID, change func(*catalog.Table) error) error {
	if err := d.editor.Lock(id); err != nil {
		return err
	}
	table := d.editor.TableByID(id).Clone()
	if err := change(table); err != nil {
		return err
	}
	return d.editor.Redefine(*table)
}
