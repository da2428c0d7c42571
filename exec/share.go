package exec

import (
	"context"
	"errors"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/link"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/storage/segment"
	"github.com/tutti-sql/tutti/storage/txn"
)

// Share is what one process runs of a score that uses several hosts: one part of one section.
type Share struct {
	Section  *physical.Section
	Part     int
	Exchange Exchange
	// Pieces has, for each of the section's inputs, how many its producers gave.
	Pieces map[physical.VirtualDataSet]int
	// Changes are those that the hosts prepared. The last section makes them.
	Changes []Change
}

// Exchange carries the rows of the data sets that pass between processes.
type Exchange interface {
	// Send borrows a frame for one part of the reading section. Goroutines may call it at once.
	Send(set physical.VirtualDataSet, part int, frame []byte) error
	// Receive gives away, in blocks, the frames that were sent to this part.
	Receive(ctx context.Context, set physical.VirtualDataSet, take func(block []byte) error) error
}

// Handover is what the later sections need to know of a share that has run.
type Handover struct {
	// Pieces has, for each of the section's outputs, how many all its parts give.
	Pieces  map[physical.VirtualDataSet]int
	Changes []Change
}

// Change is what one part's players gathered in a Write. It has no effect until it is made.
type Change struct {
	Stage physical.StageID
	Rows  int64
	Added segment.Added
	Named txn.Named
	// Spared is for an upsert's sparer what Named is for the deleter.
	Spared txn.Named
}

// plays reports whether this process has the player of an operator's partition.
func (j *Job) plays(operator, partition int) bool {
	return j.Share == nil || j.Share.Section.Plays(j.Share.Part, operator, partition)
}

// playersHere counts, for each stage, the players that this process has. It is nil if it has all.
func (j *Job) playersHere() []int {
	if j.Share == nil {
		return nil
	}
	counts := make([]int, len(j.Score.Stages))
	for _, i := range j.Share.Section.Operators {
		op := &j.Score.Operators[i]
		for partition := range op.Nodes {
			for _, id := range op.Stages {
				if j.plays(i, partition) {
					counts[id]++
				}
			}
		}
	}
	return counts
}

func (c *conductor) playersOf(id physical.StageID) int {
	if c.here == nil {
		return c.Score.Stages[id].Partitions
	}
	return c.here[id]
}

// owns returns which of so many pieces that reach a stage are this process's, or nil if all are.
func (c *conductor) owns(id physical.StageID, pieces int) func(piece int) bool {
	if c.Score.Stages[id].Site != physical.Hosts {
		return nil
	}
	return func(piece int) bool { return c.Share.Section.Owner(piece, pieces) == c.Share.Part }
}

// isEnd reports whether a stage's rows leave the process, which must then wait for all of them.
func (c *conductor) isEnd(id physical.StageID) bool {
	return c.Score.Stages[id].Final() || c.Share != nil && slices.ContainsFunc(c.stages[id].outputs, c.Score.Crosses)
}

// newLink makes the ends of a link that are in this process.
func (c *conductor) newLink(set physical.VirtualDataSet, config link.Config) *link.Link {
	if !c.Score.Crosses(set) {
		return link.New(c.ctx, config)
	}
	if c.playersOf(set.To) > 0 {
		config.Buffered, config.ProducedPieces = true, c.Share.Pieces[set]
		config.Inlet = &link.Inlet{Consumers: c.playersOf(set.To), Owns: c.owns(set.To, config.Pieces())}
		return link.New(c.ctx, config)
	}
	receiver, pieces := c.Score.Receiver(set), config.Pieces()
	config.Send = func(queue int, frame []byte) error {
		return c.Share.Exchange.Send(set, receiver.Owner(queue, pieces), frame)
	}
	return link.New(c.ctx, config)
}

// receive is the one producer of a link that comes from other processes.
func (c *conductor) receive(set physical.VirtualDataSet) {
	l := c.links[set]
	defer l.ProducerLeft()
	fill := func() (err error) {
		defer sqlerr.Recover(&err)
		return c.Share.Exchange.Receive(c.ctx, set, l.Fill)
	}
	if err := fill(); err != nil && !errors.Is(err, flow.ErrEnough) {
		c.stop(err)
	}
}

// handOver concludes a share that is not the last.
func (c *conductor) handOver(ctx context.Context) (h Handover, err error) {
	h.Pieces = map[physical.VirtualDataSet]int{}
	for _, set := range c.Share.Section.Outputs {
		h.Pieces[set] = c.links[set].ProducedPieces
	}
	for _, e := range c.effects {
		change := Change{Stage: e.stage, Rows: c.rowsInto(e.stage)}
		// The writer goes first: if it finds a key twice, abortEffects asks the deleter why.
		if e.writer != nil {
			change.Added, err = e.writer.HandOver(ctx)
		}
		if e.deleter != nil && err == nil {
			change.Named, err = e.deleter.HandOver()
		}
		if e.sparer != nil && err == nil {
			change.Spared, err = e.sparer.HandOver()
		}
		if err != nil {
			return h, err
		}
		h.Changes = append(h.Changes, change)
	}
	return h, nil
}

// adopt gives a Write what the hosts gathered for it.
func (e *effect) adopt(changes []Change) {
	for _, change := range changes {
		if change.Stage != e.stage {
			continue
		}
		e.adopted += change.Rows
		if e.deleter != nil {
			e.deleter.Adopt(change.Named)
		}
		if e.sparer != nil {
			e.sparer.Adopt(change.Spared)
		}
		if e.writer != nil {
			e.writer.Adopt(change.Added)
		}
	}
}
