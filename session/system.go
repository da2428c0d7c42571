package session

import (
	"maps"
	"slices"
	"sync"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/session/settings"
	"github.com/tutti-sql/tutti/session/system"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// firstDatabaseID is the OID of the database that the first start makes.
const firstDatabaseID catalog.ID = 5

// statementSystem makes a statement's system catalog, which most statements never ask for.
type statementSystem struct {
	session *Session
	scope   *bind.Context
	once    sync.Once
	made    *system.Catalog
}

// catalog is first called while the statement is bound, so it may read the session.
func (l *statementSystem) catalog() *system.Catalog {
	l.once.Do(func() {
		s, access := l.session, l.scope.Access
		if s.txn.roles != nil {
			access = access.Clone() // the transaction may change its own again
		}
		with := func(v *settings.Values, name, value string) (*settings.Values, error) {
			return withSetting(v, access, s.login, name, value)
		}
		l.made = system.New(system.Session{
			Txn: s.txn.Txn, Cache: s.engine.databases.cacheOf(s.database), Access: access, Rights: l.scope.Rights, Scope: l.scope,
			Prepared: describePrepared(s.prepared),
			Settings: s.settings, Initial: s.initial, With: with, Set: s.configured.add,
			Databases: s.engine.databases.describe, PID: s.backend.PID, Backends: &s.engine.backends,
		})
	})
	return l.made
}

// Scalars implements bind.System.
func (l *statementSystem) Scalars(name string) []*function.Scalar {
	if !system.HasFunction(name) {
		return nil
	}
	return l.catalog().Scalars(name)
}

// Generators implements bind.System.
func (l *statementSystem) Generators(name string) []*function.Generator {
	if !system.HasFunction(name) {
		return nil
	}
	return l.catalog().Generators(name)
}

// Resolver implements bind.System.
func (l *statementSystem) Resolver(t column.Type) *function.Scalar { return l.catalog().Resolver(t) }

// configured holds the calls of set_config until their job ends, since players make them.
type configured struct {
	mu    sync.Mutex
	calls []settingChange
}

type settingChange struct {
	name, value string
	local       bool
}

func (c *configured) add(name, value string, local bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls = append(c.calls, settingChange{name, value, local})
}

func (c *configured) take() (calls []settingChange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls, c.calls = c.calls, nil
	return calls
}

// applyConfigured does what SET would for each change.
func (c *command) applyConfigured(changes []settingChange) error {
	for _, change := range changes {
		if err := c.assign(change.name, change.value, change.local); err != nil {
			return err
		}
	}
	return nil
}

// describePrepared lists the statements that have names.
func describePrepared(prepared map[string]*Prepared) (all []system.Prepared) {
	for _, name := range slices.Sorted(maps.Keys(prepared)) {
		if p := prepared[name]; name != "" && p.statement != nil {
			described := system.Prepared{Name: name, Text: parse.WithoutPasswords(p.statement.Text), FromSQL: p.fromSQL, Parameters: p.ParamTypes}
			for _, c := range p.Columns {
				described.Results = append(described.Results, c.Type)
			}
			all = append(all, described)
		}
	}
	return all
}

func (d *databases) cacheOf(name string) *system.Cache {
	d.mu.Lock()
	defer d.mu.Unlock()
	if db := d.find(name); db != nil {
		return &db.cache
	}
	return &d.firstCache
}

func (d *databases) describe() []system.Database {
	d.mu.Lock()
	defer d.mu.Unlock()
	described := func(id catalog.ID, name string) system.Database {
		return system.Database{ID: id, Name: name, Size: func() (int64, error) { return d.size(name) }}
	}
	all := []system.Database{described(firstDatabaseID, Database)}
	for _, db := range d.list {
		all = append(all, described(db.ID, db.Name))
	}
	return all
}

func (d *databases) size(name string) (bytes int64, err error) {
	store, leave, err := d.connect(name)
	if err != nil {
		return 0, err
	}
	defer leave()
	txn := store.Begin()
	defer txn.Rollback()
	for _, table := range txn.Tables() {
		bytes += table.Contents.Bytes
	}
	return bytes, nil
}
