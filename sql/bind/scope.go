package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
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
	// row, if set, has the fields of the range's whole row, of which a resolved tree sees only some by name.
	row []field
	// use is set while a query that reads a relation of the catalog here is being resolved.
	use *rangeUse
	// rowsOf is set for a call of a SQL function.
	rowsOf *catalog.Function
	// parameters says that the fields are those of a SQL function.
	parameters bool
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

// read returns a reference to a column of one of the scope's own ranges.
func (s *scope) read(via *rangeVar, f field, at int32) term {
	if value := via.constants[f.id]; value != nil {
		return term{Expr: value, at: at}
	}
	if s.resolution != nil {
		s.resolution.last = use{field: f, via: via}
	}
	ref := s.columns.Ref(f.id)
	s.block.uses = append(s.block.uses, use{field: f, ref: ref, via: via, at: at})
	return term{Expr: ref, at: at}
}

func (s *scope) columnRef(n *pg.ColumnRef) (term, error) {
	names := parse.Identifiers(n.Fields)
	qualifier, name := names[:len(names)-1], names[len(names)-1]
	switch {
	case s.block.clause == inDefault:
		return term{}, s.errorAt(n.Location, sqlerr.FeatureNotSupported,
			"cannot use column reference in DEFAULT expression")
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
	qualifier, err := s.withoutDatabase(qualifier, at)
	if err != nil {
		return nil, nil, err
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
			return err.WithDetail(
				`There is an entry for table "%s", but it cannot be referenced from this part of the query.`, name)
		}
	}
	return s.errorAt(at, sqlerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name)
}
