package ddl

import (
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/constraint"
)

// validate checks all of a table's rows against the valid constraints and unique
// indexes that are chosen by their ID and columns.
func (d tableAlterer) validate(id catalog.ID, chosen func(catalog.ID, []int) bool) error {
	table := d.txn.Catalog.TableByID(id)
	if table.Foreign != nil {
		return nil // its constraints only say what its server is taken to keep
	}
	v := d.checker()
	var checks []func() error
	for _, x := range table.Indexes {
		if bind.NeedsJob(table, &x) && chosen(x.ID, bind.IndexReads(table, &x)) {
			checks = append(checks, func() error { return asIndexFailure(v.Unique(table, &x, nil)) })
		}
	}
	for _, c := range table.Checks {
		if !c.NotValid && chosen(c.ID, c.Columns) {
			checks = append(checks, func() error { return v.Check(table, &c) })
		}
	}
	for _, k := range table.ForeignKeys {
		// The parent's writers did not know of the key, so they must wait or fail.
		holdParent := func() error { return d.edit(k.Parent, func(*catalog.Table) error { return nil }) }
		if chosen(k.ID, k.Columns) {
			checks = append(checks, holdParent)
		}
		if !k.NotValid && chosen(k.ID, k.Columns) {
			checks = append(checks, func() error {
				return d.txn.Catalog.HoldRows(k.Parent)
			}, func() error { return v.Parents(table, &k, nil) })
		}
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	if len(checks) == 0 {
		return nil
	}
	return d.txn.Catalog.HoldRows(id)
}

// asIndexFailure words a duplicate key as it is when rows were there before their index.
func asIndexFailure(err error) error {
	if err == nil || sqlerr.From(err).Code != sqlerr.UniqueViolation {
		return err
	}
	failure := *sqlerr.From(err)
	failure.Message = `could not create unique index "` + failure.Constraint + `"`
	failure.Detail = strings.TrimSuffix(failure.Detail, "already exists.") + "is duplicated."
	return &failure
}

func (d *definer) checker() constraint.Checker {
	return constraint.Checker{Context: d.ctx, Runner: d.host}
}
