package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/remote"
)

// withOptions applies an OPTIONS clause to a list.
func withOptions(options catalog.Options, clause []*pg.Node, rules remote.Rules) (catalog.Options, error) {
	options = slices.Clone(options)
	for _, node := range clause {
		n := node.GetDefElem()
		given, i := catalog.Option{Name: n.Defname, Value: n.Arg.GetString_().GetSval()}, options.Index(n.Defname)
		switch adds := n.Defaction != pg.DefElemAction_DEFELEM_SET && n.Defaction != pg.DefElemAction_DEFELEM_DROP; {
		case adds && i >= 0:
			return nil, sqlerr.New(sqlerr.DuplicateObject, `option "%s" provided more than once`, given.Name)
		case adds:
			options = append(options, given)
		case i < 0:
			return nil, sqlerr.New(sqlerr.UndefinedObject, `option "%s" not found`, given.Name)
		case n.Defaction == pg.DefElemAction_DEFELEM_SET:
			options[i] = given
		default:
			options = slices.Delete(options, i, i+1)
		}
	}
	return options, rules.Check(options)
}
