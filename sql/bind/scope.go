package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// scope is the names that one place in a statement can see: its own, and then its
// parent's. Several scopes of a chain may belong to the same block.
type scope struct {
	*binder
	parent *scope
	block  *block
	ranges []*rangeVar
	cte    *cte
}

// clause names the part of a block that is being bound, as error messages do.
type clause string

const (
	inSelectList clause = "SELECT"
	inFrom       clause = "FROM clause of their own query level"
	inFunction   clause = "functions in FROM"
	inJoin       clause = "JOIN conditions"
	inWhere      clause = "WHERE"
	inGroupBy    clause = "GROUP BY"
	inHaving     clause = "HAVING"
	inOrderBy    clause = "ORDER BY"
	inDistinctOn clause = "DISTINCT ON"
	inFilter     clause = "FILTER"
	inLimit      clause = "LIMIT"
	inOffset     clause = "OFFSET"
	inValues     clause = "VALUES"
	inUpdate     clause = "UPDATE"
	inReturning  clause = "RETURNING"
	inMergeWhen  clause = "MERGE WHEN conditions"
	inIndex      clause = "index expressions"
	inDefault    clause = "DEFAULT expressions"
)

// allowsAggregates reports whether the clause is computed after grouping.
func (c clause) allowsAggregates() bool {
	return c == inSelectList || c == inHaving || c == inOrderBy || c == inDistinctOn
}

// block is one level of query: a SELECT, a VALUES or a set operation.
type block struct {
	outer  *block
	clause clause
	// conditional counts the CASEs and COALESCEs around the expression being bound.
	conditional int
	// mergeAction is what merge_action() reads.
	mergeAction plan.ColumnID
	// everyRange includes those out of sight, for error messages.
	everyRange []*rangeVar
	// uses logs each reference to the block's columns, from any depth. What a piece
	// of SQL reads is what it adds to the logs while it is bound.
	uses []use
	// subqueryUses holds the part of uses that each subquery of an expression added.
	subqueryUses map[*plan.Subquery]span

	aggregates   []*aggregateCall
	groupings    []*groupingCall
	groupingSets []groupingSet
	// aggregatesAt has the location of every call, shared or not.
	aggregatesAt []int32
	windows      windowing
	// sets are the select list's set-returning functions, and setUses counts their mentions.
	sets    []*setCall
	setUses int
	// groupedSets has the columns of those that are computed before grouping.
	groupedSets plan.ColumnSet
}

type span struct{ from, to int }

// use is one reference to a column.
type use struct {
	field
	ref *plan.Expr
	via *rangeVar
	at  int32
	// aggregated says that it is in the argument of one of the block's aggregates.
	aggregated bool
}

// rangeVar is an item of FROM under the name that the query knows it by.
type rangeVar struct {
	// name is empty for a join or subquery without an alias.
	name string
	// relation is the table or view that it reads, if any.
	relation catalog.Name
	aliased  bool
	fields   []field
	// hidden are columns that only their names find.
	hidden []field
	// scan reads table, if the range is one. nested marks a view or a subquery.
	scan   *plan.Scan
	table  *catalog.Table
	nested bool
	// key is a table's primary key.
	key []plan.ColumnID
	// constants has the values of those parameters of a SQL function that are known.
	constants map[plan.ColumnID]*plan.Expr
	// qualifiedOnly says that a join around it gives its columns their plain names.
	qualifiedOnly bool
	// scalar says that it is a function of one column, which its name stands for.
	scalar bool
	// present is set beneath an outer join. It returns a column that is null where the join found no row.
	present func() plan.ColumnID
}

// field is a named column.
type field struct {
	name string
	id   plan.ColumnID
	// owner is the item of FROM that the column comes from, beneath any joins.
	owner *rangeVar
}

// rootScope returns a scope that sees nothing.
func (b *binder) rootScope(c clause) *scope { return &scope{binder: b, block: &block{clause: c}} }

// newBlock returns the scope of a query inside s.
func (s *scope) newBlock() *scope {
	return &scope{binder: s.binder, parent: s, block: &block{outer: s.block, clause: inFrom}}
}

// seeing returns a scope of the same block that also sees the ranges.
func (s *scope) seeing(ranges []*rangeVar) *scope {
	return &scope{binder: s.binder, parent: s, block: s.block, ranges: ranges}
}

// useMarks is the length of the logs of a block and of those around it, innermost first.
type useMarks []int

func (k *block) mark() useMarks {
	var marks useMarks
	for ; k != nil; k = k.outer {
		marks = append(marks, len(k.uses))
	}
	return marks
}

// innermostRead returns the nearest block, from k outwards, whose columns have been
// read since the marks were taken, and how many levels out it is. It may be nil.
func (k *block) innermostRead(since useMarks) (*block, int) {
	for level := 0; k != nil; k, level = k.outer, level+1 {
		if len(k.uses) > since[level] {
			return k, level
		}
	}
	return nil, 0
}

// read returns a reference to a column of one of the scope's own ranges.
func (s *scope) read(via *rangeVar, f field, at int32) term {
	if value := via.constants[f.id]; value != nil {
		return term{Expr: value, at: at}
	}
	s.definition.use(f.id)
	if s.notes != nil {
		s.notes.last = f
	}
	ref := s.columns.Ref(f.id)
	s.block.uses = append(s.block.uses, use{field: f, ref: ref, via: via, at: at})
	return term{Expr: ref, at: at}
}

func (s *scope) columnRef(n *pg.ColumnRef) (term, error) {
	names := identifiers(n.Fields)
	qualifier, name := names[:len(names)-1], names[len(names)-1]
	switch {
	case s.block.clause == inDefault:
		return term{}, s.errorAt(n.Location, sqlerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
	case name == "":
		return s.wholeRow(qualifier, n.Location)
	case len(qualifier) == 0:
		return s.plainColumn(name, n.Location)
	}
	home, r, err := s.findRange(qualifier, n.Location)
	if err != nil {
		return term{}, err
	}
	f, count := findField(r.fields, name)
	if count == 0 {
		f, count = findField(r.hidden, name)
	}
	switch count {
	case 0:
		return term{}, s.errorAt(n.Location, sqlerr.UndefinedColumn, "column %s.%s does not exist", r.name, name)
	case 1:
		return home.read(r, f, n.Location), nil
	}
	return term{}, s.ambiguousColumn(name, n.Location)
}

func (s *scope) ambiguousColumn(name string, at int32) error {
	return s.errorAt(at, sqlerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name)
}

// findField returns a field of the name, and how many have it.
func findField(fields []field, name string) (found field, count int) {
	for _, f := range fields {
		if f.name == name {
			found = f
			count++
		}
	}
	return found, count
}

// findPlain looks for an unqualified column in the scope's own ranges.
func (s *scope) findPlain(name string) (via *rangeVar, found field, count int) {
	for _, r := range s.ranges {
		if f, n := findField(r.fields, name); n > 0 && !r.qualifiedOnly {
			via, found, count = r, f, count+n
		} else if f, n := findField(r.hidden, name); n > 0 {
			via, found, count = r, f, count+n
		}
	}
	return via, found, count
}

func (s *scope) plainColumn(name string, at int32) (term, error) {
	for home := s; home != nil; home = home.parent {
		via, f, count := home.findPlain(name)
		if count == 0 {
			continue
		}
		// A lateral item sees its own block through several scopes, and none comes first.
		for other := home.parent; other != nil && other.block == home.block; other = other.parent {
			_, _, more := other.findPlain(name)
			count += more
		}
		if count > 1 {
			return term{}, s.ambiguousColumn(name, at)
		}
		return home.read(via, f, at), nil
	}
	if _, _, err := s.findRange([]string{name}, noLocation); err == nil {
		return s.wholeRow([]string{name}, at)
	}
	return term{}, s.errorAt(at, sqlerr.UndefinedColumn, `column "%s" does not exist`, name)
}

// findRange resolves the qualifier of a column, and returns the scope that has it too.
func (s *scope) findRange(qualifier []string, at int32) (*scope, *rangeVar, error) {
	if len(qualifier) == 3 && qualifier[0] == s.ctx.Database {
		qualifier = qualifier[1:]
	}
	switch written := strings.Join(qualifier, "."); {
	case len(qualifier) > 3:
		return nil, nil, s.errorAt(at, sqlerr.SyntaxError, "improper qualified name (too many dotted names): %s", written)
	case len(qualifier) == 3:
		return nil, nil, s.errorAt(at, sqlerr.FeatureNotSupported, "cross-database references are not implemented: %s", written)
	}
	name := qualifier[len(qualifier)-1]
	matches := func(r *rangeVar) bool {
		return r.name == name && (len(qualifier) == 1 || !r.aliased && r.relation.Schema == qualifier[0])
	}
	for home := s; home != nil; home = home.parent {
		if i := slices.IndexFunc(home.ranges, matches); i >= 0 {
			if slices.ContainsFunc(home.ranges[i+1:], matches) {
				return nil, nil, s.errorAt(at, sqlerr.AmbiguousAlias, `table reference "%s" is ambiguous`, name)
			}
			return home, home.ranges[i], nil
		}
	}
	return nil, nil, s.missingRange(name, at)
}

func (s *scope) missingRange(name string, at int32) error {
	for k := s.block; k != nil; k = k.outer {
		for _, r := range k.everyRange {
			if r.name != name && r.relation.Name != name {
				continue
			}
			err := s.errorAt(at, sqlerr.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name)
			if r.name != name {
				return err.WithHint(`Perhaps you meant to reference the table alias "%s".`, r.name)
			}
			return err.WithDetail(`There is an entry for table "%s", but it cannot be referenced from this part of the query.`, name)
		}
	}
	return s.errorAt(at, sqlerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name)
}

// isStar reports whether a node is *, name.* or (record).*.
func isStar(node *pg.Node) bool {
	fields := node.GetColumnRef().GetFields()
	if n := node.GetAIndirection(); n != nil {
		fields = n.Indirection
	}
	return len(fields) > 0 && fields[len(fields)-1].GetAStar() != nil
}

// star expands * or name.*.
func (s *scope) star(n *pg.ColumnRef) ([]target, error) {
	home, ranges := s, visible(s.ranges)
	if len(n.Fields) > 1 {
		found, r, err := s.findRange(identifiers(n.Fields[:len(n.Fields)-1]), n.Location)
		if err != nil {
			return nil, err
		}
		home, ranges = found, []*rangeVar{r}
	} else if len(ranges) == 0 {
		return nil, s.errorAt(n.Location, sqlerr.SyntaxError, "SELECT * with no tables specified is not valid")
	}
	if s.definition != nil {
		s.definition.spellOut(home, n, ranges)
	}
	targets := home.readAll(ranges, n.Location)
	return targets, s.spend(len(targets))
}

func (s *scope) readAll(ranges []*rangeVar, at int32) []target {
	var targets []target
	for _, r := range ranges {
		for _, f := range r.fields {
			targets = append(targets, target{term: s.read(r, f, at), name: f.name})
		}
	}
	return targets
}

// visible returns the ranges whose columns need no qualifier.
func visible(ranges []*rangeVar) []*rangeVar {
	return slices.DeleteFunc(slices.Clone(ranges), func(r *rangeVar) bool { return r.qualifiedOnly })
}
