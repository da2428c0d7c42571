package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/plan"
)

const (
	whenMatched    = pg.MergeMatchKind_MERGE_WHEN_MATCHED
	whenOnlySource = pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET
	whenOnlyTarget = pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE
)

// merging is a MERGE whose WHEN clauses are being bound.
type merging struct {
	*scope
	change *rowChange
	// sees has the ranges that each kind of clause can read.
	sees map[pg.MergeMatchKind][]*rangeVar
	// chosen is the position in actions of the one that a row takes, or null.
	chosen  plan.ColumnID
	actions []mergeAction
	// choices has, for each kind of row, the WHENs and THENs that give chosen.
	choices map[pg.MergeMatchKind][]*plan.Expr
}

// mergeAction is a WHEN clause that does something.
type mergeAction struct {
	kind    pg.MergeMatchKind
	command string
	row     []*plan.Expr
}

func (s changeScope) merge(n *pg.MergeStmt) (*rowChange, error) {
	if err := checkReachable(n.MergeWhenClauses); err != nil {
		return nil, err
	}
	table, err := s.changedTable(mergeCommand, n.Relation)
	if err != nil {
		return nil, err
	}
	stored := s.writer.storedRows(table)
	own, err := s.tableRange(table, n.Relation, stored.ids)
	if err != nil {
		return nil, err
	}
	source, err := s.fromClause().fromItem(n.SourceRelation, s.scope)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(source.ranges, func(r *rangeVar) bool { return r.name == own.name }) {
		return nil, sqlerr.New(sqlerr.DuplicateAlias, `name "%s" specified more than once`, own.name).
			WithDetail("The name is used both as MERGE target table and data source.")
	}
	both := append(slices.Clip(source.ranges), own)
	join := &plan.Join{Left: source.node, Right: stored.node}
	s.markOptional(&join.Left, source.ranges)
	s.block.clause = inJoin
	if join.Conditions, err = s.seeing(both).conditions(n.JoinCondition, "JOIN/ON"); err != nil {
		return nil, err
	}
	m := &merging{
		scope:  s.scope,
		change: &rowChange{command: mergeCommand, table: table, node: join, id: stored.id, old: stored.ids},
		sees: map[pg.MergeMatchKind][]*rangeVar{
			whenMatched: both, whenOnlySource: source.ranges, whenOnlyTarget: {own},
		},
		chosen: s.columns.Add("action", integerType), choices: map[pg.MergeMatchKind][]*plan.Expr{},
	}
	s.block.conditional++
	for _, node := range n.MergeWhenClauses {
		if err := m.when(node.GetMergeWhenClause()); err != nil {
			return nil, err
		}
	}
	m.chooseActions(join)
	if err := m.applyActions(); err != nil {
		return nil, err
	}
	return m.change, s.returning(m.change, n.ReturningList, own, both)
}

func checkReachable(clauses []*pg.Node) error {
	ended := map[pg.MergeMatchKind]bool{}
	for _, node := range clauses {
		n := node.GetMergeWhenClause()
		if ended[n.MatchKind] {
			return sqlerr.New(sqlerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause")
		}
		ended[n.MatchKind] = n.Condition == nil
	}
	return nil
}

func (m *merging) when(n *pg.MergeWhenClause) (err error) {
	s, c := m.seeing(m.sees[n.MatchKind]), m.change
	condition := plan.Boolean(true)
	if n.Condition != nil {
		s.block.clause = inMergeWhen
		if condition, err = s.condition(n.Condition, "WHEN"); err != nil {
			return err
		}
	}
	action := mergeAction{kind: n.MatchKind}
	switch n.CommandType {
	case pg.CmdType_CMD_INSERT:
		action.command = insertCommand
		action.row, err = s.changing().insertedRow(c.table, n.TargetList, n.Values, n.Override)
	case pg.CmdType_CMD_UPDATE:
		action.command = updateCommand
		action.row, err = s.changing().assignments(c, n.TargetList, m.takes(len(m.actions)))
	case pg.CmdType_CMD_DELETE:
		action.command = deleteCommand
		action.row, err = s.changing().assignments(c, nil, nil)
	default:
		m.choices[n.MatchKind] = append(m.choices[n.MatchKind], condition, nullOf(integerType))
		return nil
	}
	m.choices[n.MatchKind] = append(m.choices[n.MatchKind], condition, integerConstant(len(m.actions)))
	m.actions = append(m.actions, action)
	return err
}

func (m *merging) takes(action int) *plan.Expr {
	return plan.Compare(function.Equal, m.columns.Ref(m.chosen), integerConstant(action))
}

// chooseActions makes the join give the kinds of row that have an action, and keeps
// those that take one.
func (m *merging) chooseActions(join *plan.Join) {
	acts := func(kind pg.MergeMatchKind) bool {
		return slices.ContainsFunc(m.actions, func(a mergeAction) bool { return a.kind == kind })
	}
	choice := func(kind pg.MergeMatchKind) *plan.Expr {
		none := nullOf(integerType)
		if !acts(kind) {
			return none
		}
		return &plan.Expr{Op: plan.Case, Type: none.Type, Args: append(m.choices[kind], none)}
	}
	chosen := choice(whenMatched)
	if acts(whenOnlySource) {
		join.Kind, chosen = plan.LeftJoin, ifElse(m.isSet(m.change.id), chosen, choice(whenOnlySource))
	}
	if acts(whenOnlyTarget) {
		present := m.columns.Add("in_source", boolType)
		join.Left = &plan.Project{
			Input: join.Left, Definitions: []plan.Definition{{Column: present, Expr: plan.Boolean(true)}},
		}
		chosen = ifElse(m.isSet(present), chosen, choice(whenOnlyTarget))
		if join.Kind == plan.LeftJoin {
			join.Kind = plan.FullJoin
		} else {
			join.Kind = plan.RightJoin
		}
	}
	choosing := &plan.Project{
		Input: m.placeHoisted(join, chosen), Definitions: []plan.Definition{{Column: m.chosen, Expr: chosen}},
	}
	m.change.node = m.filter(choosing, []*plan.Expr{m.isSet(m.chosen)})
}

// applyActions defines the row that each action gives.
func (m *merging) applyActions() error {
	c := m.change
	if len(m.actions) == 0 {
		m.block.mergeAction = m.writer.define(c, "merge_action", nullOf(textType))
		return nil
	}
	row := make([]*plan.Expr, len(c.old))
	for i := range row {
		row[i] = m.byAction(func(a mergeAction) *plan.Expr { return a.row[i] })
	}
	if err := m.writer.defineRow(c, row); err != nil {
		return err
	}
	adds := m.byAction(func(a mergeAction) *plan.Expr { return plan.Boolean(a.command != deleteCommand) })
	if !adds.Equal(plan.Boolean(true)) {
		c.adds = m.writer.define(c, "adds", adds)
	}
	m.block.mergeAction = m.writer.define(c, "merge_action",
		m.byAction(func(a mergeAction) *plan.Expr { return textConstant(a.command) }))
	return nil
}

// byAction returns the value that belongs to each row's action.
func (m *merging) byAction(value func(mergeAction) *plan.Expr) *plan.Expr {
	otherwise := value(m.actions[len(m.actions)-1])
	var args []*plan.Expr
	for i, a := range m.actions {
		if e := value(a); !e.Equal(otherwise) {
			args = append(args, m.takes(i), e)
		}
	}
	if args == nil {
		return otherwise
	}
	return &plan.Expr{Op: plan.Case, Type: otherwise.Type, Args: append(args, otherwise)}
}
