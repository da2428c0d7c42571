package mysql

import (
	"slices"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// field is a column that a name can stand for, or one of a result.
type field struct {
	name string
	value
}

// fieldsUnder qualifies the outputs of a query with its alias.
func fieldsUnder(alias string, outputs []field) []field {
	return each(outputs, func(f field) field { return field{f.name, f.carriedBy(alias + "." + f.carried())} })
}

// source is an item of FROM.
type source struct {
	schema, name string
	fields       []field
}

// names is what a FROM clause makes known.
type names struct {
	sources []source
	// fields are those that need no qualifier, in the order of *.
	fields []field
}

func (n names) and(other names) names {
	return names{slices.Concat(n.sources, other.sources), slices.Concat(n.fields, other.fields)}
}

// scope is where an expression stands. Each clause of a query has a copy of its own.
type scope struct {
	*translation
	parent *scope
	names
	ctes    map[string]*cte
	windows map[string]*sqlparser.WindowSpecification
	// groups is set where the rows are groups.
	groups *groups
	// items are those of the select list, in a clause that can name them. They hide the
	// columns of FROM if itemsFirst.
	items      []item
	itemsFirst bool
	// storing says that the statement changes rows, so that division by zero is an error and values are strict.
	storing bool
	// oneRow says that an expression is computed once, as in VALUES.
	oneRow bool
	// inserted is the row that met a duplicate key.
	inserted []field
}

func (s *scope) child() *scope {
	return &scope{translation: s.translation, parent: s, storing: s.storing}
}

func (s *scope) seeing(n names) *scope {
	copied := *s
	copied.names = n
	return &copied
}

// naming returns s with other items.
func (s *scope) naming(items []item, first bool) *scope {
	copied := *s
	copied.items, copied.itemsFirst = items, first
	return &copied
}

// ungrouped returns the scope of an aggregate's arguments.
func (s *scope) ungrouped() *scope {
	copied := s.naming(s.items, false)
	copied.groups = nil
	return copied
}

func findField(fields []field, name string) (found field, ok bool) {
	for _, f := range fields {
		if strings.EqualFold(f.name, name) {
			if ok {
				failWith(sqlerr.AmbiguousColumn, "column reference %q is ambiguous", name)
			}
			found, ok = f, true
		}
	}
	return found, ok
}

func (n names) qualified(table sqlparser.TableName) (fields []field) {
	if table.IsEmpty() {
		return n.fields
	}
	for _, from := range n.sources {
		if from.name == table.Name.String() && (table.Qualifier.IsEmpty() || from.schema == table.Qualifier.String()) {
			fields = append(fields, from.fields...)
		}
	}
	return fields
}

// ownField finds a column of this query's FROM.
func (s *scope) ownField(n *sqlparser.ColName) (field, bool) {
	if f, ok := s.starred[n]; ok {
		return f, true
	}
	return findField(s.qualified(n.Qualifier), n.Name.String())
}

func (s *scope) column(n *sqlparser.ColName) value {
	for owner := s; owner != nil; owner = owner.parent {
		f, found := owner.ownField(n)
		if found && owner.groups != nil {
			if key, ok := owner.groupedValue(n); ok {
				return key
			}
		}
		if named, ok := findItem(owner.items, n); ok && owner == s && (!found || s.itemsFirst) {
			return s.naming(nil, false).expr(named.expr)
		}
		if found && owner == s && s.groups != nil {
			return soleValue(f)
		}
		if found {
			return f.value
		}
	}
	failWith(sqlerr.UndefinedColumn, "column %q does not exist", strings.ReplaceAll(sqlparser.String(n), "`", ""))
	return null
}

// alias returns a name for a relation that no other in the statement has.
func (t *translation) alias(written string) string {
	t.aliases++
	return quoteName(format.Clip(written, maxNameBytes/2) + "_" + strconv.Itoa(t.aliases))
}
