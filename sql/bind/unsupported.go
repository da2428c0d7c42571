package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

func (rs *Resolver) unsupported(at int32, format string, args ...any) error {
	return rs.locate(at, sqlerr.Unsupported(format, args...))
}

// constructName gives the SQL words for a kind of parse node that has no binding.
func constructName(node *pg.Node) string {
	switch kind := string(parse.InnerNode(node).Name()); {
	case kind == "named_arg_expr":
		return "a named argument"
	case kind == "range_table_func":
		return "XMLTABLE"
	case strings.HasPrefix(kind, "json"):
		return "JSON"
	case strings.HasPrefix(kind, "xml"):
		return "XML"
	default:
		return parse.SQLWords(strings.TrimSuffix(kind, "_stmt"), "")
	}
}
