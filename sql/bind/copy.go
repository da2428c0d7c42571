package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/stored"
)

func (b commandBinder) copy(n *pg.CopyStmt) (Statement, error) {
	if err := cmp.Or(sqlerr.UnsupportedIf(n.IsProgram, "COPY with PROGRAM"),
		sqlerr.UnsupportedIf(n.WhereClause != nil, "COPY FROM ... WHERE")); err != nil {
		return nil, err
	}
	if n.Query != nil {
		return b.copyQuery(n)
	}
	table, err := b.copyTable(n)
	if err != nil {
		return nil, err
	}
	var copied []int
	for _, name := range parse.Identifiers(n.Attlist) {
		if copied, err = appendColumn(copied, table, name); err != nil {
			return nil, err
		}
	}
	if len(n.Attlist) == 0 {
		copied = xslices.Positions(len(table.Columns))
	}
	if copied, err = withoutGenerated(table, copied, len(n.Attlist) > 0); err != nil {
		return nil, err
	}
	columns := xslices.Pick(table.Columns, copied)
	rel := b.newColumns(columns)
	format, file, err := b.copyFormat(n, table, rel.names)
	if err != nil {
		return nil, err
	}
	if !n.IsFrom {
		rel.node = &plan.Scan{
			Source: stored.Source{Table: table}, Alias: table.Name.Name, Columns: slices.Clone(rel.ids),
			Positions: copied,
		}
		return &CopyTo{Table: table, Query: b.queryOf(rel), File: n.Filename, Format: format, CopyFile: file}, nil
	}
	if file.Rejects.Keep {
		if file.Checks, err = b.writer.recordChecks(table, copied); err != nil {
			return nil, err
		}
	}
	c, err := b.writer.copiedRows(table, copied, n.Filename, file)
	if err != nil {
		return nil, err
	}
	c.counted = true
	returned, err := b.writer.changeRows(c)
	return &CopyFrom{
		Table: table, Columns: columns, Query: b.queryOf(returned), File: n.Filename, Format: format, CopyFile: file,
	}, err
}

func (b commandBinder) copyTable(n *pg.CopyStmt) (*catalog.Table, error) {
	found, err := b.CommandTarget(n.Relation)
	switch {
	case err != nil || found.Table != nil && n.IsFrom:
		return found.Table, err
	case found.Table != nil && found.Table.Foreign != nil:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot copy from foreign table "%s"`, n.Relation.Relname).
			WithHint("Try the COPY (SELECT ...) TO variant.")
	case found.Table != nil:
		return found.Table, b.checkReadable(found, noLocation)
	case n.IsFrom:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot copy to view "%s"`, n.Relation.Relname)
	}
	return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot copy from view "%s"`, n.Relation.Relname).
		WithHint("Try the COPY (SELECT ...) TO variant.")
}

// copiedQuery binds the statement in COPY (...) TO.
func (b commandBinder) copiedQuery(node *pg.Node) (*plan.Query, error) {
	if selected := node.GetSelectStmt(); selected != nil {
		if selected.IntoClause != nil {
			return nil, sqlerr.Unsupported("COPY (SELECT INTO)")
		}
		return b.query(selected)
	}
	change, err := b.writer.changeStatement(node)
	if err != nil {
		return nil, err
	}
	if !change.Returns {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "COPY query must have a RETURNING clause")
	}
	return change.Query, nil
}

func (b commandBinder) copyQuery(n *pg.CopyStmt) (Statement, error) {
	query, err := b.copiedQuery(n.Query)
	if err != nil {
		return nil, err
	}
	format, file, err := b.copyFormat(n, nil, query.Names)
	return &CopyTo{Query: query, File: n.Filename, Format: format, CopyFile: file}, err
}
