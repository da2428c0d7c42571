package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxStates bounds an automaton's memory. One that reaches it is given up.
const maxStates = 2000

// Each ASCII character has a column in an automaton's table. Cells hold where the
// next state's row starts, or one of these.
const (
	columns = utf8.RuneSelf
	unknown = -1
	matched = -2
	tooMany = -3
)

// contexts has a character of each kind that assertions tell apart. The first states
// are the idle ones, without threads, after each of these.
var contexts = [...]rune{-1, '\n', 'a', ' '}

func contextOf(r rune) int32 {
	switch {
	case r < 0:
		return 0
	case r == '\n':
		return 1
	case syntax.IsWordChar(r):
		return 2
	}
	return 3
}

// automaton tells whether there is a match with one table look-up for each character.
// It is deterministic, and is built as the subjects lead through it.
type automaton struct {
	program *syntax.Prog
	table   []int32
	wide    map[transition]int32 // for characters past ASCII
	states  []state
	rows    map[string]int32
	visited []bool
}

type transition struct {
	row  int32
	next rune
}

// state is where the program's threads stand, and what kind of character came last.
type state struct {
	threads  []uint32
	previous rune
	atEnd    int32 // the step past the last character
}

// newAutomaton takes an expression that Go's regexp has accepted.
func newAutomaton(source string) (*automaton, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	a := &automaton{program: program, wide: map[transition]int32{}, rows: map[string]int32{}, visited: make([]bool, len(program.Inst))}
	for _, previous := range contexts {
		a.rowOf(nil, previous)
	}
	return a, nil
}

// run looks for a match that starts at from or later. Its outcome is matched, tooMany,
// or else something that is neither. No match starts before earliest.
func (a *automaton) run(s string, from int) (outcome int32, earliest int) {
	row, table := int32(0), a.table
	if from > 0 {
		row = contextOf(rune(s[from-1])) * columns
	}
	earliest = from
	for i := from; i < len(s); {
		if row < int32(len(contexts))*columns {
			earliest = i
		}
		if c := s[i]; c < columns {
			if next := table[row+int32(c)]; next >= 0 {
				row, i = next, i+1
				continue
			}
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if row = a.follow(row, r); row < 0 {
			return row, earliest
		}
		table, i = a.table, i+size
	}
	if a.states[row/columns].atEnd == unknown {
		next := a.step(row, -1)
		a.states[row/columns].atEnd = next
	}
	return a.states[row/columns].atEnd, earliest
}

func (a *automaton) follow(row int32, r rune) int32 {
	if r < columns {
		if a.table[row+r] == unknown {
			next := a.step(row, r)
			a.table[row+r] = next
		}
		return a.table[row+r]
	}
	next, known := a.wide[transition{row, r}]
	if !known {
		if len(a.wide) > maxStates*columns {
			return tooMany
		}
		next = a.step(row, r)
		a.wide[transition{row, r}] = next
	}
	return next
}

// step runs a state's threads, and a new one, over a character or the end.
func (a *automaton) step(row int32, r rune) int32 {
	from := a.states[row/columns]
	context := syntax.EmptyOpContext(from.previous, r)
	clear(a.visited)
	var threads []uint32
	for pending := append(slices.Clone(from.threads), uint32(a.program.Start)); len(pending) > 0; {
		at := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; a.visited[at] {
			continue
		}
		a.visited[at] = true
		switch inst := &a.program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			if r >= 0 && inst.MatchRune(r) {
				threads = append(threads, inst.Out)
			}
		}
	}
	slices.Sort(threads)
	return a.rowOf(slices.Compact(threads), contexts[contextOf(r)])
}

func (a *automaton) rowOf(threads []uint32, previous rune) int32 {
	key := []byte{byte(previous)}
	for _, at := range threads {
		key = binary.AppendUvarint(key, uint64(at))
	}
	row, known := a.rows[string(key)]
	if !known {
		if len(a.states) == maxStates {
			return tooMany
		}
		row = int32(len(a.table))
		a.rows[string(key)], a.states = row, append(a.states, state{threads, previous, unknown})
		a.table = append(a.table, slices.Repeat([]int32{unknown}, columns)...)
	}
	return row
}
