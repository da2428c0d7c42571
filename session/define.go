package session

import (
	"context"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage"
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
	return e.command.planAndRun(e.ctx, sideJob(), query, e.TableByID(id))
}

func (e editor) Lock(id catalog.ID) error { return e.LockUnchanged(e.ctx, id, storage.Exclusive) }

func (e editor) Reconsider(id catalog.ID, violation error, check func(*catalog.Table) error) error {
	return e.Txn.Reconsider(e.ctx, id, violation, check)
}

func (e editor) Restricted(run func() error) error { return e.command.restricted(run) }

func (e editor) Create(st *bind.CreateTable) (*catalog.Table, error) {
	return e.command.createTable(st)
}

func (e editor) PutSequence(q catalog.Sequence) error {
	if err := e.command.prepareSchema(q.Name); err != nil {
		return err
	}
	return e.command.putSequence(q)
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
