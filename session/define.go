package session

import (
	"context"
	"log/slog"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/ddl"
	"github.com/tutti-sql/tutti/sql/plan"
)

// editor implements ddl.Host: it lets a statement run further jobs, and reach what is outside its transaction.
type editor struct {
	catalog.Reader
	command *command
	ctx     context.Context
}

func (c *command) editor(ctx context.Context) editor { return editor{c.txn.Catalog.Reader, c, ctx} }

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

func (e editor) Reconsider(id catalog.ID, violation error, check func(*catalog.Table) error) error {
	return e.command.txn.Locks.Reconsider(e.ctx, id, violation, check)
}

func (e editor) Restricted(run func() error) error { return e.command.restricted(run) }

func (e editor) Notice(notice *sqlerr.Error) { e.command.notify(Notice, notice) }

func (e editor) Load(id catalog.ID, query *plan.Query) (int64, error) {
	return e.command.planAndRun(e.ctx, &exec.Job{}, query, e.TableByID(id))
}

func (e editor) BeginWrite(command string) error { return e.command.beginWrite(command) }

func (e editor) CheckDeferred() error { return e.command.verifyWaiting(e.ctx, always) }

func (e editor) PrepareSchema(name catalog.Name) error { return e.command.prepareSchema(name) }

func (e editor) OutsideBlock(command string) error { return e.command.outsideBlock(command) }

func (e editor) CreateDatabase(name string) error { return e.command.engine.databases.create(name) }

func (e editor) DropDatabase(name string) error { return e.command.engine.databases.drop(name) }

// resolveSources binds the database's definitions that are still text. If that cannot be stored, they
// go on being looked up by name, and the next start tries again.
func (s *Session) resolveSources() {
	s.beginStatement()
	err := ddl.ResolveSources(s.completeAs(catalog.FirstRole, &bind.Context{}), s.txn.Txn)
	txn := s.endTransaction()
	defer txn.Rollback()
	if err == nil {
		err = txn.Commit()
	}
	if err != nil {
		slog.Warn("could not resolve stored definitions", "database", s.database, "error", err)
	}
}
