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

// constructNames gives the SQL words for kinds of parse node that have no binding.
var constructNames = map[string]string{
	"execute_stmt":       "EXECUTE",
	"named_arg_expr":     "a named argument",
	"range_table_func":   "XMLTABLE",
	"range_table_sample": "TABLESAMPLE",
	"table_like_clause":  "CREATE TABLE ... LIKE",
}

// nodeKind returns the name of a parse node's type, such as "update_stmt".
func nodeKind(node *pg.Node) string {
	message := node.ProtoReflect()
	return string(message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Name())
}

func constructName(node *pg.Node) string {
	kind := nodeKind(node)
	switch {
	case constructNames[kind] != "":
		return constructNames[kind]
	case strings.HasPrefix(kind, "json"):
		return "JSON"
	case strings.HasPrefix(kind, "xml"):
		return "XML"
	}
	return sqlWords(strings.TrimSuffix(kind, "_stmt"), "")
}

// sqlWords spells an enumeration's name, without its prefix, as SQL does.
func sqlWords(name, prefix string) string {
	return strings.ToUpper(strings.ReplaceAll(strings.TrimPrefix(name, prefix), "_", " "))
}

// statementName names a statement by its first words.
func (b *binder) statementName(node *pg.Node) string {
	if name := constructNames[nodeKind(node)]; name != "" || node != b.source.Tree {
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
