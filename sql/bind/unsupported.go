package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// feature is something that a parse node can ask for and the engine cannot do.
type feature struct {
	used bool
	name string
}

// refuse reports the first feature that is used.
func refuse(features ...feature) error {
	for _, f := range features {
		if f.used {
			return sqlerr.Unsupported("%s", f.name)
		}
	}
	return nil
}

func (b *binder) unsupported(at int32, format string, args ...any) error {
	return b.locate(at, sqlerr.Unsupported(format, args...))
}

// constructName gives the SQL words for a kind of parse node that has no binding.
func constructName(node *pg.Node) string {
	switch kind := string(innerNode(node).Name()); {
	case kind == "named_arg_expr":
		return "a named argument"
	case kind == "range_table_func":
		return "XMLTABLE"
	case strings.HasPrefix(kind, "json"):
		return "JSON"
	case strings.HasPrefix(kind, "xml"):
		return "XML"
	default:
		return sqlWords(strings.TrimSuffix(kind, "_stmt"), "")
	}
}

// sqlWords spells an enumeration's name, without its prefix, as SQL does.
func sqlWords(name, prefix string) string {
	return strings.ToUpper(strings.ReplaceAll(strings.TrimPrefix(name, prefix), "_", " "))
}

// statementName names a statement by its first words.
func (b *binder) statementName(node *pg.Node) string {
	if node != b.source.Tree {
		return constructName(node)
	}
	leading := []string{"ALTER", "CREATE", "DROP", "OR", "REPLACE", "UNIQUE", "FOREIGN", "REFRESH", "MATERIALIZED", "TEMP", "TEMPORARY"}
	var words []string
	for _, token := range b.source.Tokens() {
		word := strings.ToUpper(token.Text)
		if words = append(words, word); !slices.Contains(leading, word) {
			break
		}
	}
	return strings.Join(words, " ")
}
