package optimizer

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// A key filter passes a join's keys to a scan, which drops the rows that cannot match before it
// decodes them. The literature calls this sideways information passing, or a runtime filter.
//
// Three invariants keep it safe:
//
//   - A filter only drops rows that the join would drop. It may keep some, so the join still tests.
//   - It passes a stage only if removing those rows there changes no other row that reaches the
//     join. So it passes a grouping only on a key, and never a limit or a stage with side effects.
//   - A scan waits for its filter's keys, so it must not feed them, even through other filters.
//     physical.Awaits rules that cycle out, and physical.Check proves it again.
//
// A Lookup's filter is made once, from the whole reference. That of a Join or Merge is made
// for each piece, and so reaches only a scan that runs in the same player.

// keySource is the right keys of one match. A row whose value of an equal column is
// not among them can be dropped as early as its scan.
type keySource struct {
	stage      *stage
	match, key int
}

func (k keySource) join() *builtJoin { return &k.stage.joins[k.match] }
func (k keySource) kept() float64 {
	if k.spec().Limits != nil {
		return guessOther
	}
	return k.join().keys[k.key].kept
}

func (k keySource) spec() *physical.Match {
	return &physical.MatchesOf(k.stage.Spec)[k.match]
}

// piecewise reports whether the keys are known only for one piece at a time.
func (k keySource) piecewise() bool {
	_, whole := k.stage.Spec.(*physical.Lookup)
	return !whole
}

// keyRoute sends a source's keys down one side of a match, in search of scans.
type keyRoute struct {
	keySource
	at        keySource
	rightward bool
}

// placeKeyFilters gives each scan the key filters that are safe and worth their cost.
func (p *planner) placeKeyFilters(stages []*stage) {
	routes := p.keyRoutes(stages)
	slices.SortStableFunc(routes, func(a, b keyRoute) int { return cmp.Compare(a.kept(), b.kept()) })
	for _, route := range routes {
		f := keyFilterer{p: p, keySource: route.keySource, stages: stages}
		at, m := route.at, route.at.spec()
		if route.rightward {
			f.push(at.stage.inputs[at.match+1], plan.SetOf(m.RightKeys[at.key]))
		} else {
			f.pushBefore(at.stage, at.match, plan.SetOf(m.Filtered(at.key)))
		}
	}
}

// keyRoutes lists where keys may go. They go down the left side of their own match.
// They also bound the rows that leave it, so they go down the right side of a later
// match on an equal column.
func (p *planner) keyRoutes(stages []*stage) []keyRoute {
	var routes []keyRoute
	var bounds []keySource
	for _, s := range stages {
		for i, m := range physical.MatchesOf(s.Spec) {
			earlier := bounds
			for k := range m.Limits {
				routes = append(routes, keyRoute{keySource{s, i, k}, keySource{s, i, k}, false})
			}
			for k, key := range s.joins[i].keys[:m.PlainKeys()] {
				here := keySource{s, i, k}
				if key.nullsMatch || !key.left.Type.IsOrdinal() {
					continue
				}
				for _, source := range earlier {
					if !physical.GivesRightAlone(m.Kind) &&
						s.joins[i].leftProperties.Equal(source.spec().LeftKeys[source.key], m.LeftKeys[k]) {
						routes = append(routes, keyRoute{source, here, true})
					}
				}
				if !physical.NeedsLeftMatch(m.Kind) || key.kept > maxFilterShare && !p.options.ForceParallel {
					continue
				}
				if key.filters || p.options.ForceParallel {
					routes = append(routes, keyRoute{here, here, false})
				}
				if !here.piecewise() {
					bounds = append(bounds, here)
				}
			}
		}
	}
	return routes
}

// keyFilterer carries one source's keys down to scans.
type keyFilterer struct {
	p *planner
	keySource
	stages []*stage
	// fragile says that something between here and the join can raise an error, so
	// rows may be taken from it but none may be added or changed.
	fragile bool
}

// push filters the scans under s, given that a row of s is of no use unless each of
// the columns is among the keys. It reports whether it filtered any.
func (f keyFilterer) push(s *stage, columns plan.ColumnSet) (placed bool) {
	if columns = columns.Intersect(s.offers); columns.Empty() || s.Traits().Effects {
		return false
	}
	f.fragile = f.fragile || f.canFail(s.Spec)
	switch spec := s.Spec.(type) {
	case *physical.Scan:
		placed = f.place(s, spec, columns)
	case *physical.Lookup, *physical.Join, *physical.Merge:
		placed = f.pushBefore(s, len(s.joins), columns)
	case *physical.SparseLookup:
		left, _ := f.through(&spec.Match, columns)
		placed = f.pushInput(s, 0, left)
	case *physical.Funnel:
		placed = !f.piecewise() && f.pushFunnel(s, spec, columns)
	case *physical.Transformer, *physical.Modify:
		for _, d := range slices.Backward(physical.DefinitionsOf(spec)) {
			if d.Expr.Op == plan.Ref && columns.Has(d.Column) {
				columns.Add(d.Expr.Column)
			}
		}
		placed = f.pushInput(s, 0, columns)
	case *physical.Filter, *physical.LookupCreate, *physical.Generate:
		placed = len(s.inputs) > 0 && f.pushInput(s, 0, columns)
	case *physical.Aggregator:
		// A scan may drop only some rows of a group, which changes its results.
		placed = (!f.fragile || len(spec.Calls) == 0) && f.pushInput(s, 0, columns)
	case *physical.RemoveDuplicates:
		placed = !f.fragile && f.pushInput(s, 0, columns.Intersect(plan.SetOf(spec.Keys...)))
	case *physical.Sort:
		if spec.Unique > 0 {
			columns = columns.Intersect(plan.SetOf(physical.OrderColumns(spec.Order[:spec.Unique])...))
		}
		placed = spec.Top == 0 && (!f.fragile || spec.Unique == 0) && f.pushInput(s, 0, columns)
	}
	if placed {
		s.Rows = max(s.Rows*f.kept(), 1)
	}
	return placed
}

func (f keyFilterer) pushInput(s *stage, i int, columns plan.ColumnSet) bool {
	if f.piecewise() && (i > 0 || s.Inputs[i].Method != physical.Same) {
		return false
	}
	return f.push(s.inputs[i], columns)
}

func (f keyFilterer) pushFunnel(s *stage, funnel *physical.Funnel, columns plan.ColumnSet) (placed bool) {
	for b, sources := range funnel.Sources {
		var own plan.ColumnSet
		for i, c := range s.Output {
			if columns.Has(c) {
				own.Add(sources[i])
			}
		}
		placed = f.pushInput(s, b, own) || placed
	}
	return placed
}

// pushBefore is push for the rows that reach one of a stage's matches.
func (f keyFilterer) pushBefore(s *stage, match int, columns plan.ColumnSet) (placed bool) {
	matches := physical.MatchesOf(s.Spec)
	for i := range slices.Backward(matches[:match]) {
		var right plan.ColumnSet
		f.fragile = f.fragile || f.matchCanFail(&matches[i])
		columns, right = f.through(&matches[i], columns)
		placed = f.pushInput(s, i+1, right) || placed
	}
	return f.pushInput(s, 0, columns) || placed
}

// through returns the columns of each side that may be filtered in place of
// some of a match's. A side that may be absent is filtered only by the other's
// keys. That turns matches into misses, among rows that the join will drop.
func (f keyFilterer) through(m *physical.Match, columns plan.ColumnSet) (left, right plan.ColumnSet) {
	if m.Kind == plan.FullJoin {
		return left, right
	}
	inner, givesRight := m.Kind == plan.InnerJoin, physical.GivesRightAlone(m.Kind)
	onlyDrops := inner || m.Kind == plan.SemiJoin || m.Kind == plan.RightSemiJoin
	for k := range m.PlainKeys() {
		if f.fragile && !onlyDrops {
			break
		}
		if (inner || givesRight) && columns.Has(m.RightKeys[k]) {
			left.Add(m.LeftKeys[k])
		}
		if !givesRight && columns.Has(m.LeftKeys[k]) {
			right.Add(m.RightKeys[k])
		}
	}
	if !givesRight {
		left = left.Union(columns)
	}
	if inner || givesRight {
		right = right.Union(columns)
	}
	return left, right
}

// canFail reports whether a stage, leaving its matches aside, may raise an error for some row.
func (f keyFilterer) canFail(spec physical.Spec) bool {
	switch s := spec.(type) {
	case *physical.Filter:
		return slices.ContainsFunc(s.Conditions, f.p.risky)
	case *physical.SparseLookup:
		return f.matchCanFail(&s.Match)
	case *physical.Generate:
		return true
	}
	return slices.ContainsFunc(physical.DefinitionsOf(spec), func(d plan.Definition) bool { return f.p.risky(d.Expr) })
}

func (f keyFilterer) matchCanFail(m *physical.Match) bool {
	return m.Kind == plan.SingleJoin || m.Test != nil && f.p.risky(m.Test) ||
		slices.ContainsFunc(m.Conditions, f.p.risky)
}

func (f keyFilterer) place(s *stage, scan *physical.Scan, columns plan.ColumnSet) bool {
	c := columns.List()[0]
	// Only a stored table is cut into the pieces of a Join or Merge. And a scan that must stay
	// on the server would pull the join off the hosts, by waiting for them.
	if s.scan.table == nil && (f.piecewise() || f.p.hosts > 0 && !canLeaveServer(&s.Stage)) {
		return false
	}
	stored, skipsGroups := s.scan.planned.Rows, s.scan.statistics(c).Prunes
	isLimit := f.spec().Limits != nil
	pays := (skipsGroups || isLimit || s.Rows*(1-f.kept())*filterWorth > stored*costKeyFilter) &&
		stored > column.BatchRows
	if !pays && !f.p.options.ForceParallel ||
		!column.SameKeys(f.p.columns.Type(c), f.p.columns.Type(f.spec().Filtered(f.key))) ||
		slices.ContainsFunc(scan.KeyFilters, func(other physical.KeyFilter) bool {
			return other.Column == c && !isLimit
		}) ||
		physical.Awaits(f.physicalStage, f.stage.inputs[f.match+1].id, s.id) {
		return false
	}
	scan.KeyFilters = append(scan.KeyFilters,
		physical.KeyFilter{Column: c, Stage: f.stage.id, Match: f.match, Key: f.key})
	if isLimit {
		bound := map[bool]string{false: "lower", true: "upper"}[f.spec().Limits[f.key].Upper]
		s.decide("Key filter", 14, "%s takes its %s bound on %s from %s", s.Name, bound, f.p.columns.Name(c),
			f.join().rightName)
	} else {
		s.decide("Key filter", 14, "%s keeps only rows whose %s is in %s, %s of them", s.Name, f.p.columns.Name(c),
			f.join().rightName, percent(f.kept()))
	}
	return true
}

func (f keyFilterer) physicalStage(id physical.StageID) *physical.Stage { return &f.stages[id].Stage }
