package accumulate

import "github.com/tutti-sql/tutti/column"

// NumericChoice is Choice for numerics that need not be words. It works on words
// for as long as all come as words of one scale.
type NumericChoice struct {
	words   *Words
	general *Choice
	// hasScale says that words has its scale, and isGeneral that general has taken over.
	hasScale, isGeneral bool
}

// NewNumericChoice returns the state of Min, Max or First.
func NewNumericChoice(operation Operation, result column.Type) *NumericChoice {
	return &NumericChoice{words: NewWords(operation, result, result), general: NewChoice(operation, result)}
}

// Resize adds empty groups.
func (n *NumericChoice) Resize(groups int) {
	if n.isGeneral {
		n.general.Resize(groups)
	} else {
		n.words.Resize(groups)
	}
}

// Clear drops all groups.
func (n *NumericChoice) Clear() {
	n.words.Clear()
	n.general.Clear()
	n.hasScale, n.isGeneral = false, false
}

// Size returns the bytes in use.
func (n *NumericChoice) Size() int { return n.words.Size() + n.general.Size() }

// Add offers each row to its group.
func (n *NumericChoice) Add(groups []int32, args []*column.Vector) error {
	if n.takesWords(args[0]) {
		return n.words.Add(groups, args)
	}
	if err := n.generalize(); err != nil {
		return err
	}
	return n.general.Add(groups, args)
}

// AddRuns offers each run to its group.
func (n *NumericChoice) AddRuns(first int, ends []int32, args []*column.Vector) error {
	if n.takesWords(args[0]) {
		return n.words.AddRuns(first, ends, args)
	}
	return n.Add(n.words.rows.expand(first, ends), args)
}

func (n *NumericChoice) takesWords(v *column.Vector) bool {
	if !n.hasScale {
		n.words.scale, n.hasScale = v.Scale, true
	}
	return !n.isGeneral && !v.Spans && v.Scale == n.words.scale
}

// generalize moves the choices so far from words to general.
func (n *NumericChoice) generalize() error {
	if n.isGeneral {
		return nil
	}
	var chosen column.Vector
	groups := make([]int32, len(n.words.words))
	for g := range groups {
		groups[g] = int32(g)
	}
	if err := n.words.Results(0, len(groups), &chosen); err != nil {
		return err
	}
	n.isGeneral = true
	n.words.Clear()
	n.general.Resize(len(groups))
	return n.general.Add(groups, []*column.Vector{&chosen})
}

// Results gives the chosen values.
func (n *NumericChoice) Results(from, to int, out *column.Vector) error {
	if n.isGeneral {
		return n.general.Results(from, to, out)
	}
	return n.words.Results(from, to, out)
}
