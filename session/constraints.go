package session

import (
	"context"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/constraint"
	"github.com/tutti-sql/tutti/sql/plan"
)

// maxCascades bounds the statements that the actions of foreign keys may add to one.
const maxCascades = 100_000

// deferrals is a transaction's choice of when foreign keys are checked, and the checks that wait.
type deferrals struct {
	// modes says which constraints are deferred, by name. The empty name stands for all.
	modes   map[string]bool
	waiting []*plan.Obligations
}

func (d *deferrals) clone() deferrals { return deferrals{maps.Clone(d.modes), slices.Clip(d.waiting)} }

func (d *deferrals) isDue(k *catalog.ForeignKey) bool {
	for _, name := range []string{k.Name, ""} {
		if deferred, ok := d.modes[name]; ok && k.Deferrable {
			return !deferred
		}
	}
	return !k.Deferred
}

// noteObligations keeps what a query's changes will leave to check, and creates the tables that take their keys.
func (c *command) noteObligations(query *plan.Query) {
	create := func(described *catalog.Table) *catalog.Table {
		if described == nil {
			return nil
		}
		created := c.txn.Catalog.NewTransient(described.Name.Name, described.Columns)
		*described = *created
		return created
	}
	for _, change := range query.Changes() {
		if change.Obligations != nil {
			o := *change.Obligations
			o.Added, o.Removed = create(o.Added), create(o.Removed)
			c.obligations = append(c.obligations, &o)
		}
	}
}

// meetObligations takes the actions of foreign keys, and then checks all that has
// changed. The jobs that it runs add their own obligations to the same list.
func (c *command) meetObligations(ctx context.Context) error {
	if c.enforcing || len(c.obligations) == 0 {
		return nil
	}
	c.enforcing = true
	defer func() { c.enforcing, c.obligations, c.locked = false, nil, 0 }()
	for next := 0; next < len(c.obligations); next++ {
		if next > maxCascades {
			return sqlerr.New(sqlerr.StatementTooComplex, "foreign keys cascade more than %d times", maxCascades)
		}
		for _, action := range c.checker(ctx).Actions(c.obligations[next]) {
			query, err := action()
			if err == nil && query != nil {
				_, err = c.planAndRun(ctx, sideJob(), query, nil)
			}
			if err != nil {
				return err
			}
		}
	}
	return c.verify(ctx, c.obligations, c.txn.deferrals.isDue)
}

// verify checks what is due, and leaves the rest for later.
func (c *command) verify(
	ctx context.Context, obligations []*plan.Obligations, due func(*catalog.ForeignKey) bool,
) error {
	for _, o := range obligations {
		postponed, err := c.checker(ctx).Verify(o, due)
		if err != nil {
			return err
		}
		if postponed {
			later := *o
			later.Indexes = nil
			c.txn.deferrals.waiting = append(c.txn.deferrals.waiting, &later)
		}
	}
	return nil
}

// verifyWaiting makes the deferred checks that are now due.
func (c *command) verifyWaiting(ctx context.Context, due func(*catalog.ForeignKey) bool) error {
	d := &c.txn.deferrals
	waiting := d.waiting
	d.waiting = nil
	return c.verify(ctx, waiting, due)
}

func always(*catalog.ForeignKey) bool { return true }

func (c *command) setConstraints(ctx context.Context, st *bind.SetConstraints) error {
	if !c.inBlock() {
		c.notify(Warning, errNeedsBlock("SET CONSTRAINTS"))
	}
	d := &c.txn.deferrals
	if d.modes == nil || len(st.Names) == 0 {
		d.modes = map[string]bool{}
	}
	if len(st.Names) == 0 {
		d.modes[""] = st.Deferred
	}
	for _, name := range st.Names {
		if err := c.checkDeferrable(name, st.Deferred); err != nil {
			return err
		}
		d.modes[name] = st.Deferred
	}
	return c.verifyWaiting(ctx, d.isDue)
}

func (c *command) checkDeferrable(name string, deferred bool) error {
	err := sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" does not exist`, name)
	for _, table := range c.txn.Catalog.Tables() {
		if !slices.ContainsFunc(table.Constraints(), func(k *catalog.Constraint) bool { return k.Name == name }) {
			continue
		}
		if !deferred || slices.ContainsFunc(table.ForeignKeys, func(k catalog.ForeignKey) bool {
			return k.Name == name && k.Deferrable
		}) {
			return nil
		}
		err = sqlerr.New(sqlerr.WrongObjectType, `constraint "%s" is not deferrable`, name)
	}
	return err
}

func (c *command) checker(ctx context.Context) constraint.Checker {
	return constraint.Checker{Context: c.bindContext(), Runner: c.editor(ctx)}
}
