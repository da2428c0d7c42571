package props_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/optimizer/props"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/stored"
)

// builder makes scans of a table (key int primary key, value int, amount numeric).
type builder struct{ plan.Columns }

type scan struct {
	node               *plan.Scan
	key, value, amount plan.ColumnID
}

func (b *builder) scan() scan {
	integer := column.Int4.Type()
	s := scan{
		key: b.Add("key", integer), value: b.Add("value", integer), amount: b.Add("amount", column.Numeric.Type()),
	}
	table := &catalog.Table{Columns: make([]catalog.Column, 3), PrimaryKey: []int{0}}
	s.node = &plan.Scan{
		Source: stored.Source{Table: table}, Columns: []plan.ColumnID{s.key, s.value, s.amount},
		Positions: []int{0, 1, 2},
	}
	return s
}

func (b *builder) equal(x, y plan.ColumnID) []*plan.Expr {
	return []*plan.Expr{plan.Compare(function.Equal, b.Ref(x), b.Ref(y))}
}

func (b *builder) isOne(input plan.Node, id plan.ColumnID) plan.Node {
	one := plan.Constant(column.Int4.Type(), column.WordValue(1))
	return &plan.Filter{Input: input, Conditions: []*plan.Expr{plan.Compare(function.Equal, b.Ref(id), one)}}
}

var set = plan.SetOf

func TestScan(t *testing.T) {
	var b builder
	s := b.scan()
	s.node.Table().Contents.Stats = []catalog.Stats{{}, {Nulls: 1}, {}}
	p := props.Of(s.node)
	assert.Equal(t, []plan.ColumnID{s.key, s.amount}, p.NotNull.List())
	assert.True(t, p.IsKey(set(s.key)))
	assert.False(t, p.IsKey(set(s.value, s.amount)))
	assert.False(t, p.AtMostOneRow())
	assert.True(t, props.Of(b.isOne(s.node, s.key)).AtMostOneRow())
	fixed := props.Of(b.isOne(s.node, s.value))
	assert.True(t, fixed.Determines(set(), set(s.value)))
	assert.False(t, fixed.Determines(set(), set(s.amount)))
}

func TestJoinToAKey(t *testing.T) {
	for _, c := range []struct {
		kind                   plan.JoinKind
		keepsKey, rightNotNull bool
	}{
		{plan.InnerJoin, true, true},
		{plan.LeftJoin, true, false},
		{plan.RightJoin, false, true},
		{plan.FullJoin, false, false},
	} {
		var b builder
		l, r := b.scan(), b.scan()
		p := props.Of(&plan.Join{Kind: c.kind, Left: l.node, Right: r.node, Conditions: b.equal(l.value, r.key)})
		assert.Equal(t, c.keepsKey, p.IsKey(set(l.key)), c.kind)
		assert.Equal(t, c.keepsKey, p.Determines(set(l.value), set(r.value)), c.kind)
		assert.Equal(t, c.rightNotNull, p.NotNull.Has(r.key), c.kind)
		assert.Equal(t, c.kind == plan.InnerJoin, p.Determines(set(r.key), set(l.value)), c.kind)
		assert.True(t, p.Determines(set(r.key), set(r.value)), c.kind)
		assert.False(t, p.IsKey(set(r.key)), c.kind)
	}
}

func TestOuterJoinLosesConstants(t *testing.T) {
	var b builder
	l, r := b.scan(), b.scan()
	join := &plan.Join{
		Kind: plan.LeftJoin, Left: l.node, Right: b.isOne(r.node, r.value), Conditions: b.equal(l.key, r.key),
	}
	assert.False(t, props.Of(join).Determines(set(), set(r.value)))
}

func TestEqualIsNotIdentical(t *testing.T) {
	var b builder
	s, text := b.scan(), column.Text.Type()
	ofValue, ofAmount := b.Add("of value", text), b.Add("of amount", text)
	p := props.Of(&plan.Project{Input: s.node, Definitions: []plan.Definition{
		{Column: ofValue, Expr: plan.Cast(b.Ref(s.value), text)},
		{Column: ofAmount, Expr: plan.Cast(b.Ref(s.amount), text)},
	}})
	assert.True(t, p.Determines(set(s.value), set(ofValue)))
	assert.False(t, p.Determines(set(s.amount), set(ofAmount)))
	assert.True(t, p.Determines(set(s.key), set(ofAmount)))
}

func TestGroups(t *testing.T) {
	var b builder
	s := b.scan()
	assert.True(t, props.Of(&plan.Aggregate{Input: s.node, Keys: []plan.ColumnID{s.value, s.key}}).IsKey(set(s.key)))
	assert.True(t, props.Of(&plan.Aggregate{Input: s.node}).AtMostOneRow())

	first := props.Of(&plan.Limit{Input: s.node, Per: []plan.ColumnID{s.value}, Count: 1})
	assert.True(t, first.IsKey(set(s.value)))
	assert.True(t, first.IsKey(set(s.key)))
}
