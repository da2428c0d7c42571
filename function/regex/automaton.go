package regex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// cell is a transition: where the next state's row starts in the table, with flags in the low bits.
type cell int32

const (
	// accepts says that a match ends before the transition's character.
	accepts cell = 1 << iota
	// idles says that no match is under way after it.
	idles
	// takesAll says that a match will end where the text does, whatever comes before.
	takesAll
	cellFlags = accepts | idles | takesAll

	unknown cell = -1
	// dead is the row of the state from which nothing matches.
	dead cell = 0

	// A row has a column for each ASCII character and one for the end of the text.
	endColumn = utf8.RuneSelf
	columns   = endColumn + cellFlags + 1
)

// automaton is a deterministic automaton, built by subset construction as the subjects lead through it.
type automaton struct {
	expr *expr
	dir  direction
	// floating lets a match start anywhere.
	floating bool
	pool     *statePool

	// The rest is made when it is needed, and may be dropped at any transition.
	*program
	table  []cell
	wide   map[transition]cell // for characters past ASCII
	states []state
	rows   map[string]cell
	starts [neighbors]cell
}

type transition struct {
	row  cell
	next rune
}

// state is where the program's threads stand, and what is known of the position.
type state struct {
	threads []int32
	last    neighbor
	// looks has a bit for each lookaround that holds here. A transition leads to a state without any,
	// which has those with some as its variants.
	looks    uint64
	variants []cell
}

// statePool bounds the memory of an expression's automata, of which one runs at a time.
type statePool struct {
	members []*automaton
	bytes   int
	// work counts the characters read and the instructions followed.
	work int
	scratch
}

// scratch is the buffers of a step.
type scratch struct {
	visited          positions
	pending, threads []int32
	key              []byte
}

const maxPoolBytes = 2 << 20

// prepare makes the program, if there is none.
func (a *automaton) prepare() {
	if a.program == nil {
		a.program = compile(a.expr, a.dir)
		a.pool.work += len(a.instructions)
		a.pool.restart(a)
	}
}

// restart makes a a member without states. It empties the pool first if that is full.
func (p *statePool) restart(a *automaton) {
	const instructionBytes = 16
	kept := a.program
	if p.isFull() {
		for _, m := range p.members {
			*m = automaton{expr: m.expr, dir: m.dir, floating: m.floating, pool: p}
		}
		p.members, p.bytes = p.members[:0], 0
	}
	p.members = append(p.members, a)
	p.bytes += min(instructionBytes*len(kept.instructions), maxPoolBytes/2)
	a.program = kept
	if a.rows == nil {
		a.rows = map[string]cell{}
	}
	a.table, a.states = append(a.table, make([]cell, columns)...), append(a.states, state{})
}

// reuse takes the memory of an automaton that will not run again, for patterns that change with each row.
func (a *automaton) reuse(old *automaton) {
	clear(old.rows)
	a.rows, a.table, a.states = old.rows, old.table[:0], old.states[:0]
	a.pool.scratch = old.pool.scratch
}

func (p *statePool) isFull() bool { return p.bytes > maxPoolBytes }

// startRow returns the row from which to read on after a character.
func (a *automaton) startRow(last rune) cell {
	a.prepare()
	n := a.neighborOf(last)
	if a.starts[n] == dead {
		var threads []int32
		if !a.floating {
			threads = []int32{a.start}
		}
		row := a.rowOf(state{threads: threads, last: n})
		a.starts[n] = row
	}
	return a.starts[n]
}

// follow returns the transition from a row over a character. Only its row is valid afterwards.
func (a *automaton) follow(row cell, r rune) cell {
	at := row + cell(r)
	if r == noCharacter {
		at = row + endColumn
	}
	if r < utf8.RuneSelf && a.table[at] != unknown {
		return a.table[at]
	}
	if next, known := a.wide[transition{row, r}]; known {
		return next
	}
	from := a.states[row/columns]
	if a.pool.isFull() {
		a.pool.restart(a)
		return a.step(from, r)
	}
	next := a.step(from, r)
	if r < utf8.RuneSelf {
		a.table[at] = next
		return next
	}
	const entryBytes = 24
	if a.wide == nil {
		a.wide = map[transition]cell{}
	}
	a.wide[transition{row, r}] = next
	a.pool.bytes += entryBytes
	return next
}

// variant returns the row that is like another, but where these lookarounds hold.
func (a *automaton) variant(row cell, looks uint64) cell {
	plain := a.states[row/columns]
	for _, v := range plain.variants {
		if a.states[v/columns].looks == looks {
			return v
		}
	}
	v := a.rowOf(state{threads: plain.threads, last: plain.last, looks: looks})
	a.states[row/columns].variants = append(plain.variants, v)
	return v
}

// step runs a state's threads over a character.
func (a *automaton) step(from state, r rune) (next cell) {
	p, coming := a.pool, a.neighborOf(r)
	before, after := from.last, coming
	if a.dir == backward {
		before, after = after, before
	}
	pending, threads := append(p.pending[:0], from.threads...), p.threads[:0]
	if a.floating {
		pending = append(pending, a.start)
	}
	for p.visited.reset(len(a.instructions)); len(pending) > 0; p.work++ {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if p.visited.has(int(at)) {
			continue
		}
		p.visited.add(int(at))
		switch i := a.instructions[at]; {
		case at == accepted:
			next = accepts
		case i.test == nil:
			pending = append(pending, i.next, i.other)
		case i.test.op == opSet:
			if r != noCharacter && i.test.set.has(r) {
				threads = append(threads, i.next)
			}
		case i.test.op == opAssert && i.test.holds.between(before, after),
			i.test.op == opLook && from.looks>>i.test.look&1 != 0:
			pending = append(pending, i.next)
		}
	}
	p.pending, p.threads = pending, threads
	if len(threads) == 0 {
		if !a.floating {
			return next | dead
		}
		next |= idles
	}
	if a.takeAll != 0 && slices.Contains(threads, a.takeAll) {
		next |= takesAll
	}
	slices.Sort(threads)
	return next | a.rowOf(state{threads: slices.Compact(threads), last: coming})
}

// rowOf returns the row of a state, which it adds if it is new.
func (a *automaton) rowOf(s state) cell {
	key := binary.AppendUvarint(append(a.pool.key[:0], byte(s.last)), s.looks)
	for _, at := range s.threads {
		key = binary.AppendUvarint(key, uint64(at))
	}
	a.pool.key = key
	row, known := a.rows[string(key)]
	if !known {
		row, s.threads = cell(len(a.table)), slices.Clone(s.threads)
		a.rows[string(key)], a.states = row, append(a.states, s)
		a.table = append(a.table, unknownRow...)
		a.pool.bytes += 4*(int(columns)+len(s.threads)) + len(key)
	}
	return row
}

var unknownRow = slices.Repeat([]cell{unknown}, int(columns))

// positions is a set of small numbers.
type positions []uint64

// reset empties the set, and makes room for the numbers up to highest.
func (p *positions) reset(highest int) {
	*p = slices.Grow((*p)[:0], highest/64+1)[:highest/64+1]
	clear(*p)
}

func (p positions) add(i int)      { p[i/64] |= 1 << (i % 64) }
func (p positions) has(i int) bool { return p[i/64]>>(i%64)&1 != 0 }
