package system

import (
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
)

// A file declares its functions in one function, which families lists:
//
//	func declareServerFacts(t *functionTable) {
//		t.scalar("pg_get_userbyid", takes(tOID), tName, userByID)
//	}
func families() []func(*functionTable) {
	return []func(*functionTable){
		declareReferences, declareVisibility, declareComments, declareDefinitions, declareRoutineDefinitions,
		declareSizes,
		declareSettings, declareBackends, declareServerFacts, declareACLs, declareLists, declareInformationHelpers,
		declarePrivileges,
	}
}

// compute gives a function's value for one row of arguments, none of which is null unless it seesNulls.
type compute func(c *Catalog, args []column.Value) (column.Value, error)

// overload is a scalar function or, with list, one that returns a set.
type overload struct {
	name   string
	args   []column.Type
	result column.Type

	compute             compute
	seesNulls, volatile bool

	columns []column.Field
	list    func(c *Catalog, args []column.Value) ([][]column.Value, error)
}

type functionTable struct {
	all   []*overload
	named map[string][]*overload
}

var functions func() *functionTable

func init() { // some functions list the functions
	functions = sync.OnceValue(func() *functionTable {
		t := &functionTable{named: map[string][]*overload{}}
		for _, declare := range families() {
			declare(t)
		}
		return t
	})
}

func (t *functionTable) add(o *overload) *overload {
	t.all, t.named[o.name] = append(t.all, o), append(t.named[o.name], o)
	return o
}

func (t *functionTable) scalar(name string, args []column.Type, result column.Type, f compute) *overload {
	return t.add(&overload{name: name, args: args, result: result, compute: f})
}

// constant declares a function whose answer is always the same, because Tutti lacks what it asks about.
func (t *functionTable) constant(name string, args []column.Type, result column.Type, value column.Value) {
	t.scalar(name, args, result, func(*Catalog, []column.Value) (column.Value, error) { return value, nil })
}

func (t *functionTable) setReturning(
	name string, args []column.Type, columns []column.Field,
	list func(*Catalog, []column.Value) ([][]column.Value, error),
) {
	t.add(&overload{
		name: name, args: args, result: either(len(columns) == 1, columns[0].Type, column.RecordOf(columns...)),
		columns: columns, list: list,
	})
}

// HasFunction reports whether a function of the name reads the catalog or the session.
func HasFunction(name string) bool { return functions().named[name] != nil }

// Scalars implements bind.System.
func (c *Catalog) Scalars(name string) []*function.Scalar {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.scalars[name] == nil {
		for _, o := range functions().named[name] {
			if o.list == nil {
				c.scalars[name] = append(c.scalars[name], c.tie(o))
			}
		}
	}
	return c.scalars[name]
}

func (c *Catalog) tie(o *overload) *function.Scalar {
	return &function.Scalar{
		Name: o.name, Args: o.args, Result: o.result, SeesNulls: o.seesNulls, Volatile: o.volatile, InOrder: o.volatile,
		Kernel: function.RowByRow(func(args []column.Value) (column.Value, error) {
			return o.compute(c, args)
		}, o.seesNulls),
	}
}

// Generators implements bind.System.
func (c *Catalog) Generators(name string) []*function.Generator {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.generators[name] == nil {
		for _, o := range functions().named[name] {
			if o.list != nil {
				list := func(args []column.Value) ([][]column.Value, error) { return o.list(c, args) }
				c.generators[name] = append(c.generators[name], function.Listing(name, o.args, o.columns, list))
			}
		}
	}
	return c.generators[name]
}

var (
	tBool     = column.Bool.Type()
	tInt4     = column.Int4.Type()
	tInt8     = column.Int8.Type()
	tText     = column.Text.Type()
	tName     = column.Name.Type()
	tLetter   = column.Letter.Type()
	tOID      = column.OID.Type()
	tRegClass = column.RegClass.Type()
)

func takes(types ...column.Type) []column.Type { return types }

func field(name string, t column.Type) column.Field { return column.Field{Name: name, Type: t} }

// idOf reads an oid, or a regclass or the like.
func idOf(v column.Value) catalog.ID {
	if v.Spans {
		return catalog.ID(column.ReferenceIn(v.Bytes).OID)
	}
	return catalog.ID(v.Word)
}

// flagAt reads an optional boolean argument.
func flagAt(args []column.Value, position int) bool {
	return position < len(args) && args[position].Word != 0
}

// elementsOf returns the elements of an array or vector of a kind.
func elementsOf(kind column.Kind, array column.Value) []column.Value {
	var elements column.Vector
	column.ReadArray(kind, []byte(array.Bytes), &elements)
	values := make([]column.Value, elements.Len())
	for i := range values {
		values[i] = elements.Value(i)
	}
	return values
}

// about makes a function of an object's OID, which is null if there is no such object.
func about[T any](
	find func(*snapshot, catalog.ID) *T, value func(c *Catalog, object *T, args []column.Value) column.Value,
) compute {
	return func(c *Catalog, args []column.Value) (column.Value, error) {
		object := find(c.snapshot(), idOf(args[0]))
		if object == nil {
			return column.Null, nil
		}
		return value(c, object, args), nil
	}
}

func (s *snapshot) dataType(id catalog.ID) *dataType { return s.types().byID(id) }
func (s *snapshot) routine(id catalog.ID) *routine   { return s.routines().byID[id] }

func (s *snapshot) constraint(id catalog.ID) *constraint { return s.constraints().byID(id) }
