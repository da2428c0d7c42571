package memory

const (
	// Floor is what any holder may have without asking. It is part of a job's least need.
	Floor = 1 << 20
	// step is how much is drawn at a time, so that the shared lock stays cold.
	step = 1 << 19
)

// Kind says how a holder uses its memory.
type Kind uint8

const (
	// Working memory is a sort's, an aggregator's or a join piece's.
	Working Kind = iota
	// Resting memory stays while other stages work: a link's rows, a Lookup's table.
	// It may take only part of a job's share, so that those stages have room.
	Resting
	kinds
)

// Account is one holder's memory. Its zero value has no limit. It is not safe for
// several goroutines.
type Account struct {
	grant   *Grant
	kind    Kind
	holders int64
	drawn   int64
	refuse  bool
}

// NewAccount returns an empty account for one of that many holders that work side by side.
func (g *Grant) NewAccount(kind Kind, holders int) *Account {
	return &Account{grant: g, kind: kind, holders: int64(holders)}
}

// Refusing returns an account that makes its holder spill whatever it can.
func Refusing() *Account { return &Account{refuse: true} }

// Sibling returns an empty account on the same terms.
func (a *Account) Sibling() *Account {
	sibling := *a
	sibling.drawn = 0
	return &sibling
}

// Hold asks to hold that many bytes in all, and reports whether that is allowed.
// Asking for less gives back the difference. A holder that is refused must spill
// until it is allowed or holds the least that it can work with.
func (a *Account) Hold(bytes int) bool {
	if a.refuse || a.grant == nil {
		return !a.refuse || bytes == 0
	}
	wanted := (max(int64(bytes)-Floor, 0) + step - 1) / step * step
	if wanted == a.drawn {
		return true
	}
	g, b, more := a.grant, a.grant.budget, wanted-a.drawn
	b.change(func() {
		if !g.released && (more < 0 || a.fits(wanted, more)) {
			a.drawn, g.held[a.kind], b.charged = wanted, g.held[a.kind]+more, b.charged+more
		}
	})
	return a.drawn == wanted
}

// fits reports whether the job stays within its fair share, and the budget within
// its total. Jobs that are waiting count, so that running ones make room for them.
func (a *Account) fits(wanted, more int64) bool {
	g, b := a.grant, a.grant.budget
	share := g.ceiling()/int64(max(b.sharing+len(b.lanes[0].waiting), 1)) - g.need.Least
	if a.kind == Resting && 3*(g.held[Resting]+more) > 2*share {
		return false
	}
	return wanted*a.holders <= share && g.held[Working]+g.held[Resting]+more <= share && b.charged+more <= g.ceiling()
}
