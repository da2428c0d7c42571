package system

import (
	"slices"
	"strings"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
)

// builtinList is the function table, and the functions of this package.
type builtinList struct {
	functions, operators []routine
	converters           map[string]column.Reference
}

var builtins func() *builtinList

func init() { builtins = sync.OnceValue(listBuiltins) } // the list includes the functions that read it

func listBuiltins() *builtinList {
	list, ids := &builtinList{converters: map[string]column.Reference{}}, builtinIDs()
	for _, name := range converterNames() {
		if _, seen := list.converters[name]; !seen {
			list.converters[name] = column.Reference{OID: uint32(ids.next(0, name)), Name: name}
		}
	}
	all := declaredRoutines()
	// A function of any type is declared once for each. Only the one for records is kept.
	type family struct {
		name, doc string
		arity     int
	}
	sizes := map[family]int{}
	for _, r := range all {
		sizes[family{r.name.Name, r.about.Comment, len(r.args)}]++
	}
	for _, r := range all {
		generic := slices.Contains(r.args, anyElementID) || slices.Contains(r.args, anyArrayID)
		if r.name.Name == "" || !generic &&
			sizes[family{r.name.Name, r.about.Comment, len(r.args)}] > len(column.Kinds()) {
			continue
		}
		r.id = ids.next(0, r.signature())
		if function.IsOperator(r.name.Name) {
			list.operators = append(list.operators, r)
		} else {
			list.functions = append(list.functions, r)
		}
	}
	return list
}

func declaredRoutines() (all []routine) {
	add := func(name, doc string, args []column.Type, result column.Type) *routine {
		full := builtinName(name)
		if schema, rest, qualified := strings.Cut(name, "."); qualified {
			full = catalog.Name{Schema: schema, Name: rest}
		}
		about := catalog.About{Owner: catalog.FirstRole, Comment: doc}
		all = append(all, routine{
			name: full, about: about, args: typeIDs(args), result: typeIDs([]column.Type{result})[0], volatility: 'i',
		})
		return &all[len(all)-1]
	}
	for _, f := range function.Scalars() {
		r := add(f.Name, f.Doc, f.Args, f.Result)
		r.variadic, r.strict, r.volatility = f.Variadic, !f.SeesNulls, either[byte](f.Volatile, 'v', 'i')
	}
	for _, f := range function.Aggregates() {
		add(f.Name, f.Doc, f.Args, f.Result).aggregate = true
	}
	for _, f := range function.Generators() {
		add(f.Name, f.Doc, f.Args, f.Result).set = true
	}
	for _, f := range functions().all {
		r := add(f.name, "", f.args, f.result)
		r.set, r.strict, r.volatility = f.list != nil, !f.seesNulls, either[byte](f.volatile, 'v', 's')
	}
	return all
}

// subscriptHandler is how clients tell an array type.
const subscriptHandler = "array_subscript_handler"

// converterNames lists what the regproc columns of pg_type hold. SQL cannot call them.
func converterNames() []string {
	types := []dataType{{form: column.ArrayOf(column.Int4.Type())}, {kind: enumType}, {kind: compositeType}}
	for _, kind := range column.Kinds() {
		types = append(types, builtinType(kind))
	}
	for _, p := range pseudoTypes {
		types = append(types, dataType{name: builtinName(p.name), kind: pseudoType})
	}
	names := []string{subscriptHandler}
	for _, t := range types {
		names = append(names, t.converter("in"), t.converter("out"), t.converter("recv"), t.converter("send"))
	}
	return names
}

func converterNamed(name string) column.Reference { return builtins().converters[name] }

func operatorTable(*snapshot) table {
	return tableOf(builtins().operators, fields[routine]{
		"oid":       func(r *routine) column.Value { return oid(r.id) },
		"oprname":   func(r *routine) column.Value { return text(r.name.Name) },
		"oprkind":   func(r *routine) column.Value { return letter(either[byte](len(r.args) == 1, 'l', 'b')) },
		"oprleft":   func(r *routine) column.Value { return oid(either(len(r.args) == 1, 0, r.args[0])) },
		"oprright":  func(r *routine) column.Value { return oid(r.args[len(r.args)-1]) },
		"oprresult": func(r *routine) column.Value { return oid(r.result) },
	}).with(map[string]column.Value{"oprnamespace": oid(catalogSchemaID), "oprowner": oid(catalog.FirstRole)})
}

// cast is a row of pg_cast.
type cast struct {
	id       catalog.ID
	from, to column.Type
	context  byte
}

// castTable leaves out the casts that any type has to and from its text form, as PostgreSQL's does.
func castTable(*snapshot) table {
	var all []cast
	ids := builtinIDs()
	for _, from := range column.Kinds() {
		for _, to := range column.Kinds() {
			for context := function.Implicit; context <= function.Explicit; context++ {
				_, ok := function.FindCast(from.Type(), to.Type(), context)
				if ok && from != to && (context == function.Implicit || from.IsString() == to.IsString()) {
					all = append(all, cast{
						ids.next(catalog.ID(from), to.String()), from.Type(), to.Type(), "iae"[context],
					})
					break
				}
			}
		}
	}
	return tableOf(all, fields[cast]{
		"oid":         func(c *cast) column.Value { return oid(c.id) },
		"castsource":  func(c *cast) column.Value { return typeID(c.from) },
		"casttarget":  func(c *cast) column.Value { return typeID(c.to) },
		"castcontext": func(c *cast) column.Value { return letter(c.context) },
	}).with(map[string]column.Value{"castmethod": letter('i')})
}
