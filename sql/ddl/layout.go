package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// storedBuckets is how many buckets a table partitioned by hash or modulus has.
const storedBuckets = 32

// keylessMethods are all stored as Ranges, since any node can read any run of rows.
var keylessMethods = []string{"auto", "entire", "random", "roundrobin", "same"}

// layout binds a table's WITH options. The order is the primary key's unless they give another.
func (d tableCreator) layout(table *catalog.Table, nodes []*pg.Node) (catalog.Layout, error) {
	var layout catalog.Layout
	options := map[string]string{}
	for _, o := range parse.OptionList(nodes) {
		if _, repeated := options[o.Name]; repeated {
			return layout, sqlerr.InvalidValue(`parameter "%s" specified more than once`, o.Name)
		}
		// A fill factor says nothing of chunks that are never changed in place.
		if o.Name != "partition_by" && o.Name != "sort_by" && o.Name != "fillfactor" {
			return layout, sqlerr.InvalidValue(`unrecognized parameter "%s"`, o.Name)
		}
		options[o.Name] = o.Text()
	}
	for _, position := range table.PrimaryKey {
		layout.Order = append(layout.Order, column.SortKey{Column: position})
	}
	var err error
	if text, ok := options["sort_by"]; ok {
		if layout.Order, err = d.sortBy(table, text); err != nil {
			return layout, err
		}
	}
	if text, ok := options["partition_by"]; ok {
		return partitionBy(table, text, layout)
	}
	return layout, nil
}

// optionItems parses an option's value, which is written like an ORDER BY list. It returns nil if it is not one.
func optionItems(text string) []*pg.Node {
	statements, err := parse.Script("SELECT ORDER BY " + text)
	if err != nil || len(statements) != 1 {
		return nil
	}
	n := statements[0].Tree.GetSelectStmt()
	if n.LimitCount != nil || n.LimitOffset != nil || len(n.LockingClause) > 0 {
		return nil
	}
	return n.SortClause
}

// optionColumns resolves the columns that an option names.
func optionColumns(table *catalog.Table, option string, nodes []*pg.Node, malformed error) ([]int, error) {
	var found []int
	for _, node := range nodes {
		name := parse.PlainName(node)
		position := catalog.ColumnPosition(table.Columns, name)
		switch {
		case name == "":
			return nil, malformed
		case position < 0:
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" named in %s does not exist`, name, option)
		case slices.Contains(found, position):
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" appears twice in %s`, name, option)
		}
		found = append(found, position)
	}
	if len(found) == 0 {
		return nil, malformed
	}
	return found, nil
}

func (d tableCreator) sortBy(table *catalog.Table, text string) ([]column.SortKey, error) {
	malformed := sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for sort_by: "%s"`, text).
		WithHint("List columns as ORDER BY does, such as 'k, d desc nulls last'.")
	var names []*pg.Node
	var keys []column.SortKey
	for _, item := range optionItems(text) {
		direction, err := d.Direction(item.GetSortBy())
		if err != nil {
			return nil, malformed
		}
		names, keys = append(names, item.GetSortBy().Node), append(keys, column.SortKey{Direction: direction})
	}
	found, err := optionColumns(table, "sort_by", names, malformed)
	for i, position := range found {
		keys[i].Column = position
	}
	return keys, err
}

func partitionBy(table *catalog.Table, text string, layout catalog.Layout) (catalog.Layout, error) {
	malformed := sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for partition_by: "%s"`, text).
		WithHint("Use hash(columns), modulus(column), range(columns), roundrobin, random, entire, same or auto.")
	items := optionItems(text)
	if len(items) != 1 {
		return layout, malformed
	}
	item := items[0].GetSortBy()
	if item.SortbyDir != pg.SortByDir_SORTBY_DEFAULT || item.SortbyNulls != pg.SortByNulls_SORTBY_NULLS_DEFAULT {
		return layout, malformed
	}
	if slices.Contains(keylessMethods, parse.PlainName(item.Node)) {
		return layout, nil
	}
	call := item.Node.GetFuncCall()
	if len(call.GetFuncname()) != 1 || call.AggDistinct || call.FuncVariadic || call.Over != nil ||
		call.AggFilter != nil || len(call.AggOrder) > 0 {
		return layout, malformed
	}
	keys, err := optionColumns(table, "partition_by", call.Args, malformed)
	if err != nil {
		return layout, err
	}
	switch parse.Identifiers(call.Funcname)[0] {
	case "hash":
		layout.Method, layout.Keys, layout.Buckets = catalog.Hash, keys, storedBuckets
	case "modulus":
		if len(keys) != 1 || !table.Columns[keys[0]].Type.Kind.IsInteger() {
			return layout, sqlerr.InvalidValue("modulus partitioning needs one integer column")
		}
		layout.Method, layout.Keys, layout.Buckets = catalog.Modulus, keys, storedBuckets
	case "range":
		layout.Order = leadWith(keys, layout.Order)
	default:
		return layout, malformed
	}
	return layout, nil
}

// leadWith moves columns to the front of an order, or adds them there, ascending.
func leadWith(columns []int, order []column.SortKey) []column.SortKey {
	leading := make([]column.SortKey, len(columns))
	for i, position := range columns {
		leading[i].Column = position
	}
	var rest []column.SortKey
	for _, key := range order {
		if i := slices.Index(columns, key.Column); i >= 0 {
			leading[i] = key
		} else {
			rest = append(rest, key)
		}
	}
	return append(leading, rest...)
}

// setLayout applies SET or RESET of partition_by and sort_by, each of which leaves the other as it is.
func (d tableAlterer) setLayout(table *catalog.Table, step *pg.AlterTableCmd) error {
	options := step.Def.GetList().GetItems()
	written := options
	if step.Subtype == pg.AlterTableType_AT_ResetRelOptions {
		written = nil
	}
	layout, err := d.creation().layout(table, written)
	if err != nil {
		return err
	}
	names := func(name string) bool {
		return slices.ContainsFunc(options, func(n *pg.Node) bool { return n.GetDefElem().Defname == name })
	}
	old := table.Declared
	if !names("partition_by") {
		layout.Method, layout.Keys, layout.Buckets = old.Method, old.Keys, old.Buckets
	}
	if !names("sort_by") && slices.Equal(layout.Order, table.KeyOrder()) {
		layout.Order = old.Order
	}
	if !names("partition_by") && !names("sort_by") {
		return nil
	}
	table.Declared = layout
	return d.rewrite(table, -1, nil)
}
