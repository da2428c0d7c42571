package parse

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Option is an item of a list such as COPY's or EXPLAIN's.
type Option struct {
	Name string
	// Value is nil if the option is only named.
	Value *pg.Node
	At    int32
}

// OptionList reads a list of options.
func OptionList(nodes []*pg.Node) []Option {
	options := make([]Option, len(nodes))
	for i, node := range nodes {
		n := node.GetDefElem()
		options[i] = (Option{n.Defname, n.Arg, n.Location})
		if n.Defnamespace != "" {
			options[i].Name = n.Defnamespace + "." + n.Defname
		}
	}
	return options
}

// Text returns the value as it was written, without quotes.
func (o Option) Text() string {
	switch v := o.Value.GetNode().(type) {
	case *pg.Node_Integer:
		return strconv.Itoa(int(v.Integer.Ival))
	case *pg.Node_Float:
		return v.Float.Fval
	case *pg.Node_Boolean:
		return strconv.FormatBool(v.Boolean.Boolval)
	case *pg.Node_AConst:
		return ConstantText(v.AConst)
	case *pg.Node_TypeName:
		return strings.Join(Identifiers(v.TypeName.Names), ".")
	case *pg.Node_List:
		return strings.Join(Identifiers(v.List.Items), ".")
	case *pg.Node_AStar:
		return "*"
	}
	return o.Value.GetString_().GetSval()
}

// RequiredText is text for an option that must have a value.
func (o Option) RequiredText() (string, error) {
	if o.Value == nil {
		return "", sqlerr.New(sqlerr.SyntaxError, "%s requires a parameter", o.Name)
	}
	return o.Text(), nil
}

// Boolean takes an option that is only named to be true.
func (o Option) Boolean() (bool, error) {
	switch text := strings.ToLower(o.Text()); {
	case o.Value == nil, text == "true", text == "on", text == "1":
		return true, nil
	case text == "false", text == "off", text == "0":
		return false, nil
	}
	return false, sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", o.Name)
}
