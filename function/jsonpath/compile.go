// Package jsonpath runs the common part of the SQL/JSON path language on jsonb text.
package jsonpath

import (
	"cmp"

	syntax "github.com/tutti-sql/tutti/column/pathsyntax"
)

// Compile parses a path.
func Compile(text string) (*Path, error) {
	parsed, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	c := compiler{lax: !parsed.Strict}
	path := &Path{whole: c.items(parsed.Root), probe: c.probe(parsed.Root), laxAsWritten: c.lax}
	return path, c.err
}

type compiler struct {
	lax bool
	// err is the first fault of a regular expression.
	err error
}

// probe is items for a test of whether there are any. In lax mode, a sign then passes over all but numbers.
func (c *compiler) probe(n *syntax.Node) items {
	if n.Kind == syntax.Sign && c.lax {
		return then(allOrNone(c.items(n.Args[0])), unwrapping(onlyNumbers))
	}
	return c.items(n)
}

var wildcards = map[string]step{".*": unwrapping(everyMember), ".**": descendants, "[*]": everyElement}

func (c *compiler) items(n *syntax.Node) items {
	switch n.Kind {
	case syntax.Literal:
		return literal(n.Text)
	case syntax.Context:
		return contextItem(n.Text)
	case syntax.Variable:
		return variable(n.Text)
	case syntax.Member:
		return then(c.items(n.Args[0]), member(n.Text))
	case syntax.Wildcard:
		return then(c.items(n.Args[0]), wildcards[n.Text])
	case syntax.Method:
		return then(c.items(n.Args[0]), methods[n.Text])
	case syntax.Sign:
		return then(allOrNone(c.items(n.Args[0])), methods[n.Text])
	case syntax.Filter:
		return then(c.items(n.Args[0]), filter(c.test(n.Args[1])))
	case syntax.Subscripts:
		var ranges [][2]items
		for _, r := range n.Args[1:] {
			bounds := [2]items{c.items(r.Args[0])}
			bounds[1] = bounds[0]
			if len(r.Args) > 1 {
				bounds[1] = c.items(r.Args[1])
			}
			ranges = append(ranges, bounds)
		}
		return then(c.items(n.Args[0]), subscripts(ranges))
	case syntax.Arithmetic:
		return arithmetic(n.Text, c.items(n.Args[0]), c.items(n.Args[1]))
	}
	return outcomeOf(c.test(n))
}

func (c *compiler) test(n *syntax.Node) test {
	switch n.Kind {
	case syntax.Connective:
		return connect(c.test(n.Args[0]), c.test(n.Args[1]), outcomeFor(n.Text == "||"))
	case syntax.Not:
		return negate(c.test(n.Args[0]))
	case syntax.IsUnknown:
		return isUnknown(c.test(n.Args[0]))
	case syntax.Exists:
		return exists(c.probe(n.Args[0]))
	case syntax.StartsWith:
		return somePair(c.items(n.Args[0]), c.items(n.Args[1]), startsWith)
	case syntax.LikeRegex:
		matches, err := likeRegex(n.Text, n.Args[1].Text)
		c.err = cmp.Or(c.err, err)
		return somePair(c.items(n.Args[0]), literal("null"), matches)
	}
	return somePair(c.items(n.Args[0]), c.items(n.Args[1]), comparison(n.Text))
}
