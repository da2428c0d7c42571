package stage

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/keytable"
	"github.com/tutti-sql/tutti/exec/spill"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Unseen passes on the rows that it has not met before, over any number of rounds.
//
// It remembers rows in a key table until memory runs out. From then on the rows that
// the table lacks wait for the end of the round, and are checked against a spilled list.
type Unseen struct {
	env     *flow.Env
	columns []plan.ColumnID
	give    func(*column.Batch) error
	table   *keytable.Table
	finder  *keytable.Finder // set once the table is full
	rows    *flow.Selector
	// seen has the rows that came after the table was full.
	seen, waiting spill.Run
	ids, unknown  []int32
}

// NewUnseen returns a filter that gives new rows of the columns to give.
func NewUnseen(env *flow.Env, columns []plan.ColumnID, give func(*column.Batch) error) *Unseen {
	return &Unseen{
		env: env, columns: columns, give: give, table: keytable.New(len(columns)),
		rows: env.NewSelector(columns, columns),
	}
}

// Push takes some of a round's rows.
func (u *Unseen) Push(b *column.Batch) error {
	u.ids = column.Resize(u.ids, b.Rows)
	if u.finder != nil {
		return u.putAside(b)
	}
	fresh := u.table.Insert(b, u.ids)
	if len(fresh) == 0 {
		return nil
	}
	if !u.env.Hold(2 * u.table.Size()) {
		u.finder = u.table.NewFinder()
	}
	return u.give(u.rows.Gather(b, fresh))
}

func (u *Unseen) putAside(b *column.Batch) error {
	u.finder.Find(b, u.ids)
	u.unknown = u.unknown[:0]
	for row, id := range u.ids {
		if id < 0 {
			u.unknown = append(u.unknown, int32(row))
		}
	}
	if len(u.unknown) == 0 {
		return nil
	}
	return u.waiting.Add(u.env, u.rows.Gather(b, u.unknown))
}

// EndRound gives the waiting rows that are new.
func (u *Unseen) EndRound() error {
	if u.waiting.Rows == 0 {
		return nil
	}
	defer u.waiting.Drop(u.env)
	s := newSifter(u)
	defer s.env.Hold(0)
	// A key's rows meet in the order that they came, so a seen row shuts out a waiting one.
	for flag, run := range []spill.Run{u.seen, u.waiting} {
		err := run.Each(u.env, u.env.Columns.Types(u.columns), func(b *column.Batch) error {
			return s.add(s.flagged(b, flag))
		})
		if err != nil {
			return err
		}
	}
	return s.table.Drain(s.add, func() error { return nil })
}

// sifter finds the first row of each key, among rows whose last column says whether they were waiting.
type sifter struct {
	*Unseen
	env   *flow.Env
	table *spill.Table
	plain *flow.Selector
	flags column.Vector
}

func newSifter(u *Unseen) *sifter {
	env := u.env.Fork()
	columns := append(slices.Clip(u.columns), env.Columns.Add("waiting", column.Bool.Type()))
	return &sifter{
		Unseen: u, env: env, table: spill.NewTable(env, columns, u.columns), plain: env.NewSelector(columns, u.columns),
	}
}

func (s *sifter) flagged(b *column.Batch, flag int) *column.Batch {
	s.flags.Reset(column.Bool.Type(), b.Rows)
	for i := range s.flags.Words {
		s.flags.Words[i] = int64(flag)
	}
	return &column.Batch{Rows: b.Rows, Columns: append(slices.Clip(b.Columns), &s.flags)}
}

func (s *sifter) add(b *column.Batch) error {
	b, _, fresh, err := s.table.Add(b)
	if err != nil || len(fresh) == 0 {
		return err
	}
	if !s.env.Hold(2 * s.table.Size()) {
		s.table.Close()
	}
	flags := b.Columns[len(s.columns)].Flat(new(column.Vector)).Words
	fresh = slices.DeleteFunc(slices.Clone(fresh), func(row int32) bool { return flags[row] == 0 })
	if len(fresh) == 0 {
		return nil
	}
	b = s.plain.Gather(b, fresh)
	if err := s.seen.Add(s.env, b); err != nil {
		return err
	}
	return s.give(b)
}
