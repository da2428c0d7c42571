package system

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
)

// routine is a row of pg_proc, or of pg_operator.
type routine struct {
	id     catalog.ID
	name   catalog.Name
	about  catalog.About
	args   []catalog.ID
	result catalog.ID

	aggregate, variadic, strict, set bool
	// volatility is provolatile.
	volatility byte
	// defined is set for a function written in SQL.
	defined *catalog.Function
}

type routineList struct {
	all   []routine
	byID  map[catalog.ID]*routine
	named map[catalog.Name][]*routine
}

func (s *snapshot) listRoutines() *routineList {
	all := slices.Clone(builtins().functions)
	for _, schema := range s.schemas {
		for _, f := range s.stored.FunctionsIn(schema.Name) {
			r := routine{
				name: f.Name, about: f.About, args: typeIDs(f.Types()), result: recordID, strict: f.Strict,
				set: f.Set, volatility: cmp.Or(f.Volatility, "volatile")[0], defined: &f,
			}
			if len(f.Results) == 1 {
				r.result = catalog.ID(f.Results[0].Type.OID())
			}
			r.id, r.about.Owner = f.ID, cmp.Or(f.Owner, catalog.FirstRole)
			all = append(all, r)
		}
	}
	list := &routineList{all, make(map[catalog.ID]*routine, len(all)), map[catalog.Name][]*routine{}}
	for i := range all {
		r := &all[i]
		list.byID[r.id], list.named[r.name] = r, append(list.named[r.name], r)
	}
	return list
}

func (r *routine) signature() string { return fmt.Sprint(r.name.Name, r.args) }

// typeIDs gives the types of a signature, in which a record stands for any type.
func typeIDs(types []column.Type) []catalog.ID {
	ids := make([]catalog.ID, len(types))
	for i, t := range types {
		ids[i] = catalog.ID(t.OID())
		switch {
		case t == function.Any:
			ids[i] = anyID
		case t.Element().Kind == column.Record && t.IsGeneric():
			ids[i] = either(t.IsArray(), anyArrayID, anyElementID)
		}
	}
	return ids
}

// language is a row of pg_language.
type language struct {
	id   catalog.ID
	name string
}

var internalLanguage, sqlLanguage = language{12, "internal"}, language{14, "sql"}

func languageTable(*snapshot) table {
	return tableOf([]language{internalLanguage, sqlLanguage}, fields[language]{
		"oid":          func(l *language) column.Value { return oid(l.id) },
		"lanname":      func(l *language) column.Value { return text(l.name) },
		"lanpltrusted": func(l *language) column.Value { return boolean(*l == sqlLanguage) },
	}).with(map[string]column.Value{"lanowner": oid(catalog.FirstRole)})
}

// parameter is an argument of a SQL function, or one of its named results.
type parameter struct {
	catalog.Column
	// mode is the letter of proargmodes.
	mode byte
}

func (r *routine) parameters() (all []parameter) {
	if r.defined == nil {
		return nil
	}
	for _, p := range r.defined.Parameters {
		all = append(all, parameter{p, 'i'})
	}
	for _, result := range r.defined.Results {
		if result.Name != "" {
			all = append(all, parameter{result, either[byte](r.set, 't', 'o')})
		}
	}
	return all
}

func (r *routine) defaults() (values []*catalog.Expr) {
	for _, p := range r.parameters() {
		if p.Default != nil {
			values = append(values, p.Default)
		}
	}
	return values
}

func routineTable(s *snapshot) table {
	// withResults computes a column that is null unless the function names its results.
	withResults := func(kind column.Kind, element func(parameter) column.Value) func(*routine) column.Value {
		return func(r *routine) column.Value {
			return onlyIf(len(r.parameters()) > len(r.args), arrayOf(kind, r.parameters(), element))
		}
	}
	return tableOf(s.routines().all, fields[routine]{
		"oid":          func(r *routine) column.Value { return oid(r.id) },
		"proname":      func(r *routine) column.Value { return text(r.name.Name) },
		"pronamespace": func(r *routine) column.Value { return oid(s.schemaIDs[r.name.Schema]) },
		"proowner":     func(r *routine) column.Value { return oid(r.about.Owner) },
		"prolang": func(r *routine) column.Value {
			return oid(either(r.defined != nil, sqlLanguage, internalLanguage).id)
		},
		"procost": func(r *routine) column.Value { return real4(either[float32](r.defined != nil, 100, 1)) },
		"prorows": func(r *routine) column.Value { return real4(either[float32](r.set, 1000, 0)) },
		"provariadic": func(r *routine) column.Value {
			if !r.variadic {
				return oid(0)
			}
			return oid(r.args[len(r.args)-1])
		},
		"prokind":         func(r *routine) column.Value { return letter(either[byte](r.aggregate, 'a', 'f')) },
		"proisstrict":     func(r *routine) column.Value { return boolean(r.strict) },
		"proretset":       func(r *routine) column.Value { return boolean(r.set) },
		"provolatile":     func(r *routine) column.Value { return letter(r.volatility) },
		"proparallel":     func(r *routine) column.Value { return letter(either[byte](r.defined != nil, 'u', 's')) },
		"pronargs":        func(r *routine) column.Value { return number(len(r.args)) },
		"pronargdefaults": func(r *routine) column.Value { return number(len(r.defaults())) },
		"prorettype":      func(r *routine) column.Value { return oid(r.result) },
		"proargtypes":     func(r *routine) column.Value { return arrayOf(column.OID, r.args, oid) },
		"proallargtypes":  withResults(column.OID, func(p parameter) column.Value { return typeID(p.Type) }),
		"proargmodes":     withResults(column.Letter, func(p parameter) column.Value { return letter(p.mode) }),
		"proargnames": func(r *routine) column.Value {
			named := slices.ContainsFunc(r.parameters(), func(p parameter) bool { return p.Name != "" })
			return onlyIf(named, arrayOf(column.Text, r.parameters(), func(p parameter) column.Value {
				return text(p.Name)
			}))
		},
		"proargdefaults": func(r *routine) column.Value { return nodeTree(column.Type{}, r.defaults()...) },
		"prosrc": func(r *routine) column.Value {
			if r.defined == nil {
				return text(r.name.Name)
			}
			return text(r.defined.Body)
		},
		"prosqlbody": func(r *routine) column.Value {
			if r.defined == nil || r.defined.SQLBody == nil {
				return column.Null
			}
			return text(r.defined.SQLBody.Tree)
		},
		"proacl": func(r *routine) column.Value { return s.acl(r.about.ACL) },
	})
}
