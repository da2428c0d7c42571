package join

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/scan"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

const (
	// partRows is how many rows a player gathers in one part of a table.
	partRows = 1 << 14
	// keySetProbes is the least number of rows that a table's key set is expected to serve.
	keySetProbes = 1 << 21
)

// Table is a Lookup's reference, which all players share (R12).
type Table struct {
	reference
	built   chan struct{}
	keySets []func() *scan.KeySet

	mu       sync.Mutex
	parts    []*column.Batch
	creators int // players that are still gathering
	users    int // players that are still matching
	seen     []bool
}

// NewTable returns the table for a match, to be filled by the players of the
// create stage and read by that many users.
func NewTable(match *physical.Match, create *physical.Stage, users int) *Table {
	t := &Table{
		reference: reference{match: match, columns: create.Output, lasting: true},
		built:     make(chan struct{}), creators: create.Partitions, users: users,
	}
	for _, key := range match.RightKeys {
		t.keySets = append(t.keySets, sync.OnceValue(func() *scan.KeySet {
			set := new(scan.KeySet)
			set.Fill(t.column(key), keySetProbes)
			return set
		}))
	}
	return t
}

func (t *Table) wait(ctx context.Context) error {
	select {
	case <-t.built:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// KeySet waits for the table and returns the values of one of its keys.
func (t *Table) KeySet(env *flow.Env, key int) (*scan.KeySet, error) {
	if err := env.Idle(func() error { return t.wait(env.Context) }); err != nil {
		return nil, err
	}
	return t.keySets[key](), nil
}

// NewCreator returns one player's part of the stage that fills the table.
func (t *Table) NewCreator(env *flow.Env, input []plan.ColumnID) flow.Consumer {
	return &creator{env: env, table: t, picker: flow.NewPicker(input, t.columns)}
}

type creator struct {
	flow.Sink
	env    *flow.Env
	table  *Table
	picker *flow.Picker
	parts  []*column.Batch
}

func (c *creator) Push(b *column.Batch) error {
	if n := len(c.parts); n == 0 || c.parts[n-1].Rows+b.Rows > partRows {
		part := c.env.NewBatch(c.table.columns)
		if n > 0 {
			for i, v := range part.Columns {
				v.Reserve(partRows, len(c.parts[n-1].Columns[i].Data)*9/8)
			}
		}
		c.parts = append(c.parts, part)
	}
	c.parts[len(c.parts)-1].Append(c.picker.Pick(b))
	c.env.Counts.RowsOut += int64(b.Rows)
	return nil
}

// Finish hands in the player's rows. The last player to do so builds the table.
func (c *creator) Finish() error {
	t := c.table
	t.mu.Lock()
	t.parts = append(t.parts, c.parts...)
	t.creators--
	last := t.creators == 0
	t.mu.Unlock()
	if !last {
		return nil
	}
	if err := t.build(c.env); err != nil {
		return err
	}
	c.env.Hold(t.size())
	close(t.built)
	return nil
}

// build joins the parts and indexes them. The stage's other players have ended,
// so a large table borrows their nodes.
func (t *Table) build(env *flow.Env) error {
	if len(t.parts) == 1 {
		t.rows, t.parts = t.parts[0], nil
		t.buildIndexes(false)
		return nil
	}
	t.rows = env.NewBatch(t.columns)
	for _, part := range t.parts {
		t.rows.Rows += part.Rows
	}
	if t.rows.Rows > maxReferenceRows {
		return errTooManyRows
	}
	indexed := plan.SetOf(t.match.RightKeys...)
	if r := t.match.Range; r != nil {
		indexed.Add(r.Low, r.High)
	}
	var others errgroup.Group
	others.SetLimit(env.Stage.Partitions)
	for i, id := range t.columns {
		if !indexed.Has(id) && t.rows.Rows > partRows {
			others.Go(func() (err error) {
				defer sqlerr.Recover(&err)
				t.joinParts(i)
				return nil
			})
		} else {
			t.joinParts(i)
		}
	}
	t.buildIndexes(false)
	defer func() { t.parts = nil }()
	return others.Wait()
}

func (t *Table) joinParts(col int) {
	v, bytes := t.rows.Columns[col], 0
	for _, part := range t.parts {
		bytes += len(part.Columns[col].Data)
	}
	v.Reserve(t.rows.Rows, bytes)
	for _, part := range t.parts {
		v.AppendOwned(part.Columns[col])
	}
}

// NewLookup returns one player's match of its left rows with the table. If the
// match gives right rows alone, they come as the piece numbered lastPiece.
func (t *Table) NewLookup(env *flow.Env, left []plan.ColumnID, lastPiece int, next flow.Consumer) flow.Consumer {
	return &lookup{newMatcher(env, t.match, left, t.columns, next), t, lastPiece}
}

type lookup struct {
	*matcher
	table     *Table
	lastPiece int
}

func (l *lookup) awaitTable() error {
	if l.ref != nil {
		return nil
	}
	if err := l.env.Idle(func() error { return l.table.wait(l.env.Context) }); err != nil {
		return err
	}
	l.use(&l.table.reference)
	return nil
}

func (l *lookup) Begin(piece int) error {
	if err := l.awaitTable(); err != nil {
		return err
	}
	return l.Consumer.Begin(piece)
}

func (l *lookup) End() error {
	if l.env.Stage.Sequential() {
		if err := l.pushRightAlone(); err != nil {
			return err
		}
	}
	return l.Consumer.End()
}

func (l *lookup) Finish() error {
	if l.env.Stage.Sequential() || !givesRightAlone(l.match.Kind) {
		return l.Consumer.Finish()
	}
	if err := l.awaitTable(); err != nil {
		return err
	}
	if l.shareSeen() {
		if err := flow.Piece(l.Consumer, l.lastPiece, l.pushRightAlone); err != nil {
			return err
		}
	}
	return l.Consumer.Finish()
}

// shareSeen adds the right rows that this player has seen to those of the players
// before it, and reports whether it is the last.
func (l *lookup) shareSeen() bool {
	t := l.table
	t.mu.Lock()
	defer t.mu.Unlock()
	for row, seen := range t.seen {
		l.seen[row] = l.seen[row] || seen
	}
	t.seen = l.seen
	t.users--
	return t.users == 0
}
