package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	_ "gocloud.dev/blob/s3blob" // the driver for s3:// URLs

	"github.com/tutti-sql/tutti/cluster"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/connector/bucket"
	"github.com/tutti-sql/tutti/session"
)

// engine is a session.Engine that owns its connections to the bucket and to Temporal.
type engine struct {
	*session.Engine
	// closers are in the order of opening.
	closers []func() error
}

func openEngine(settings configs.Settings, changes ...func(*session.Options)) (_ *engine, err error) {
	e := new(engine)
	options, err := e.connect(settings)
	for _, change := range changes {
		change(&options)
	}
	if err == nil {
		e.Engine, err = session.Open(options)
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.closers = append(e.closers, e.Engine.Close)
	return e, nil
}

func (e *engine) connect(settings configs.Settings) (options session.Options, err error) {
	options = session.Options{
		Data: settings.Data, Files: settings.Files, Nodes: settings.Nodes, Memory: settings.Memory,
		ScratchLimit:    settings.ScratchLimit,
		ChunkCacheBytes: settings.ChunkCache,
	}
	if settings.Bucket != "" {
		objects, err := openBucket(settings)
		if err != nil {
			return options, err
		}
		options.Bucket, e.closers = objects, append(e.closers, objects.Close)
	}
	if settings.Temporal != "" {
		conductor, err := cluster.Connect(temporalOf(settings), options.Bucket)
		if err != nil {
			return options, fmt.Errorf("temporal: %w", err)
		}
		e.closers = append(e.closers, conductor.Close)
		options.Nodes, options.Cluster = settings.Nodes.OfConductor(),
			&session.Cluster{Nodes: settings.Nodes, Run: conductor.Run}
	}
	options.FileBuckets, err = openFileBuckets(settings)
	return options, err
}

// Close closes the database, and then the connections.
func (e *engine) Close() (err error) {
	for _, closeIt := range slices.Backward(e.closers) {
		err = errors.Join(err, closeIt())
	}
	return err
}

func openBucket(settings configs.Settings) (*cluster.Bucket, error) {
	objects, err := bucket.OpenPrefix(context.Background(), settings.Bucket, settings.AllowUnencrypted)
	if err != nil {
		return nil, fmt.Errorf("bucket: %w", err)
	}
	return cluster.NewBucket(objects), nil
}

func openFileBuckets(settings configs.Settings) (*bucket.Folder, error) {
	buckets, err := bucket.Open(context.Background(), strings.Fields(settings.FileBuckets), settings.AllowUnencrypted)
	if err != nil {
		return nil, fmt.Errorf("file-buckets: %w", err)
	}
	return buckets, nil
}

func temporalOf(settings configs.Settings) cluster.Temporal {
	return cluster.Temporal{Address: settings.Temporal, AllowUnencrypted: settings.AllowUnencrypted}
}
