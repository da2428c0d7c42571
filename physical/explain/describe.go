package explain

import (
	"fmt"
	"strings"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// title is a stage's name with its kind, unless the name says that already.
func title(s *physical.Stage) string {
	switch s.Spec.(type) {
	case *physical.LookupCreate:
		if strings.HasPrefix(s.Name, "APT_") {
			return s.Name
		}
		return "APT_LUTCreateOp in " + s.Name
	case *physical.Buffer:
		return s.Name
	}
	kind := s.Spec.Kind()
	if squeezed := strings.ReplaceAll(kind, " ", ""); strings.HasPrefix(strings.ReplaceAll(s.Name, "_", ""), squeezed) {
		return s.Name
	}
	return kind + " " + s.Name
}

// settings collects a stage's settings as "name=value" phrases.
type settings struct {
	score   *physical.Score
	phrases []string
}

func (s *settings) add(format string, args ...any) {
	s.phrases = append(s.phrases, fmt.Sprintf(format, args...))
}

func (s *settings) addIf(condition bool, format string, args ...any) {
	if condition {
		s.add(format, args...)
	}
}

func joined[T any](items []T, separator string, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}

func (s *settings) names(ids []plan.ColumnID) string { return joined(ids, ", ", s.score.Columns.Name) }

func (s *settings) expr(e *plan.Expr) string { return e.Format(s.score.Columns) }

func (s *settings) where(conditions []*plan.Expr) {
	if len(conditions) > 0 {
		s.add("where=%s", s.expr(plan.AndOf(conditions...)))
	}
}

func (s *settings) order(keys []plan.SortKey) string {
	return joined(keys, ", ", func(k plan.SortKey) string {
		text := s.score.Columns.Name(k.Column)
		if k.Descending {
			text += " desc"
		}
		if k.NullsFirst != k.Descending {
			text += map[bool]string{true: " nulls first", false: " nulls last"}[k.NullsFirst]
		}
		return text
	})
}

// describe returns what a stage is set to do.
func describe(score *physical.Score, stage *physical.Stage) []string {
	s := &settings{score: score}
	switch spec := stage.Spec.(type) {
	case *physical.Scan:
		s.scan(spec)
	case *physical.Values:
		s.add("rows=%d", len(spec.Rows))
	case *physical.Generate:
		s.add("%s(%s)", spec.Func.Name, joined(spec.Args, ", ", s.expr))
	case *physical.Loop:
		s.add("seed=%s", s.names(spec.Seed))
		s.addIf(spec.Distinct, "distinct")
	case *physical.EndLoop:
		s.add("next=%s", s.names(spec.Columns))
	case *physical.Filter:
		s.where(spec.Conditions)
	case *physical.Transformer:
		s.addIf(spec.RowByRow, "row by row")
		s.definitions(spec.Definitions)
	case *physical.Modify:
		s.definitions(spec.Definitions)
	case *physical.Switch:
		for _, e := range spec.Cases {
			s.add("case=%s", s.expr(e))
		}
	case *physical.Lookup, *physical.Join, *physical.Merge:
		s.matches(stage, physical.MatchesOf(spec))
	case *physical.SparseLookup:
		s.add("%s%s", spec.Match.Kind, s.on(&spec.Match))
		s.scan(&spec.Reference)
	case *physical.ForeignScan:
		s.remote(spec.Query.ServerName, spec.Query.SQL())
	case *physical.ForeignLookup:
		s.add("%s%s", spec.Match.Kind, s.on(&spec.Match))
		s.remote(spec.Reference.Query.ServerName, spec.Reference.Query.SQL())
	case *physical.ForeignWrite:
		s.remote(spec.Write.ServerName, spec.Write.SQL(1))
	case *physical.Aggregator:
		s.aggregator(spec)
	case *physical.Sort:
		s.addIf(spec.Presorted > 0, "don't sort, previously sorted=%s", s.order(spec.Order[:spec.Presorted]))
		s.addIf(spec.Presorted < len(spec.Order), "key=%s", s.order(spec.Order[spec.Presorted:]))
		s.addIf(spec.Unique > 0, "unique=%s", s.order(spec.Order[:spec.Unique]))
		s.addIf(spec.Top > 0, "top=%d", spec.Top)
	case *physical.Window:
		s.addIf(len(spec.Partition) > 0, "key=%s", s.names(spec.Partition))
		s.addIf(len(spec.Order) > 0, "order=%s", s.order(spec.Order))
		s.add("%s", joined(spec.Calls, ", ", func(c plan.WindowCall) string { return c.Describe(s.score.Columns.Name) }))
	case *physical.Shortlist:
		s.addIf(len(spec.Keys) > 0, "key=%s", s.names(spec.Keys))
		s.add("top=%d by %s", spec.Count, s.order([]plan.SortKey{spec.By}))
	case *physical.RemoveDuplicates:
		s.add("key=%s", s.names(spec.Keys))
		s.addIf(spec.Last, "keep=last")
		s.limits(spec.Offset, spec.Count, !spec.Last)
		s.addIf(spec.Rejects, "duplicates=fail")
	case *physical.Head:
		s.limits(spec.Offset, spec.Count, true)
	case *physical.Funnel:
		s.add("mode=%s", [...]string{"continuous", "sequence", "sort"}[spec.Mode])
		s.addIf(len(spec.Order) > 0, "key=%s", s.order(spec.Order))
	case *physical.Write:
		s.write(spec)
	case *physical.SurrogateKey:
		s.add("column=%s", score.Columns.Name(spec.Column))
	}
	return s.phrases
}

func (s *settings) remote(server, sql string) {
	s.add("server=%s", server)
	s.add("remote SQL=%s", sql)
}

func (s *settings) write(spec *physical.Write) {
	s.addIf(spec.All, "delete all")
	if spec.Lock != nil {
		s.add("lock=%s", s.score.Columns.Name(spec.Old))
	} else if spec.Old != 0 {
		s.add("delete=%s", s.score.Columns.Name(spec.Old))
	}
	if spec.Adds != 0 {
		s.add("append if %s", s.score.Columns.Name(spec.Adds))
	} else if spec.Columns != nil {
		s.add("append")
	}
}

func (s *settings) limits(offset, count int64, counted bool) {
	s.addIf(offset > 0, "skip=%d", offset)
	s.addIf(counted && count != plan.NoLimit, "keep=%d", count)
}

func (s *settings) scan(spec *physical.Scan) {
	s.addIf(spec.Ranges.Pieces > 0, "cut by key range")
	s.addIf(spec.Buckets > 0, "buckets=%d", spec.Buckets)
	s.where(spec.Conditions)
	if spec.Cutoff.Column != 0 {
		s.add("%s may reach the top", s.score.Columns.Name(spec.Cutoff.Column))
	}
	for _, f := range spec.KeyFilters {
		source, among := s.score.Stages[f.Stage], "keys"
		if physical.MatchesOf(source.Spec)[f.Match].Limits != nil {
			among = "range"
		}
		s.add("%s in %s of %s", s.score.Columns.Name(f.Column), among, source.Name)
	}
}

func (s *settings) definitions(definitions []plan.Definition) {
	for _, d := range definitions {
		s.add("%s=%s", s.score.Columns.Name(d.Column), s.expr(d.Expr))
	}
}

func (s *settings) matches(stage *physical.Stage, matches []physical.Match) {
	for i := range matches {
		right := s.score.Stages[stage.Inputs[i+1].From]
		if _, ok := right.Spec.(*physical.LookupCreate); ok {
			right = s.score.Stages[right.Inputs[0].From]
		}
		s.add("%s with %s%s", matches[i].Kind, right.Name, s.on(&matches[i]))
		s.addIf(matches[i].Range != nil, "range lookup")
		s.addIf(matches[i].Alternatives != nil, "alternative keys")
	}
}

func (s *settings) on(m *physical.Match) string {
	var terms []string
	for i, left := range m.LeftKeys {
		operator := "="
		if i < len(m.NullsMatch) && m.NullsMatch[i] {
			operator = "IS NOT DISTINCT FROM"
		}
		terms = append(terms, fmt.Sprintf("%s %s %s", s.score.Columns.Name(left), operator, s.score.Columns.Name(m.RightKeys[i])))
	}
	if len(m.Conditions) > 0 {
		terms = append(terms, s.expr(plan.AndOf(m.Conditions...)))
	}
	text := ""
	if len(terms) > 0 {
		text = " on " + strings.Join(terms, " AND ")
	}
	if m.Test != nil && !m.NullAware {
		text += " testing " + s.expr(m.Test)
	}
	return text
}

func (s *settings) aggregator(spec *physical.Aggregator) {
	s.addIf(len(spec.Keys) > 0, "method=%s", map[bool]string{true: "sort", false: "hash"}[spec.Sorted])
	s.addIf(spec.Partial, "partial")
	s.addIf(spec.Tentative, "tentative")
	s.addIf(len(spec.Keys) > 0, "key=%s", s.names(spec.Keys))
	s.addIf(len(spec.Calls) > 0, "%s", joined(spec.Calls, ", ", func(c plan.AggregateCall) string {
		args := s.names(c.Args)
		switch {
		case args == "":
			args = "*"
		case c.Distinct:
			args = "DISTINCT " + args
		}
		if c.Filter != 0 {
			return fmt.Sprintf("%s(%s) FILTER (WHERE %s)", c.Func.Name, args, s.score.Columns.Name(c.Filter))
		}
		return fmt.Sprintf("%s(%s)", c.Func.Name, args)
	}))
}
