package physical

import (
	"fmt"
	"strings"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Describe returns what a stage is set to do, as phrases such as "key=city".
func (s *Score) Describe(stage *Stage) []string {
	d := &description{score: s, stage: stage}
	stage.Spec.describe(d)
	return d.phrases
}

// DescribeOrder spells an order as a stage's description does.
func (s *Score) DescribeOrder(order []plan.SortKey) string {
	return (&description{score: s}).order(order)
}

// description collects the phrases of one stage.
type description struct {
	score   *Score
	stage   *Stage
	phrases []string
}

func (d *description) add(format string, args ...any) {
	d.phrases = append(d.phrases, fmt.Sprintf(format, args...))
}

func (d *description) addIf(condition bool, format string, args ...any) {
	if condition {
		d.add(format, args...)
	}
}

func (d *description) name(id plan.ColumnID) string { return d.score.Columns.Name(id) }

func (d *description) names(ids []plan.ColumnID) string { return format.Join(ids, ", ", d.name) }

func (d *description) expr(e *plan.Expr) string { return e.Format(d.score.Columns) }

func (d *description) where(conditions []*plan.Expr) {
	if len(conditions) > 0 {
		d.add("where=%s", d.expr(plan.AndOf(conditions...)))
	}
}

func (d *description) order(keys []plan.SortKey) string {
	return format.Join(keys, ", ", func(k plan.SortKey) string {
		text := d.name(k.Column)
		if k.Descending {
			text += " desc"
		}
		if k.NullsFirst != k.Descending {
			text += map[bool]string{true: " nulls first", false: " nulls last"}[k.NullsFirst]
		}
		return text
	})
}

func (d *description) limits(offset, count int64) {
	d.addIf(offset > 0, "skip=%d", offset)
	d.addIf(count != plan.NoLimit, "keep=%d", count)
}

func (d *description) definitions(definitions []plan.Definition) {
	for _, definition := range definitions {
		d.add("%s=%s", d.name(definition.Column), d.expr(definition.Expr))
	}
}

func (d *description) matches(matches []Match) {
	for i := range matches {
		right := d.score.Stages[d.stage.Inputs[i+1].From]
		if _, ok := right.Spec.(*LookupCreate); ok {
			right = d.score.Stages[right.Inputs[0].From]
		}
		d.add("%s with %s%s", matches[i].Kind, right.Name, d.on(&matches[i]))
		d.addIf(matches[i].Range != nil, "range lookup")
		d.addIf(matches[i].Alternatives != nil, "alternative keys")
	}
}

func (d *description) on(m *Match) string {
	var terms []string
	for i, left := range m.LeftKeys {
		operator := "="
		if i < len(m.NullsMatch) && m.NullsMatch[i] {
			operator = "IS NOT DISTINCT FROM"
		}
		terms = append(terms, fmt.Sprintf("%s %s %s", d.name(left), operator, d.name(m.RightKeys[i])))
	}
	if len(m.Conditions) > 0 {
		terms = append(terms, d.expr(plan.AndOf(m.Conditions...)))
	}
	text := ""
	if len(terms) > 0 {
		text = " on " + strings.Join(terms, " AND ")
	}
	if m.Test != nil && !m.NullAware {
		text += " testing " + d.expr(m.Test)
	}
	return text
}
