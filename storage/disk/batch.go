package disk

import (
	"encoding/json"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tutti-sql/tutti/storage/keys"
)

// Batch is writes that reach a disk together. It keeps its errors until then.
type Batch struct {
	batch *pebble.Batch
	err   error
}

// Fail keeps the batch from being written, unless err is nil.
func (b *Batch) Fail(err error) { b.err = errors.Join(b.err, err) }

// Set gives a key a value.
func (b *Batch) Set(key, value []byte) { b.Fail(b.batch.Set(key, value, nil)) }

// SetJSON gives a key the JSON of a record.
func (b *Batch) SetJSON(key []byte, record any) {
	value, err := json.Marshal(record)
	b.Fail(err)
	b.Set(key, value)
}

// AppendTo adds bytes to the end of a key's value, without reading it.
func (b *Batch) AppendTo(key, value []byte) { b.Fail(b.batch.Merge(key, value, nil)) }

// Delete removes a key.
func (b *Batch) Delete(key []byte) { b.Fail(b.batch.Delete(key, nil)) }

// DeleteRange removes the keys from start up to end.
func (b *Batch) DeleteRange(start, end []byte) { b.Fail(b.batch.DeleteRange(start, end, nil)) }

// Write applies a batch. It is durable only after the next synced write.
func (d *Disk) Write(fill func(*Batch)) error {
	return d.modify(func(db *pebble.DB) error {
		b := Batch{batch: db.NewBatch()}
		fill(&b)
		if b.err == nil {
			b.Fail(b.batch.Commit(pebble.NoSync))
		}
		return errors.Join(b.err, b.batch.Close())
	})
}

// WriteSynced applies a batch, and returns once it is durable.
func (d *Disk) WriteSynced(fill func(*Batch)) error {
	synced, err := d.Start(fill)
	if err != nil {
		return err
	}
	return synced()
}

// Start puts a batch in the log. synced waits until it is durable. Pebble syncs once for all that wait.
func (d *Disk) Start(fill func(*Batch)) (synced func() error, err error) {
	var b Batch
	var number uint64
	err = d.modify(func(db *pebble.DB) error {
		b.batch, number = db.NewBatch(), d.writes+1
		fill(&b)
		if d.watermark != nil {
			b.Fail(b.batch.Merge(keys.WriteCount, writeCount{1, number}.encode(), nil))
		}
		if b.err != nil {
			return errors.Join(b.err, b.batch.Close())
		}
		err := db.ApplyNoSyncWait(b.batch, pebble.Sync)
		if err == nil {
			d.writes = number
		}
		return err
	})
	return func() error {
		if err := b.batch.SyncWait(); err != nil {
			return d.StopWrites(err)
		}
		if d.watermark != nil {
			d.watermark.raise(number)
		}
		return b.batch.Close()
	}, err
}

// Sync makes all earlier writes durable.
func (d *Disk) Sync() error {
	return d.WriteSynced(func(b *Batch) { b.Fail(b.batch.LogData(nil, nil)) })
}
