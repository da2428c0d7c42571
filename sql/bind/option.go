package bind

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// option is an item of a list such as COPY's or EXPLAIN's.
type option struct {
	name string
	// value is nil if the option is only named.
	value *pg.Node
	at    int32
}

func optionList(nodes []*pg.Node) []option {
	options := make([]option, len(nodes))
	for i, node := range nodes {
		n := node.GetDefElem()
		if options[i] = (option{n.Defname, n.Arg, n.Location}); n.Defnamespace != "" {
			options[i].name = n.Defnamespace + "." + n.Defname
		}
	}
	return options
}

func (o option) text() string {
	switch v := o.value.GetNode().(type) {
	case *pg.Node_Integer:
		return strconv.Itoa(int(v.Integer.Ival))
	case *pg.Node_Float:
		return v.Float.Fval
	case *pg.Node_Boolean:
		return strconv.FormatBool(v.Boolean.Boolval)
	case *pg.Node_AConst:
		return constantText(v.AConst)
	case *pg.Node_TypeName:
		return strings.Join(identifiers(v.TypeName.Names), ".")
	case *pg.Node_List:
		return strings.Join(identifiers(v.List.Items), ".")
	case *pg.Node_AStar:
		return "*"
	}
	return o.value.GetString_().GetSval()
}

// requiredText is text for an option that must have a value.
func (o option) requiredText() (string, error) {
	if o.value == nil {
		return "", sqlerr.New(sqlerr.SyntaxError, "%s requires a parameter", o.name)
	}
	return o.text(), nil
}

func (o option) boolean() (bool, error) {
	switch text := strings.ToLower(o.text()); {
	case o.value == nil, text == "true", text == "on", text == "1":
		return true, nil
	case text == "false", text == "off", text == "0":
		return false, nil
	}
	return false, sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", o.name)
}
