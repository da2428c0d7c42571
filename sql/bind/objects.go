package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

func createSchema(n *pg.CreateSchemaStmt) (Statement, error) {
	if strings.HasPrefix(n.Schemaname, "pg_") {
		return nil, sqlerr.New(sqlerr.ReservedName, `unacceptable schema name "%s"`, n.Schemaname).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	}
	return &CreateSchema{Name: n.Schemaname, IfNotExists: n.IfNotExists}, refuse(
		feature{n.Authrole != nil, "CREATE SCHEMA ... AUTHORIZATION"},
		feature{len(n.SchemaElts) > 0, "CREATE SCHEMA with objects in it"},
	)
}

var objectKinds = map[pg.ObjectType]ObjectKind{
	pg.ObjectType_OBJECT_SCHEMA: SchemaObject,
	pg.ObjectType_OBJECT_TABLE:  TableObject,
	pg.ObjectType_OBJECT_VIEW:   ViewObject,
}

func (b *binder) drop(n *pg.DropStmt) (Statement, error) {
	kind, ok := objectKinds[n.RemoveType]
	if !ok {
		return nil, sqlerr.Unsupported("%s", b.statementName(b.source.Tree))
	}
	drop := &Drop{Kind: kind, Cascade: n.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, node := range n.Objects {
		object, err := b.findObject(kind, node)
		if err == nil {
			if !slices.Contains(drop.Objects, object) {
				drop.Objects = append(drop.Objects, object)
			}
			continue
		}
		if code := sqlerr.From(err).Code; !n.MissingOk || code != sqlerr.UndefinedTable && code != sqlerr.InvalidSchemaName {
			return nil, err
		}
		drop.Notices = append(drop.Notices, fmt.Sprintf("%v, skipping", err))
	}
	return drop, nil
}

func (b *binder) findObject(kind ObjectKind, node *pg.Node) (Object, error) {
	if kind == SchemaObject {
		schema := node.GetString_().GetSval()
		if schema == systemSchema {
			return Object{}, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop schema %s because it is required by the database system", schema)
		}
		return Object{Name: catalog.Name{Schema: schema}}, b.checkSchema(schema)
	}
	parts := identifiers(node.GetList().GetItems())
	if len(parts) > 3 {
		return Object{}, sqlerr.New(sqlerr.SyntaxError, "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	}
	parts = append(make([]string, 3-len(parts)), parts...)
	v := &pg.RangeVar{Catalogname: parts[0], Schemaname: parts[1], Relname: parts[2], Location: noLocation}
	if err := cmp.Or(b.checkDatabase(v), b.checkSchema(v.Schemaname)); err != nil {
		return Object{}, err
	}
	found, name, ok := b.search(v)
	wrongKind := sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a %s`, v.Relname, kind)
	switch {
	case !ok:
		return Object{}, sqlerr.New(sqlerr.UndefinedTable, `%s "%s" does not exist`, kind, v.Relname)
	case found.Virtual != nil:
		return Object{}, sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, v.Relname)
	case found.Table != nil && kind == TableObject:
		return Object{found.Table.ID, name}, nil
	case found.Table != nil:
		return Object{}, wrongKind.WithHint("Use DROP TABLE to remove a table.")
	case kind == ViewObject:
		return Object{found.View.ID, name}, nil
	}
	return Object{}, wrongKind.WithHint("Use DROP VIEW to remove a view.")
}

// truncate ignores RESTART IDENTITY and CASCADE: there are no sequences or foreign keys for them to reach.
func (b *binder) truncate(n *pg.TruncateStmt) (Statement, error) {
	truncate := &Truncate{}
	for _, node := range n.Relations {
		found, err := b.commandTarget(node.GetRangeVar())
		if err != nil {
			return nil, err
		}
		if found.Table == nil {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, node.GetRangeVar().Relname)
		}
		truncate.Tables = append(truncate.Tables, found.Table)
	}
	return truncate, nil
}

var (
	analyzeOptions = []string{"buffer_usage_limit", "skip_locked", "verbose"}
	vacuumOptions  = strings.Fields(`analyze disable_page_skipping freeze full index_cleanup only_database_stats
		parallel process_main process_toast skip_database_stats truncate`)
)

// analyze only checks its options, as none of them bears on a result. It skips views.
func (b *binder) analyze(n *pg.VacuumStmt) (Statement, error) {
	command := "ANALYZE"
	if n.IsVacuumcmd {
		command = "VACUUM"
	}
	for _, o := range optionList(n.Options) {
		if !slices.Contains(analyzeOptions, o.name) && (!n.IsVacuumcmd || !slices.Contains(vacuumOptions, o.name)) {
			return nil, b.errorAt(o.at, sqlerr.SyntaxError, `unrecognized %s option "%s"`, command, o.name)
		}
	}
	analyze := &Analyze{Vacuum: n.IsVacuumcmd}
	for _, node := range n.Rels {
		item := node.GetVacuumRelation()
		found, err := b.commandTarget(item.Relation)
		if err != nil {
			return nil, err
		}
		if found.Table == nil {
			continue
		}
		var listed []int
		for _, name := range identifiers(item.VaCols) {
			if listed, err = appendColumn(listed, found.Table, name); err != nil {
				return nil, err
			}
		}
		analyze.Tables = append(analyze.Tables, found.Table)
	}
	return analyze, nil
}
