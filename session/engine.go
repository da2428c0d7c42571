// Package session takes each statement from its text to its commit. The path is the same whether it
// came over the wire or from a script.
package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/flat"
	"github.com/tutti-sql/tutti/connector/local"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/migrate"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/objectstore"
	"github.com/tutti-sql/tutti/storage/scratch"
)

const (
	// Database is the name of the first database, which holds the list of the others.
	Database = "tutti"
	// Superuser is the name of the first user.
	Superuser = "tutti"
)

// Options configures an Engine.
type Options struct {
	// Data is the folder that holds the database.
	Data string
	// Files is the only folder whose files COPY may use. It is empty for none.
	Files string
	// FileBuckets, if set, is the remote files that statements may use. The engine closes it.
	FileBuckets connector.Folder
	// Nodes defaults to one node.
	Nodes configs.Nodes
	// Memory is in bytes. With 0, each of its users takes its own default.
	Memory int64
	// ScratchLimit bounds the bytes that jobs have spilled at any time. 0 is no bound.
	ScratchLimit int64
	// ChunkRows, if set, overrides the size of stored chunks.
	ChunkRows int

	// Bucket, if set, holds the tables' data. ChunkCacheBytes of it are kept in the data folder.
	Bucket          objectstore.Bucket
	ChunkCacheBytes int64
	// MoveToBucket makes Open move there the data of every database.
	MoveToBucket bool
	// Salvage makes Open accept databases that have lost data, or are copies; see storage.Options.
	Salvage bool
	// Cluster may be set if Bucket is.
	Cluster *Cluster
}

// Engine is what the sessions of one server share. Goroutines may share it.
type Engine struct {
	store    *storage.Store
	nodes    configs.Nodes
	working  []string
	cluster  *Cluster
	chunks   *objectstore.ChunkCache
	shares   memory.Shares
	budget   *memory.Budget
	scratch  *scratch.Space
	files    *local.Folder
	buckets  connector.Folder
	inferrer flat.Inferrer
	history  history
	designs  *designs
	roles    roles

	databases    databases
	backends     backends
	sessionCount atomic.Int64
	// tableLockers counts the sessions that are within MySQL's LOCK TABLES.
	tableLockers atomic.Int32
}

// Open opens the database in a folder, making it if there is none.
func Open(options Options) (*Engine, error) {
	e := &Engine{
		nodes: options.Nodes, buckets: options.FileBuckets, cluster: options.Cluster,
		shares: memory.Divide(options.Memory),
	}
	e.budget = e.shares.NewBudget()
	if len(e.nodes) == 0 {
		e.nodes = configs.LocalNodes(1)
	}
	e.working = e.nodes.Working()
	if err := e.open(options); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engine) open(options Options) error {
	data, err := filepath.Abs(options.Data)
	if err != nil {
		return err
	}
	if options.Files != "" {
		if e.files, err = local.Open(options.Files); err != nil {
			return fmt.Errorf("files folder: %w", err)
		}
	}
	if err := os.MkdirAll(data, 0o700); err != nil {
		return fmt.Errorf("data folder: %w", err)
	}
	e.chunks = objectstore.NewChunkCache(vfs.Default, data, options.ChunkCacheBytes)
	if err := e.openStores(data, options); err != nil {
		return err
	}
	if e.scratch, err = scratch.New(vfs.Default, e.nodes.ScratchFolders(data), options.ScratchLimit); err != nil {
		return err
	}
	e.designs, err = openDesigns(filepath.Join(data, designsFolder))
	return err
}

// openStores changes nothing until the store of every database has been verified.
func (e *Engine) openStores(data string, options Options) (err error) {
	d := &e.databases
	d.folder = filepath.Join(data, databasesFolder)
	d.verify = func(folder string, mustExist bool) (*storage.Store, error) {
		return storage.Verify(folder, storage.Options{
			Disks:      e.nodes.Disks(folder),
			CacheBytes: e.shares.Cache,
			LoadBytes:  e.shares.Load,
			ChunkRows:  options.ChunkRows,

			Migrate:         migrate.Run,
			CompactionPause: compactionPause,
			ReserveLoad:     e.reserveLoad,

			Parent: e.store, MustExist: mustExist, Salvage: options.Salvage,
			Bucket: options.Bucket, ChunkCache: e.chunks, MoveToBucket: options.MoveToBucket,
		})
	}
	if e.store, err = d.verify(data, false); err != nil {
		return err
	}
	d.first = e.store
	if err := e.roles.load(e.store); err != nil {
		return err
	}
	if err := d.load(); err != nil {
		return err
	}
	if err := recoverStore(e.store); err != nil {
		return err
	}
	return d.recover(options.MoveToBucket || options.Salvage)
}

func recoverStore(store *storage.Store) error {
	if err := store.Recover(); err != nil {
		return err
	}
	return dropTemporary(store)
}

// Close closes the database. Every session must be closed first.
func (e *Engine) Close() error {
	var errs []error
	if e.designs != nil {
		errs = append(errs, e.designs.close())
	}
	if e.store != nil {
		errs = append(errs, e.databases.close(), e.store.Close())
	}
	e.chunks.Close()
	if e.buckets != nil {
		errs = append(errs, e.buckets.Close())
	}
	if e.files != nil {
		errs = append(errs, e.files.Close())
	}
	return errors.Join(errs...)
}

// nodeNames names the nodes of a session that asks for count of them, or for all
// with 0. Nodes are logical, so it may ask for more than are configured.
func (e *Engine) nodeNames(count int) []string {
	if count == 0 {
		count = len(e.working)
	}
	names := slices.Clip(e.working[:min(count, len(e.working))])
	for number := len(names) + 1; len(names) < count; number++ {
		name := configs.NodeName(number)
		if !slices.ContainsFunc(e.nodes, func(n configs.Node) bool { return n.Name == name }) {
			names = append(names, name)
		}
	}
	return names
}

// compactionPause is the time between a store's looks for tables to compact.
const compactionPause = 500 * time.Millisecond

// reserveLoad admits a compaction as it would a job that loads a table.
func (e *Engine) reserveLoad(ctx context.Context) (release func(), err error) {
	grant, err := e.budget.Admit(ctx, memory.Need{Least: e.shares.Load})
	return grant.Release, err
}
