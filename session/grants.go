package session

import (
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session/settings"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/lock"
	"github.com/tutti-sql/tutti/storage/txn"
)

// withoutHiddenValues drops the detail of a broken constraint, which quotes
// a row, unless the role may read the table.
func (c *command) withoutHiddenValues(err error) error {
	const integrityViolations = "23"
	if err == nil || c.txn == nil {
		return err
	}
	e, rights := *sqlerr.From(err), c.rights()
	if !strings.HasPrefix(string(e.Code), integrityViolations) || rights.Superuser {
		return err
	}
	table := c.txn.Catalog.Table(catalog.Name{Schema: e.Schema, Name: e.Table})
	if table != nil && mayRead(c.txn.Txn, rights, table) {
		return err
	}
	e.Detail = ""
	return &e
}

func mayRead(txn *txn.Txn, rights *catalog.Rights, table *catalog.Table) bool {
	about := txn.Catalog.CurrentAbout(catalog.Object{Kind: table.Kind(), ID: table.ID, About: table.About})
	return rights.May(catalog.Select, catalog.TableKind, about)
}

func (e editor) EditAccess() *catalog.Access { return e.command.editRoles().Access }

func (e editor) SetPassword(role catalog.ID, password string) error {
	return e.command.editRoles().setPassword(role, password)
}

func (e editor) SettingValue(st *bind.Set) (string, error) {
	setting, err := settings.Find(st.Name)
	if err != nil {
		return "", err
	}
	value, err := setting.Join(st.Values)
	if err == nil {
		_, err = e.command.with(e.command.settings, st.Name, value)
	}
	return value, err
}

func (e editor) HasDatabase(name string) bool { return e.command.engine.databases.has(name) }

func (e editor) Warn(warning *sqlerr.Error) { e.command.notify(Warning, warning) }

func (e editor) UsedElsewhere(role catalog.ID) (names []string, err error) {
	d := &e.command.engine.databases
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, db := range append([]*database{{Name: Database, store: d.first}}, d.list...) {
		if db.Name == e.command.database {
			continue
		}
		if err := d.ensureOpen(db); err != nil {
			return nil, err
		}
		if usesRole(db.store, role) {
			names = append(names, db.Name)
		}
	}
	return names, nil
}

func usesRole(store *storage.Store, role catalog.ID) bool {
	txn := store.Begin()
	defer txn.Rollback()
	return len(txn.Catalog.Definitions().UsersOf(role)) > 0
}

func (e editor) LockRole(role catalog.ID) error {
	return e.command.txn.Locks.LockRole(e.ctx, role, lock.AccessExclusive)
}
