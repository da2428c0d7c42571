package cluster

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/storage/datadir"
	"github.com/tutti-sql/tutti/storage/objectstore"
	"github.com/tutti-sql/tutti/storage/scratch"
	"github.com/tutti-sql/tutti/storage/segment"
)

// Host is what a section leader has to work with.
type Host struct {
	// Name is the fastname of its nodes. Nodes may be empty: they only name its scratch disks.
	Name   string
	Nodes  configs.Nodes
	Bucket objectstore.Bucket
	// FileBuckets has the files that jobs may read here.
	FileBuckets connector.Folder
	// Data is its own folder.
	Data string
	// These are in bytes. With 0, Memory and ScratchLimit have no bound.
	Memory, ScratchLimit, ChunkCacheBytes int64
}

// leader runs the parts that Temporal brings to one host.
type leader struct {
	Host
	guest   *segment.Guest
	scratch *scratch.Space
	shares  memory.Shares
	budget  *memory.Budget
	// close may be called once no part is running.
	close func() error
}

func openLeader(host Host) (*leader, error) {
	data, err := filepath.Abs(host.Data)
	if err == nil {
		err = os.MkdirAll(data, 0o700)
	}
	if err != nil {
		return nil, err
	}
	lock, err := datadir.Lock(vfs.Default, data)
	if err != nil {
		return nil, err
	}
	l := &leader{Host: host, shares: memory.Divide(host.Memory)}
	chunks := objectstore.NewChunkCache(vfs.Default, data, host.ChunkCacheBytes)
	if l.scratch, err = scratch.New(vfs.Default, host.Nodes.ScratchFolders(data), host.ScratchLimit); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	l.budget = l.shares.NewBudget()
	l.guest = segment.NewGuest(segment.GuestOptions{
		Bucket: host.Bucket, ChunkCache: chunks, CacheBytes: l.shares.Cache, LoadBytes: l.shares.Load,
	})
	l.close = func() error {
		chunks.Close()
		return lock.Close()
	}
	return l, nil
}

// Lead makes this process a host's section leader, until ctx ends. It calls ready once it takes work.
func Lead(ctx context.Context, service Temporal, host Host, ready func()) (err error) {
	c, err := service.connect()
	if err != nil {
		return err
	}
	defer c.Close()
	l, err := openLeader(host)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	var parts sync.RWMutex
	defer parts.Lock() // waits for the parts that the workers' end has cancelled
	for _, queue := range []string{hostQueue(host.Name), anyHostQueue()} {
		w := worker.New(c, queue, worker.Options{
			Identity: host.Name, DisableWorkflowWorker: true, MaxHeartbeatThrottleInterval: heartbeatPause / 2,
		})
		w.RegisterActivityWithOptions(func(ctx context.Context, t task) (attempt, error) {
			parts.RLock()
			defer parts.RUnlock()
			return l.lead(ctx, t)
		}, activity.RegisterOptions{Name: activityName})
		if err := w.Start(); err != nil {
			return err
		}
		defer w.Stop()
	}
	ready()
	<-ctx.Done()
	return nil
}
