package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session/system"
	"github.com/tutti-sql/tutti/storage"
)

const (
	// databasesFolder has a store for each database but the first, named by its ID.
	databasesFolder = "databases"
	// databasesKey is where the first database's store lists the others.
	databasesKey = "databases"
)

// database is a catalog of its own, in a store that shares the first one's cache.
type database struct {
	// The tags are the stored format.
	ID   catalog.ID `json:"ID"`
	Name string     `json:"Name"`
	// Created says that its store has been made, so that a missing folder is a loss.
	Created bool `json:"Created,omitzero"`

	// store is nil until a client connects.
	store    *storage.Store
	sessions int
	state    databaseState
}

// databaseState is what a database's sessions share while the server runs.
type databaseState struct {
	cache system.Cache
	// resolved is done before the first session runs a statement.
	resolved sync.Once
}

// databases are those that CREATE DATABASE made.
type databases struct {
	first      *storage.Store
	firstState databaseState
	folder     string
	verify     func(folder string, mustExist bool) (*storage.Store, error)

	mu   sync.Mutex
	list []*database
}

// load reads the list and verifies each database's store. It changes nothing.
func (d *databases) load() error {
	txn := d.first.Begin()
	defer txn.Rollback()
	if stored := txn.Meta(databasesKey); stored != nil {
		if err := json.Unmarshal(stored, &d.list); err != nil {
			return sqlerr.New(sqlerr.DataCorrupted, "the stored list of databases is damaged: %v", err)
		}
	}
	for _, db := range d.list {
		store, err := d.verify(d.folderOf(db), db.Created)
		if err != nil {
			return fmt.Errorf(`database "%s": %w`, db.Name, err)
		}
		if err := store.Close(); err != nil {
			return err
		}
	}
	unlisted, err := d.unlisted()
	for _, db := range unlisted {
		if db.ID > d.first.LastID() {
			return sqlerr.New(sqlerr.DataCorrupted, `"%s" holds a database that is newer than the list of databases`,
				d.folderOf(db)).
				WithHint(
					"Put back the rest of the data folder, or restore a backup. To go on without that database, " +
						"move its folder away.")
		}
	}
	return err
}

// unlisted returns the databases that have a folder but are not in the list.
func (d *databases) unlisted() (found []*database, err error) {
	entries, err := os.ReadDir(d.folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		id, err := strconv.ParseUint(entry.Name(), 10, 32)
		if err == nil && !slices.ContainsFunc(d.list, func(db *database) bool { return db.ID == catalog.ID(id) }) {
			found = append(found, &database{ID: catalog.ID(id)})
		}
	}
	return found, nil
}

// recover removes what an interrupted DROP left. It opens all the stores if asked to, and else
// those that exist but are not marked as created, which are of an older format or from a crash.
func (d *databases) recover(openAll bool) error {
	dropped, err := d.unlisted()
	for _, db := range dropped {
		err = errors.Join(err, d.first.RemoveChild(d.folderOf(db)))
	}
	for _, db := range d.list {
		if _, missing := os.Stat(d.folderOf(db)); err == nil && (openAll || !db.Created && missing == nil) {
			err = d.ensureOpen(db)
		}
	}
	return err
}

func (d *databases) save(list []*database) error {
	stored, err := json.Marshal(list)
	if err != nil {
		return err
	}
	txn := d.first.Begin()
	defer txn.Rollback()
	if err := txn.SetMeta(databasesKey, stored); err != nil {
		return err
	}
	if err := txn.Commit(); err != nil {
		return err
	}
	d.list = list
	return nil
}

func (d *databases) folderOf(db *database) string {
	return filepath.Join(d.folder, strconv.FormatUint(uint64(db.ID), 10))
}

func (d *databases) find(name string) *database {
	if i := slices.IndexFunc(d.list, func(db *database) bool { return db.Name == name }); i >= 0 {
		return d.list[i]
	}
	return nil
}

func errNoDatabase(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

func (d *databases) ensureOpen(db *database) error {
	if db.store != nil {
		return nil
	}
	store, err := d.verify(d.folderOf(db), db.Created)
	if err != nil {
		return err
	}
	if err = recoverStore(store); err == nil && !db.Created {
		db.Created = true
		err = d.save(d.list)
		db.Created = err == nil
	}
	if err != nil {
		return errors.Join(err, store.Close())
	}
	db.store = store
	return nil
}

// connect returns a database's store, which cannot be dropped until leave is called.
func (d *databases) connect(name string) (store *storage.Store, leave func(), err error) {
	if name == Database {
		return d.first, func() {}, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	db := d.find(name)
	if db == nil {
		return nil, nil, errNoDatabase(name)
	}
	if err := d.ensureOpen(db); err != nil {
		return nil, nil, err
	}
	db.sessions++
	return db.store, sync.OnceFunc(func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		db.sessions--
	}), nil
}

// create only lists the database. Its store is made when a client first connects.
func (d *databases) create(name string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if name == Database || d.find(name) != nil {
		return sqlerr.New(sqlerr.DuplicateDatabase, `database "%s" already exists`, name)
	}
	txn := d.first.Begin()
	defer txn.Rollback()
	return d.save(append(slices.Clip(d.list), &database{ID: txn.Catalog.NewID(), Name: name}))
}

// drop gives the sessions of clients that have just left a moment to end, as PostgreSQL does.
func (d *databases) drop(name string) error {
	const patience, pause = time.Second, 20 * time.Millisecond
	for start := time.Now(); ; time.Sleep(pause) {
		err := d.dropUnused(name)
		if err == nil || sqlerr.From(err).Code != sqlerr.ObjectInUse || time.Since(start) > patience {
			return err
		}
	}
}

func (d *databases) dropUnused(name string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	db := d.find(name)
	switch {
	case name == Database:
		return sqlerr.New(sqlerr.DependentObjectsStillExist,
			"cannot drop database %s because it is required by the database system", name)
	case db == nil:
		return errNoDatabase(name)
	case db.sessions > 0:
		return sqlerr.New(sqlerr.ObjectInUse, `database "%s" is being accessed by other users`, name)
	}
	// Only an open store knows which resource disks hold its chunks.
	if err := d.ensureOpen(db); err != nil {
		return err
	}
	if err := d.save(slices.DeleteFunc(slices.Clone(d.list), func(other *database) bool {
		return other == db
	})); err != nil {
		return err
	}
	return db.store.Destroy()
}

func (d *databases) close() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, db := range d.list {
		if db.store != nil {
			err = errors.Join(err, db.store.Close())
		}
	}
	return err
}

// firstDatabaseID is the OID of the database that the first start makes.
const firstDatabaseID catalog.ID = 5

func (d *databases) stateOf(name string) *databaseState {
	d.mu.Lock()
	defer d.mu.Unlock()
	if db := d.find(name); db != nil {
		return &db.state
	}
	return &d.firstState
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
	for _, table := range txn.Catalog.Tables() {
		bytes += table.Contents.Bytes
	}
	return bytes, nil
}

func (d *databases) has(name string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return name == Database || d.find(name) != nil
}
