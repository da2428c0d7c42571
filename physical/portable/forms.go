package portable

import (
	"fmt"
	"reflect"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/function"
)

var bytesType = reflect.TypeFor[[]byte]()

// standIn is plain data that is written in place of what a pointer points to.
type standIn struct {
	form     reflect.Type
	describe func(pointer reflect.Value) (reflect.Value, error)
	remake   func(form, pointer reflect.Value) error
}

var standIns = map[reflect.Type]standIn{
	reflect.TypeFor[*function.Scalar]():    standInBy((*function.Scalar).Recipe, (*function.Recipe).Scalar),
	reflect.TypeFor[*function.Aggregate](): standInBy((*function.Aggregate).Recipe, (*function.Recipe).Aggregate),
	reflect.TypeFor[*function.Generator](): standInBy((*function.Generator).Recipe, (*function.Recipe).Generator),
	reflect.TypeFor[*column.Descriptor]():  standInBy((*column.Descriptor).Definition, descriptorOf),
	reflect.TypeFor[*datetime.Zone]():      standInBy(zoneName, zoneNamed),
}

// standInBy takes two functions that return nil if they fail.
func standInBy[T, Form any](describe func(*T) *Form, remake func(*Form) *T) standIn {
	return standIn{
		form: reflect.TypeFor[Form](),
		describe: func(pointer reflect.Value) (reflect.Value, error) {
			if form := describe(pointer.Interface().(*T)); form != nil {
				return reflect.ValueOf(form).Elem(), nil
			}
			return reflect.Value{}, fmt.Errorf("this %s cannot leave its process", pointer.Type())
		},
		remake: func(form, pointer reflect.Value) error {
			made := remake(form.Addr().Interface().(*Form))
			if made == nil {
				return fmt.Errorf("this host lacks the %s %v", pointer.Type(), form)
			}
			pointer.Set(reflect.ValueOf(made))
			return nil
		},
	}
}

func descriptorOf(d *column.Definition) *column.Descriptor { return column.Define(*d).Descriptor }

func zoneName(z *datetime.Zone) *string {
	name := z.String()
	if again := zoneNamed(&name); again != z && !reflect.DeepEqual(again, z) {
		return nil
	}
	return &name
}

func zoneNamed(name *string) *datetime.Zone {
	z, _ := datetime.LoadZone(*name)
	return z
}
