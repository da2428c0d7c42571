// Package randomsql draws queries on random tables, whose answers SQL determines.
package randomsql

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Query is a statement and what SQL promises about its answer.
type Query struct {
	SQL string
	// Ordered is the number of leading columns whose values come in a determined sequence.
	Ordered int
	Errors  Errors
	// Counted says that the query takes values from Counter, and that their number is determined.
	Counted bool

	tape *tape
}

// Errors says what SQL determines about a query's errors.
type Errors uint8

const (
	// Impossible says that no part of the query can fail.
	Impossible Errors = iota
	// Determined says that one operation is applied to one row, so any error is certain.
	Determined
	// AnyRow says that one operation is applied to several rows. It is certain whether it
	// fails, but not which row fails first.
	AnyRow
	// OrderDependent says that the query has parts that fail for some rows, and which rows
	// reach them depends on the plan.
	OrderDependent
	// OnRejectedRows says that parts fail only for rows that the query rejects. PostgreSQL
	// meets those rows under some plans, and Tutti must not meet them unless it does.
	OnRejectedRows
)

// Query makes a query on the schema.
func (s *Schema) Query(random *rand.Rand) Query { return s.generate(dice{random: random}) }

// ShrinkQuery returns the shortest query that it finds, by simplifying q, that still fails.
func (s *Schema) ShrinkQuery(q Query, fails func(Query) bool) Query {
	tried := map[string]bool{}
	for shrunk := true; shrunk; {
		shrunk = false
		for edit := range q.tape.simpler() {
			candidate := s.generate(dice{replayed: edit})
			if len(candidate.SQL) >= len(q.SQL) || tried[candidate.SQL] {
				continue
			}
			tried[candidate.SQL] = true
			if fails(candidate) {
				q, shrunk = candidate, true
				break
			}
		}
	}
	return q
}

// generator makes one query.
type generator struct {
	*dice
	schema *Schema
	// risky allows operations that can fail, and tookRisk says that one was used.
	risky, tookRisk bool
	// probing allows extreme literals.
	probing bool
	// subqueries is how many more may be made.
	subqueries int
	names      int
	ctes       []relation
}

func (s *Schema) generate(d dice) Query {
	d.record = new(tape)
	g := &generator{dice: &d, schema: s}
	var q Query
	switch g.weighted(51, 13, 12, 12, 12) {
	case 1:
		q = g.probe()
	case 2:
		q = g.observingOrder()
	case 3:
		q = g.countingCalls()
	case 4:
		q = g.rejectingRows()
	default:
		g.risky, g.subqueries = g.chance(15), g.roll(5)
		r := g.query(request{within: scope{rows: 1}, top: true})
		q = Query{SQL: r.sql, Ordered: r.ordered}
		if g.tookRisk {
			q.Errors = OrderDependent
		}
	}
	q.tape = d.record
	return q
}

// probe applies one operation to columns and literals, so that its errors can be compared exactly.
func (g *generator) probe() Query {
	g.probing = true
	var in scope
	from, errors := "", Determined
	if g.chance(75) {
		in.columns = g.schema.samples.relation().columnsAs("samples")
		first, more := g.roll(sampleRows), pick(g.dice, []int{0, 0, 4, sampleRows})
		from = fmt.Sprintf(" FROM samples WHERE id BETWEEN %d AND %d", first, first+more)
		if more > 0 {
			errors = AnyRow
		}
	}
	form := pick(g.dice, pick(g.dice, repertoire().all))
	return Query{SQL: "SELECT " + g.fill(form, in, 0) + from, Errors: errors}
}

// name returns a name that nothing else in the query has.
func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// expr is an expression whose type is known exactly.
type expr struct {
	sql string
	typ *sqlType
	// uniform says that equal values look the same, though the type does not ensure it.
	uniform bool
	// local says that a subquery cannot read it.
	local bool
}

func (e expr) ambiguous() bool { return e.typ.canonical != "" && !e.uniform }

// canonical hides which of several equal values was picked, as by GROUP BY or min.
func (e expr) canonical() expr {
	if e.ambiguous() {
		e.sql, e.uniform = fmt.Sprintf(e.typ.canonical, e.sql), true
	}
	return e
}

// asKey keeps GROUP BY and ORDER BY from taking a literal for a position.
func (e expr) asKey() expr {
	if strings.Trim(e.sql, "( -.0123456789)") == "" || e.sql == "true" || e.sql == "false" {
		e.sql += "::" + e.typ.name
	}
	return e
}

func list(exprs []expr) string {
	return strings.Join(mapped(exprs, func(e expr) string { return e.sql }), ", ")
}

// scope is what an expression may read.
type scope struct {
	columns, outer []expr
	// identity, if set, tells all rows apart.
	identity []expr
	// rows estimates how often an expression here is computed, at worst.
	rows int
}

// inner returns the scope in which a subquery starts.
func (s scope) inner() scope {
	return scope{outer: slices.Concat(filter(s.columns, func(e expr) bool { return !e.local }), s.outer), rows: s.rows}
}

// closed returns a scope that reads nothing.
func (s scope) closed() scope { return scope{rows: s.rows} }
