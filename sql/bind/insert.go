package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// insertion is an INSERT whose rows are being bound.
type insertion struct {
	*scope
	table *catalog.Table
	// written is the column list, and positions the columns that take the values.
	written   []*pg.Node
	positions []int
}

func (s changeScope) insert(n *pg.InsertStmt) (*rowChange, error) {
	table, err := s.changedTable(insertCommand, n.Relation)
	if err != nil {
		return nil, err
	}
	in := &insertion{scope: s.scope, table: table, written: n.Cols}
	if err := in.resolveColumns(); err != nil {
		return nil, err
	}
	rel, err := in.rows(n.SelectStmt.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	given, err := in.override(n.Override, len(rel.ids), valueLists(n.SelectStmt.GetSelectStmt())...)
	if err != nil {
		return nil, err
	}
	c, err := s.writer.fillTable(table, rel, given)
	if err != nil {
		return nil, err
	}
	if values, ok := rel.node.(*plan.Values); ok && len(values.Rows) == 1 {
		c.single = true
		for i, e := range values.Rows[0] {
			if isFixed(e) && !s.peek(e).Value.Null {
				c.notNull.Add(values.Columns[i])
			}
		}
	}
	if table.Foreign == nil && (n.OnConflictClause != nil || len(n.ReturningList) > 0) {
		s.writer.numberRows(c)
	}
	own, err := s.tableRange(table, n.Relation, c.new)
	if err == nil && n.OnConflictClause != nil {
		err = s.onConflict(c, n.OnConflictClause, own)
	}
	if err != nil {
		return nil, err
	}
	return c, s.returning(c, n.ReturningList, own, []*rangeVar{own})
}

// numberRows records the order of an INSERT's rows. The optimizer drops the numbers if nothing reads them.
func (b *writer) numberRows(c *rowChange) {
	if c.single {
		return
	}
	sequence := &plan.Sequence{Input: c.node, Column: b.columns.Add("arrival", bigintType)}
	c.node, c.arrival = sequence, append(slices.Clone(c.order), plan.SortKey{Column: sequence.Column})
}

// insertedRow binds the INSERT of a MERGE, and returns a value for each of the table's columns.
func (s changeScope) insertedRow(
	table *catalog.Table, columns, values []*pg.Node, overriding pg.OverridingKind,
) ([]*plan.Expr, error) {
	in := &insertion{scope: s.scope, table: table, written: columns}
	if err := in.resolveColumns(); err != nil {
		return nil, err
	}
	if err := in.checkWidth(len(values), func(i int) int32 { return parse.StartOf(values[i]) }); err != nil {
		return nil, err
	}
	taken, err := in.override(overriding, len(values), values)
	if err != nil {
		return nil, err
	}
	s.block.clause = inValues
	row := make([]*plan.Expr, len(table.Columns))
	for i, c := range table.Columns {
		if given := slices.Index(taken, i); given >= 0 {
			row[i], err = s.storedValue(values[given], c)
		} else {
			row[i], err = s.storedDefault(c)
		}
		if err != nil {
			return nil, err
		}
	}
	return row, nil
}

func (in *insertion) resolveColumns() (err error) {
	if len(in.written) == 0 {
		in.positions = xslices.Positions(len(in.table.Columns))
	}
	for _, node := range in.written {
		n := node.GetResTarget()
		if len(n.Indirection) > 0 {
			return in.unsupported(n.Location, "assigning to a part of a column")
		}
		if in.positions, err = appendColumn(in.positions, in.table, n.Name); err != nil {
			return in.locate(n.Location, err)
		}
	}
	return nil
}

// rows binds the rows to insert, with the types of the columns that take them.
func (in *insertion) rows(n *pg.SelectStmt) (relation, error) {
	switch {
	case n == nil:
		return relation{node: oneRow()}, nil
	case len(n.ValuesLists) > 0 && !sortsOrLimits(n) && n.WithClause == nil && len(n.LockingClause) == 0:
		return in.valueRows(n.ValuesLists)
	}
	rel, err := in.openSubselect(n)
	if err != nil {
		return rel, err
	}
	terms := in.resultTerms(rel)
	if err := in.checkWidth(len(terms), func(i int) int32 { return terms[i].at }); err != nil {
		return rel, err
	}
	return in.convertResult(rel, func(i int, t term) (*plan.Expr, error) {
		return in.assign(t, in.table.Columns[in.positions[i]], "expression")
	})
}

func (in *insertion) checkWidth(width int, locationOf func(int) int32) error {
	switch {
	case width > len(in.positions):
		return in.errorAt(locationOf(len(in.positions)), sqlerr.SyntaxError,
			"INSERT has more expressions than target columns")
	case width < len(in.written):
		return in.errorAt(in.written[width].GetResTarget().Location, sqlerr.SyntaxError,
			"INSERT has more target columns than expressions")
	}
	return nil
}

// valueRows binds plain VALUES, in which each value goes straight to its column's type.
func (in *insertion) valueRows(lists []*pg.Node) (relation, error) {
	first := lists[0].GetList().GetItems()
	if err := in.checkWidth(len(first), func(i int) int32 { return parse.StartOf(first[i]) }); err != nil {
		return relation{}, err
	}
	columns := xslices.Pick(in.table.Columns, in.positions[:len(first)])
	rel := in.newColumns(columns)
	values := &plan.Values{Columns: slices.Clone(rel.ids), Rows: make([][]*plan.Expr, len(lists))}
	in.block.clause = inValues
	for r, list := range lists {
		items := list.GetList().GetItems()
		if len(items) != len(first) {
			return relation{}, in.unevenValues(parse.StartOf(items[0]))
		}
		values.Rows[r] = make([]*plan.Expr, len(items))
		for i, item := range items {
			var err error
			if values.Rows[r][i], err = in.changing().storedValue(item, columns[i]); err != nil {
				return relation{}, err
			}
		}
	}
	rel.node = values
	return rel, nil
}

// fillTable returns the change that adds rows with all of a table's columns: those at the
// positions from rel, and defaults for the rest.
func (b *writer) fillTable(table *catalog.Table, rel relation, given []int) (*rowChange, error) {
	defaults := b.projectOver(inItsOrder(table, rel, given))
	full := &rowChange{
		command: insertCommand, table: table, new: make([]plan.ColumnID, len(table.Columns)), order: rel.order,
	}
	for i, position := range given {
		if position != ignored {
			full.new[position] = rel.ids[i]
		}
	}
	for i, c := range table.Columns {
		if full.new[i] != 0 {
			continue
		}
		e, err := b.storedDefault(c)
		if err != nil {
			return nil, err
		}
		full.new[i] = defaults.column(c.Name, e)
	}
	full.node = defaults.node()
	return full, b.computeGenerated(full)
}

func valueLists(n *pg.SelectStmt) (rows [][]*pg.Node) {
	for _, list := range n.GetValuesLists() {
		rows = append(rows, list.GetList().GetItems())
	}
	return rows
}

// inItsOrder sorts the rows before defaults are drawn from a sequence for them.
func inItsOrder(table *catalog.Table, rel relation, given []int) plan.Node {
	for i, c := range table.Columns {
		if len(rel.order) > 0 && len(c.Default.References()) > 0 && !slices.Contains(given, i) {
			return &plan.Limit{Input: rel.node, Order: slices.Clone(rel.order), Count: plan.NoLimit}
		}
	}
	return rel.node
}

// insertAssigned is fillTable for rows that do not have the table's types yet.
func (b *writer) insertAssigned(table *catalog.Table, rel relation, targets []int) (*rowChange, error) {
	rel, err := b.convertResult(rel, func(i int, t term) (*plan.Expr, error) {
		to := table.Columns[targets[i]]
		// A file has only strings for the types that its format lacks, such as enums.
		if t.Type.Element().Kind == column.Text && t.Type.IsArray() == to.Type.IsArray() &&
			!CanCoerce(t.Type, to.Type, function.Assignment) {
			return b.coerce(t, to.Type, function.Explicit)
		}
		return b.assign(t, to, "the file's column")
	})
	if err != nil {
		return nil, err
	}
	return b.fillTable(table, rel, targets)
}
