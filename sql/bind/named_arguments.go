package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// arguments binds the arguments of a scalar function, and puts those that have names in their places.
func (s *scope) arguments(name string, n *pg.FuncCall) ([]term, error) {
	args, names, err := s.namedArguments(n.Args)
	positional := slices.IndexFunc(names, func(name string) bool { return name != "" })
	if err != nil || positional < 0 {
		return args, err
	}
	for _, parameters := range function.NamedParameters(name) {
		if placed, ok := placeArguments(args[:positional], args[positional:], names[positional:], parameters); ok {
			return placed, nil
		}
	}
	var spelled []string
	for i, arg := range args {
		spelled = append(spelled, arg.Type.Bare().String())
		if i >= positional {
			spelled[i] = names[i] + " => " + spelled[i]
		}
	}
	return nil, s.errorAt(n.Location, sqlerr.UndefinedFunction, "function %s(%s) does not exist", name,
		strings.Join(spelled, ", "))
}

// placeArguments gives each parameter, up to the last that is named, its argument or its default.
func placeArguments(positional, named []term, names []string, parameters []function.NamedParameter) ([]term, bool) {
	placed, left := slices.Clone(positional), len(named)
	for _, p := range parameters[min(len(positional), len(parameters)):] {
		switch i := slices.Index(names, p.Name); {
		case left == 0:
		case i >= 0:
			placed, left = append(placed, named[i]), left-1
		case p.Default == "":
			return nil, false
		default:
			placed = append(placed, term{Expr: plan.Constant(untyped, column.TextValue(p.Default)), at: noLocation})
		}
	}
	return placed, left == 0
}

// namedArguments also returns each argument's name, which is empty if it goes by position.
func (s *scope) namedArguments(nodes []*pg.Node) ([]term, []string, error) {
	nodes, names := slices.Clone(nodes), make([]string, len(nodes))
	for i, node := range nodes {
		switch named := node.GetNamedArgExpr(); {
		case named == nil && i > 0 && names[i-1] != "":
			return nil, nil, s.errorAt(parse.StartOf(node), sqlerr.SyntaxError,
				"positional argument cannot follow named argument")
		case named == nil:
		case slices.Contains(names, named.Name):
			return nil, nil, s.errorAt(named.Location, sqlerr.SyntaxError, `argument name "%s" used more than once`,
				named.Name)
		default:
			nodes[i], names[i] = named.Arg, named.Name
		}
	}
	args, err := s.exprs(nodes)
	return args, names, err
}
