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

func checkSchemaName(name string) error {
	if !strings.HasPrefix(name, "pg_") {
		return nil
	}
	return sqlerr.New(sqlerr.ReservedName, `unacceptable schema name "%s"`, name).WithDetail(`The prefix "pg_" is reserved for system schemas.`)
}

func (b *binder) createSchema(n *pg.CreateSchemaStmt) (Statement, error) {
	owner, err := b.roleID(n.Authrole)
	name := cmp.Or(n.Schemaname, b.ctx.Access.RoleName(owner))
	return &CreateSchema{Name: name, Owner: owner, IfNotExists: n.IfNotExists},
		cmp.Or(err, checkSchemaName(name), refuse(feature{len(n.SchemaElts) > 0, "CREATE SCHEMA with objects in it"}))
}

func (b *binder) drop(n *pg.DropStmt) (Statement, error) {
	kind, ok := relationKinds[n.RemoveType]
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
		if code := sqlerr.From(err).Code; !n.MissingOk || code != sqlerr.UndefinedTable && code != sqlerr.UndefinedObject && code != sqlerr.InvalidSchemaName {
			return nil, err
		}
		drop.Notices = append(drop.Notices, fmt.Sprintf("%v, skipping", err))
	}
	return drop, nil
}

func (b *binder) findObject(kind catalog.Kind, node *pg.Node) (Object, error) {
	if kind == catalog.SchemaKind {
		schema := node.GetString_().GetSval()
		if schema == systemSchema {
			return Object{}, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop schema %s because it is required by the database system", schema)
		}
		return Object{Name: catalog.Name{Schema: schema}}, b.checkSchema(schema)
	}
	v, err := rangeVarOf(identifiers(node.GetList().GetItems()))
	if err != nil {
		return Object{}, err
	}
	if err := cmp.Or(b.checkDatabase(v), b.checkSchema(v.Schemaname), b.needUsage(v.Schemaname)); err != nil {
		return Object{}, err
	}
	found, name, ok := b.search(v)
	switch actual, id := found.identity(); {
	case !ok && kind == catalog.IndexKind:
		return Object{}, sqlerr.New(sqlerr.UndefinedObject, `index "%s" does not exist`, v.Relname)
	case !ok:
		return Object{}, sqlerr.New(sqlerr.UndefinedTable, `%s "%s" does not exist`, kind, v.Relname)
	case id < catalog.FirstID:
		return Object{}, sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, v.Relname)
	case actual != kind:
		return Object{}, errWrongKind(v.Relname, kind).WithHint("Use DROP %s to remove %s.", strings.ToUpper(string(actual)), withArticle(actual))
	default:
		return Object{id, name}, b.checkSeparable(found)
	}
}

// checkSeparable refuses to drop the index of a constraint, or the sequence of an identity column.
func (b *binder) checkSeparable(r Relation) error {
	var object, whole string
	if r.Index != nil && r.Index.Constraint != nil {
		object, whole = "index "+r.Index.Name, "constraint "+r.Index.Name+" on table "+r.Indexed.Name.Name
	} else if q := r.Sequence; q != nil && q.Table != 0 {
		if table := b.ctx.Sequences.TableByID(q.Table); table.Columns[q.Column].Identity != 0 {
			object, whole = "sequence "+q.Name.Name, "column "+table.Columns[q.Column].Name+" of table "+table.Name.Name
		}
	}
	if object == "" {
		return nil
	}
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", object, whole).WithHint("You can drop %s instead.", whole)
}

func (b *binder) truncate(n *pg.TruncateStmt) (Statement, error) {
	truncate := &Truncate{Cascade: n.Behavior == pg.DropBehavior_DROP_CASCADE, RestartIdentity: n.RestartSeqs}
	for _, node := range n.Relations {
		found, err := b.commandTarget(node.GetRangeVar())
		if err != nil {
			return nil, err
		}
		if found.Table == nil || found.Table.Materialized != nil {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, node.GetRangeVar().Relname)
		}
		if err := b.checkAllows(found.Table, "truncatable", "TRUNCATE"); err != nil {
			return nil, err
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
