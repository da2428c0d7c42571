package cluster

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/physical"
)

const (
	// A part gathers about gatheredBytes for all its readers before it stores any block.
	gatheredBytes                = 32 << 20
	minBlockBytes, maxBlockBytes = 256 << 10, 4 << 20
	// transfers is how many blocks a part stores at once, and how many each of its inputs fetches ahead.
	transfers = 4
)

// exchange is one attempt's exec.Exchange. The frames for each reader are stored as numbered blocks.
type exchange struct {
	folder     folder
	task       task
	attempt    string
	blockBytes int
	outlets    map[physical.VirtualDataSet][]outlet

	uploads *errgroup.Group
	// uploading ends with the first upload that fails.
	uploading context.Context
}

// outlet gathers the frames for one part of a reading section.
type outlet struct {
	mu     sync.Mutex
	block  []byte
	blocks int
}

// runPart runs one attempt at a task, as a share of the job, and returns what it left in the bucket.
func runPart(
	ctx context.Context, f folder, job *exec.Job, t task, name string, changes []exec.Change,
) (exec.Result, attempt, error) {
	section := &job.Score.Sections[t.Section]
	x := newExchange(ctx, f, job.Score, t, name)
	job.Share = &exec.Share{
		Section: section, Part: t.Part, Exchange: x, Pieces: map[physical.VirtualDataSet]int{}, Changes: changes,
	}
	for _, in := range t.Inputs {
		job.Share.Pieces[in.Set] = in.Pieces
	}
	job.BufferBytes += x.memory()
	result, err := exec.Run(ctx, job)
	if err != nil {
		_ = x.uploads.Wait() // the attempt's blocks are of no use
		return result, attempt{}, err
	}
	done := attempt{Name: name}
	for _, set := range section.Outputs {
		done.Outputs = append(done.Outputs, output{Set: set, Pieces: result.Handover.Pieces[set], Blocks: x.flush(set)})
	}
	return result, done, x.uploads.Wait()
}

func newExchange(ctx context.Context, f folder, score *physical.Score, t task, name string) *exchange {
	x := &exchange{folder: f, task: t, attempt: name, outlets: map[physical.VirtualDataSet][]outlet{}}
	for _, set := range score.Sections[t.Section].Outputs {
		parts := 1
		if receiver := score.Receiver(set); receiver != nil {
			parts = len(receiver.Hosts)
		}
		x.outlets[set] = make([]outlet, parts)
	}
	x.blockBytes = min(max(gatheredBytes/max(x.readers(), 1), minBlockBytes), maxBlockBytes)
	x.uploads, x.uploading = errgroup.WithContext(ctx)
	x.uploads.SetLimit(transfers)
	return x
}

func (x *exchange) readers() (n int) {
	for _, outlets := range x.outlets {
		n += len(outlets)
	}
	return n
}

// memory returns the bytes of the blocks that are being gathered, stored or fetched.
func (x *exchange) memory() int64 {
	return int64(x.blockBytes*(x.readers()+transfers*min(x.readers(), 1)) +
		maxBlockBytes*transfers*min(len(x.task.Inputs), 1))
}

func blockName(attempt string, set physical.VirtualDataSet, part, block int) string {
	return fmt.Sprintf("link-%s-%d.%d-%d-%d", attempt, set.To, set.Input, part, block)
}

// Send implements exec.Exchange.
func (x *exchange) Send(set physical.VirtualDataSet, part int, frame []byte) error {
	o := &x.outlets[set][part]
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.block) > 0 && len(o.block)+len(frame)+checksumBytes > x.blockBytes {
		x.upload(set, part)
		o.block = make([]byte, 0, x.blockBytes)
	}
	o.block = append(o.block, frame...)
	return context.Cause(x.uploading)
}

func (x *exchange) upload(set physical.VirtualDataSet, part int) {
	o := &x.outlets[set][part]
	name, block := blockName(x.attempt, set, part, o.blocks), o.block
	o.block, o.blocks = nil, o.blocks+1
	x.uploads.Go(func() error { return x.folder.put(x.uploading, name, block) })
}

// flush starts to store a data set's last blocks, and returns how many each reader has.
func (x *exchange) flush(set physical.VirtualDataSet) (blocks []int) {
	for part := range x.outlets[set] {
		if len(x.outlets[set][part].block) > 0 {
			x.upload(set, part)
		}
		blocks = append(blocks, x.outlets[set][part].blocks)
	}
	return blocks
}

// Receive implements exec.Exchange.
func (x *exchange) Receive(ctx context.Context, set physical.VirtualDataSet, take func(block []byte) error) error {
	type fetched struct {
		block []byte
		err   error
	}
	var fetches sync.WaitGroup
	defer fetches.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var ahead []chan fetched
	for names := x.task.blocksOf(set); len(names)+len(ahead) > 0; ahead = ahead[1:] {
		for ; len(names) > 0 && len(ahead) < transfers; names = names[1:] {
			name, arrived := names[0], make(chan fetched, 1)
			ahead = append(ahead, arrived)
			fetches.Go(func() {
				block, err := x.folder.get(ctx, name)
				arrived <- fetched{block, err}
			})
		}
		next := <-ahead[0]
		if next.err == nil {
			next.err = take(next.block)
		}
		if next.err != nil {
			return next.err
		}
	}
	return nil
}
