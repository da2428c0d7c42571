package pathsyntax

import (
	"strings"

	"github.com/tutti-sql/tutti/column/document"
)

// Path is a parsed path.
type Path struct {
	Strict bool
	Root   *Node
}

// Node is a part of a path.
type Node struct {
	Kind Kind
	Text string
	Args []*Node
}

// Kind says what a node is. The comments give its Text, and then its Args.
type Kind uint8

// The kinds, of which those from Connective on are predicates.
const (
	Literal    Kind = iota // JSON
	Context                // $, @ or last
	Variable               // the name
	Member                 // the key; the items
	Wildcard               // .*, .** or [*]; the items
	Method                 // the name; the items
	Filter                 // the items and a predicate
	Subscripts             // the items and Ranges
	Range                  // one bound or two
	Sign                   // + or -; the operand
	Arithmetic             // the operator; the operands
	Connective             // && or ||; the operands
	Comparison             // the operator; the operands
	StartsWith             // the operator; the operands
	LikeRegex              // the pattern; the operand, and a node whose Text is the flags
	Not                    // a predicate
	IsUnknown              // a predicate
	Exists                 // the items
)

// IsPredicate reports whether n gives a truth value, and not items.
func (n *Node) IsPredicate() bool { return n.Kind >= Connective }

func (n *Node) isNumber() bool {
	return n.Kind == Literal && document.KindOf(n.Text) == document.Number
}

// String returns the one spelling that PostgreSQL gives to the path.
func (p Path) String() string {
	if p.Strict {
		return "strict " + p.Root.text(true)
	}
	return p.Root.text(true)
}

// precedence is greater for what binds more tightly.
func (n *Node) precedence() int {
	switch {
	case n.Kind == Connective && n.Text == "||":
		return 0
	case n.Kind == Connective:
		return 1
	case n.Kind == Comparison, n.Kind == StartsWith:
		return 2
	case n.Kind == Arithmetic && (n.Text == "+" || n.Text == "-"):
		return 3
	case n.Kind == Arithmetic:
		return 4
	case n.Kind == Sign:
		return 5
	}
	return 6
}

// text spells n. An operator is put in brackets if that is asked for.
func (n *Node) text(bracketed bool) string {
	quoted := func() string { return string(document.AppendString(nil, n.Text)) }
	operand := func(i int) string { return n.Args[i].text(n.Args[i].precedence() <= n.precedence()) }
	var operation string
	switch n.Kind {
	case Literal, Context:
		return n.Text
	case Variable:
		return "$" + quoted()
	case Member:
		return n.accessed() + "." + quoted()
	case Wildcard:
		return n.accessed() + n.Text
	case Method:
		return n.accessed() + "." + n.Text + "()"
	case Filter:
		return n.accessed() + "?(" + n.Args[1].text(false) + ")"
	case Subscripts:
		return n.accessed() + "[" + joined(n.Args[1:], ",") + "]"
	case Range:
		return joined(n.Args, " to ")
	case Not:
		return "!(" + n.Args[0].text(false) + ")"
	case IsUnknown:
		return "(" + n.Args[0].text(false) + ") is unknown"
	case Exists:
		return "exists (" + n.Args[0].text(false) + ")"
	case Sign:
		operation = n.Text + operand(0)
	case LikeRegex:
		operation = operand(0) + " like_regex " + quoted()
		if n.Args[1].Text != "" {
			operation += ` flag "` + n.Args[1].Text + `"`
		}
	default:
		operation = operand(0) + " " + n.Text + " " + operand(1)
	}
	if bracketed {
		return "(" + operation + ")"
	}
	return operation
}

// accessed spells the items to which an accessor applies.
func (n *Node) accessed() string {
	items := n.Args[0]
	if items.isNumber() || items.Kind >= Not {
		return "(" + items.text(false) + ")"
	}
	return items.text(true)
}

func joined(nodes []*Node, separator string) string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = n.text(false)
	}
	return strings.Join(texts, separator)
}
