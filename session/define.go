package session

import (
	"context"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/catalog"
)

func (c *command) define(ctx context.Context, st *bind.Define) (string, error) {
	if err := c.beginWrite(st.Command); err != nil {
		return "", err
	}
	// Checks that wait know tables as they are now.
	if err := c.verifyWaiting(ctx, always); err != nil {
		return "", err
	}
	return st.Apply(c.editor(ctx))
}

// editor is the binder's way to change the catalog and to run further jobs.
type editor struct {
	*storage.Txn
	command *command
	ctx     context.Context
}

func (c *command) editor(ctx context.Context) editor { return editor{c.txn.Txn, c, ctx} }

// sideJob returns a job whose rows the client does not see.
func (c *command) sideJob() *exec.Job {
	return &exec.Job{Export: func(*column.Batch) error { return nil }}
}

func (e editor) FirstRow(query *plan.Query) (row []column.Value, err error) {
	job := &exec.Job{Export: func(rows *column.Batch) error {
		for _, v := range rows.Columns[len(row):] {
			row = append(row, v.Value(0))
		}
		return nil
	}}
	if _, err := e.command.planAndRun(e.ctx, job, query, nil); err != nil {
		return nil, err
	}
	return row, nil
}

func (e editor) Fill(id catalog.ID, query *plan.Query) (int64, error) {
	return e.command.planAndRun(e.ctx, e.command.sideJob(), query, e.TableByID(id))
}

func (e editor) Lock(id catalog.ID) error { return e.LockUnchanged(e.ctx, id, storage.Exclusive) }

func (e editor) Create(st *bind.CreateTable) (*catalog.Table, error) {
	return e.command.createTable(st)
}

func (e editor) PutSequence(q catalog.Sequence) error {
	if err := e.command.prepareSchema(q.Name); err != nil {
		return err
	}
	return e.command.putSequence(q)
}

func (c *command) putSequence(q catalog.Sequence) error {
	if c.txn.SequenceByID(q.ID) == nil {
		if err := c.own(&q.About, catalog.SequenceKind, q.Schema); err != nil {
			return err
		}
	}
	return c.txn.PutSequence(q)
}

func (e editor) Remove(ids []catalog.ID, cascade bool) error {
	if len(ids) == 0 {
		return nil
	}
	also, err := e.DropAll(ids, cascade)
	if len(also) > 0 {
		e.Notice(e.command.cascadeNotice(also))
	}
	return err
}

func (e editor) Notice(notice *sqlerr.Error) { e.command.notify(Notice, notice) }

// withChildren adds, to the tables that TRUNCATE names, those that refer to them.
func (c *command) withChildren(ctx context.Context, st *bind.Truncate) ([]*catalog.Table, error) {
	tables := slices.Clone(st.Tables)
	for i := 0; i < len(tables); i++ {
		for _, child := range c.txn.Children(tables[i].ID) {
			if slices.ContainsFunc(tables, func(t *catalog.Table) bool { return t.ID == child.ID }) {
				continue
			}
			if !st.Cascade {
				return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
					WithDetail(`Table "%s" references "%s".`, child.Name.Name, tables[i].Name.Name).
					WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, child.Name.Name)
			}
			c.notify(Notice, sqlerr.New(sqlerr.SuccessfulCompletion, `truncate cascades to table "%s"`, child.Name.Name))
			if err := c.editor(ctx).Lock(child.ID); err != nil {
				return nil, err
			}
			tables = append(tables, child)
		}
	}
	return tables, nil
}

// restartSequences restarts those that a table owns.
func (c *command) restartSequences(table catalog.ID) error {
	for _, q := range c.txn.Sequences() {
		if q.Table != table {
			continue
		}
		restarted := *q
		restarted.Counter, restarted.Initial = 0, catalog.Position{Last: q.Start}
		if err := c.txn.PutSequence(restarted); err != nil {
			return err
		}
	}
	return nil
}
