package ddl

import (
	"errors"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/resolved"
	"github.com/tutti-sql/tutti/storage/txn"
)

// ResolveSources resolves the stored expressions that are still text (see catalog.Expr), so that they follow
// renames and hold on to what they name. It must run before any statement can change a definition.
//
// Text that does not bind stays as it is. Its owner fails when it is used, and can be dropped or replaced.
func ResolveSources(ctx *bind.Context, txn *txn.Txn) error {
	for _, o := range txn.Catalog.Objects() {
		// Text was looked up along each user's search path, so any schema may have been meant.
		scope := *ctx
		scope.SearchPath = slices.Concat(
			[]string{ctx.Access.RoleName(o.Owner), catalog.FirstSchemaName, o.Schema}, txn.Catalog.Schemas())
		rs := bind.NewResolver(&scope, parse.Statement{})
		rs.KeepsDates = true
		var err error
		switch definition := txn.Catalog.Definitions().Get(o.ID).(type) {
		case *catalog.Table:
			if table := txn.Catalog.TableByID(o.ID).Clone(); resolveTable(rs, table) {
				err = txn.Catalog.Redefine(*table)
			}
		case *catalog.View:
			if view := *definition; resolveQuery(rs, &view.Query, view.Columns) {
				err = txn.Catalog.Put(&view)
			}
		case *catalog.Function:
			f := *definition
			f.Parameters = slices.Clone(f.Parameters)
			if resolveAll(defaultSlots(f.Parameters, rs.ResolveParameterDefault), false) {
				err = txn.Catalog.Put(&f)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func resolveTable(rs *bind.Resolver, table *catalog.Table) bool {
	changed := resolveAll(append(defaultSlots(table.Columns, rs.ResolveDefault), rowSlots(rs, table)...), false)
	return table.Materialized != nil && resolveQuery(rs, &table.Materialized.Query, table.Columns) || changed
}

func resolveQuery(rs *bind.Resolver, place **catalog.Expr, columns []catalog.Column) bool {
	return resolveAll([]slot{{place: place, resolve: func(tree *pg.Node) (*catalog.Expr, error) {
		query, err := rs.ResolveQuery(tree)
		if err == nil && len(query.Plan.Output) != len(columns) {
			err = errors.New("the query no longer has its view's columns")
		}
		return query.Expr, err
	}}}, true)
}

func defaultSlots(
	columns []catalog.Column, resolve func(*pg.Node, catalog.Column) (*catalog.Expr, error),
) (slots []slot) {
	for i, c := range columns {
		if c.Default != nil {
			slots = append(slots, slot{&columns[i].Default, c.Type, func(tree *pg.Node) (*catalog.Expr, error) {
				return resolve(tree, c)
			}})
		}
	}
	return slots
}

// resolveAll reports whether it has resolved any.
func resolveAll(slots []slot, isQuery bool) (changed bool) {
	for _, s := range slots {
		if (*s.place).Source == "" {
			continue
		}
		tree, err := resolved.Tree(*s.place, isQuery)
		if err != nil {
			continue
		}
		if e, err := s.resolve(tree); err == nil {
			*s.place, changed = e, true
		}
	}
	return changed
}
