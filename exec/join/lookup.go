package join

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// NewLookup returns one player's match of its left rows with the table. If the
// match gives right rows alone, they come as the stage's last piece.
//
// If the table outgrew its memory the Lookup becomes a Join (R15): it spills the
// player's left rows, and gives all their pieces at the end.
func (t *Table) NewLookup(env *flow.Env, left []plan.ColumnID, next flow.Consumer) flow.Consumer {
	return &lookup{matcher: newMatcher(env, t.match, left, t.columns, next), table: t, leftColumns: left}
}

type lookup struct {
	*matcher
	table       *Table
	leftColumns []plan.ColumnID

	spilled *spilledMatch
	pieces  []leftPiece
}

func (l *lookup) awaitTable() error {
	if l.ref != nil || l.spilled != nil {
		return nil
	}
	if err := l.env.Idle(func() error { return l.table.wait(l.env.Context) }); err != nil {
		return err
	}
	if l.table.spilled {
		l.spilled = newSpilledMatch(l.env, l.match, l.leftColumns, l.table.columns, l.Consumer)
	} else {
		l.use(&l.table.reference)
	}
	return nil
}

// deferred reports whether the pieces are given only at the end.
func (l *lookup) deferred() bool {
	return l.spilled != nil && !l.env.Stage.Sequential() && !l.env.Prompt
}

func (l *lookup) Begin(piece int) error {
	if err := l.awaitTable(); err != nil {
		return err
	}
	if l.deferred() {
		l.pieces = append(l.pieces, leftPiece{piece: piece})
		return nil
	}
	return l.Consumer.Begin(piece)
}

func (l *lookup) Push(b *column.Batch) error {
	if l.spilled != nil {
		return l.spilled.pushLeft(b)
	}
	return l.matcher.Push(b)
}

func (l *lookup) End() error {
	if l.deferred() {
		l.pieces[len(l.pieces)-1].end = l.spilled.left.count
		return nil
	}
	if err := l.matchSpilled(); err != nil {
		return err
	}
	if l.env.Stage.Sequential() {
		if err := l.pushAlone(); err != nil {
			return err
		}
	}
	return l.Consumer.End()
}

func (l *lookup) matchSpilled() error {
	if l.spilled == nil {
		return nil
	}
	return l.spilled.matchAll(&l.table.runs, l.pieces)
}

func (l *lookup) pushAlone() error {
	if l.spilled != nil {
		return l.spilled.pushRightAlone(&l.table.runs)
	}
	return l.pushRightAlone()
}

func (l *lookup) Finish() error {
	if err := l.awaitTable(); err != nil {
		return err
	}
	if l.deferred() {
		if err := l.matchSpilled(); err != nil {
			return err
		}
	}
	if l.leave() {
		if !l.env.Stage.Sequential() && physical.GivesRightAlone(l.match.Kind) {
			if err := flow.Piece(l.Consumer, l.env.Pieces-1, l.pushAlone); err != nil {
				return err
			}
		}
		l.table.Release(l.env)
	}
	return l.Consumer.Finish()
}

// leave adds the right rows that this player has seen to those of the players
// before it, and reports whether it is the last.
func (l *lookup) leave() (last bool) {
	t := l.table
	t.mu.Lock()
	defer t.mu.Unlock()
	t.users--
	if l.spilled != nil {
		t.seen.add(l.spilled.seen)
		l.spilled.seen = t.seen
	} else if l.seen != nil {
		t.seen.write(0, l.seen)
		l.seen = t.seen.read(l.seen, 0, len(l.seen))
	}
	return t.users == 0
}
