package join

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/keytable"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/exec/spill"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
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
	built    chan struct{}
	keySets  []func() *dynamic.KeySet
	creators atomic.Int32 // players that are still gathering

	mu       sync.Mutex
	parts    []*column.Batch
	users    int // players that are still matching
	seen     bitmap
	rowCount int64 // of the spilled rows
	held     int   // bytes
	account  *memory.Account

	// spilled says that the table outgrew its memory. Its rows are then in runs.
	spilled bool
	runs    [spill.FanOut]spill.Run
}

// NewTable returns the table for a match, to be filled by the players of the
// create stage and read by that many users.
func NewTable(
	match *physical.Match, create *physical.Stage, columns *plan.Columns, users int, account *memory.Account,
) *Table {
	t := &Table{
		reference: reference{match: match, columns: create.Output, lasting: true},
		built:     make(chan struct{}), users: users, account: account,
	}
	t.creators.Store(int32(create.Partitions))
	for _, key := range match.RightKeys {
		t.offerKeySet(func(set *dynamic.KeySet) { set.Fill(t.column(key), keySetProbes) })
	}
	for _, limit := range match.Limits {
		t.offerKeySet(func(set *dynamic.KeySet) {
			set.Limit(columns.Type(limit.Left), t.column(limit.Right), limit.Upper)
		})
	}
	return t
}

func (t *Table) offerKeySet(fill func(*dynamic.KeySet)) {
	t.keySets = append(t.keySets, sync.OnceValue(func() *dynamic.KeySet {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.rows == nil {
			return dynamic.Everything()
		}
		set := new(dynamic.KeySet)
		fill(set)
		return set
	}))
}

func (t *Table) wait(ctx context.Context) error {
	select {
	case <-t.built:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Built reports whether the table is complete.
func (t *Table) Built() bool {
	select {
	case <-t.built:
		return true
	default:
		return false
	}
}

// Keep lets any number of users come and go until the caller releases the table. The
// match must give no right rows alone.
func (t *Table) Keep() { t.users = math.MaxInt }

// Release frees a table that has no users left. Key sets, which other scans may
// still ask for, then pass everything.
func (t *Table) Release(env *flow.Env) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rows, t.main, t.nullLast, t.anyLast = nil, index{}, index{}, index{}
	t.account.Hold(0)
	dropAll(env, &t.runs)
}

// KeySet waits for the table and returns the values of one of its keys.
func (t *Table) KeySet(env *flow.Env, key int) (*dynamic.KeySet, error) {
	if err := env.Idle(func() error { return t.wait(env.Context) }); err != nil {
		return nil, err
	}
	return t.keySets[key](), nil
}

// grow reports whether the table may take more bytes. Once refused, it spills.
func (t *Table) grow(bytes int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.held += bytes
	t.spilled = t.spilled || !t.account.Hold(t.held)
	return !t.spilled
}

// build joins the parts and indexes them. The stage's other players have ended,
// so a large table borrows their nodes.
func (t *Table) build(env *flow.Env) error {
	if len(t.parts) == 1 {
		t.rows, t.parts = t.parts[0], nil
		for col, v := range t.rows.Columns {
			t.rows.Columns[col] = recoded(v)
		}
		t.buildIndexes(false)
		return nil
	}
	t.rows = env.NewBatch(t.columns)
	for _, part := range t.parts {
		t.rows.Rows += part.Rows
	}
	_, searched := t.match.Searched()
	indexed := plan.SetOf(append(searched, t.match.RightKeys...)...)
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
	err := others.Wait()
	flow.Recycle(t.parts)
	t.parts = nil
	return err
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
	*v = *recoded(v)
}

// recoded gives a dictionary to strings that evidently came from some: they have
// fewer bytes than rows. Later stages then work once for each different value.
func recoded(v *column.Vector) *column.Vector {
	if !v.Type.Kind.IsString() || !column.KeyIsValue(v.Type) || len(v.Data) >= v.Len() {
		return v
	}
	coded, dict := &column.Vector{Type: v.Type, Spans: true, Nulls: v.Nulls}, column.NewVector(v.Type)
	coded.Words = make([]int64, 0, v.Len())
	table, ids := keytable.New(1), make([]int32, indexBatchRows)
	_ = flow.EachWindow(&column.Batch{Rows: v.Len(), Columns: []*column.Vector{v}}, indexBatchRows,
		func(b *column.Batch) error {
			dict.AppendRows(b.Columns[0], table.Insert(b, ids))
			for _, id := range ids[:b.Rows] {
				coded.Words = append(coded.Words, int64(id))
			}
			return nil
		})
	coded.Dict = dict
	return coded
}
