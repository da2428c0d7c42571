// Package portable turns plain data, such as a score, into bytes that another process of the same
// build can read.
//
// JSON would mend the bytes of values that are not UTF-8, and gob would take an empty
// list for none and copy each shared expression. Both would change answers.
package portable

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/source/registry"
)

// Marshal encodes a value whose structs have only exported fields. It fails for a
// function or a kind of stage that works only in this process.
func Marshal[T any](value *T) ([]byte, error) {
	e := encoder{pointers: map[pointer]int{}}
	err := e.encode(reflect.ValueOf(value).Elem())
	return e.out, err
}

// Unmarshal decodes what Marshal made of the same type. The value may share data's memory.
func Unmarshal[T any](data []byte) (value *T, err error) {
	defer sqlerr.Recover(&err)
	value = new(T)
	return value, (&decoder{in: data}).decode(reflect.ValueOf(value).Elem())
}

// CanTravel reports whether another host could do what a stage does.
func CanTravel(s *physical.Stage) bool {
	if s.Traits().ServerOnly {
		return false
	}
	_, err := Marshal(&s.Spec)
	return err == nil
}

// implementations has the types that an interface in a score may hold.
var implementations = slices.Concat(physical.Kinds(), registry.AccessTypes())

type pointer struct {
	to      reflect.Type
	address uintptr
}

type encoder struct {
	out []byte
	// pointers numbers, from 1, those that have been written.
	pointers map[pointer]int
	// kept stops the addresses inside stand-ins from being used again.
	kept []reflect.Value
}

func (e *encoder) number(n uint64) { e.out = binary.AppendUvarint(e.out, n) }

// length writes one more than the length, or 0 for nil.
func (e *encoder) length(v reflect.Value) {
	if v.IsNil() {
		e.number(0)
	} else {
		e.number(uint64(v.Len()) + 1)
	}
}

func (e *encoder) encode(v reflect.Value) (err error) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool && v.Bool():
		e.number(1)
	case kind == reflect.Bool:
		e.number(0)
	case v.CanInt():
		e.out = binary.AppendVarint(e.out, v.Int())
	case v.CanUint():
		e.number(v.Uint())
	case v.CanFloat():
		e.number(math.Float64bits(v.Float()))
	case kind == reflect.String:
		e.number(uint64(v.Len()))
		e.out = append(e.out, v.String()...)
	case kind == reflect.Slice:
		return e.encodeSlice(v)
	case kind == reflect.Map:
		e.length(v)
		for entries := v.MapRange(); err == nil && entries.Next(); {
			if err = e.encode(entries.Key()); err == nil {
				err = e.encode(entries.Value())
			}
		}
	case kind == reflect.Struct:
		for i := 0; i < v.NumField() && err == nil; i++ {
			if !v.Field(i).CanInterface() {
				return fmt.Errorf("%s has a private field", v.Type())
			}
			err = e.encode(v.Field(i))
		}
	case kind == reflect.Pointer:
		return e.encodePointer(v)
	case kind == reflect.Interface && !v.IsNil() && slices.Contains(implementations, v.Elem().Type()):
		e.number(uint64(slices.Index(implementations, v.Elem().Type())))
		return e.encode(v.Elem())
	default:
		return fmt.Errorf("this %s cannot leave its process", v.Type())
	}
	return err
}

func (e *encoder) encodeSlice(v reflect.Value) (err error) {
	e.length(v)
	if v.Type() == bytesType {
		e.out = append(e.out, v.Bytes()...)
		return nil
	}
	for i := 0; i < v.Len() && err == nil; i++ {
		err = e.encode(v.Index(i))
	}
	return err
}

// encodePointer writes its number, and after a new one what it points to.
func (e *encoder) encodePointer(v reflect.Value) error {
	key := pointer{v.Type(), v.Pointer()}
	if known := e.pointers[key]; known > 0 || v.IsNil() {
		e.number(uint64(known))
		return nil
	}
	e.pointers[key] = len(e.pointers) + 1
	e.number(uint64(len(e.pointers)))
	if s, ok := standIns[v.Type()]; ok {
		standIn, err := s.describe(v)
		if err != nil {
			return err
		}
		e.kept = append(e.kept, standIn)
		return e.encode(standIn)
	}
	return e.encode(v.Elem())
}

type decoder struct {
	in       []byte
	pointers []reflect.Value
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.in)
	d.in = d.in[size:]
	return n
}

func (d *decoder) bytes(n int) (taken []byte) {
	taken, d.in = d.in[:n:n], d.in[n:]
	return taken
}

func (d *decoder) decode(v reflect.Value) (err error) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(d.number() == 1)
	case v.CanInt():
		n, size := binary.Varint(d.in)
		d.in = d.in[size:]
		v.SetInt(n)
	case v.CanUint():
		v.SetUint(d.number())
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(d.number()))
	case kind == reflect.String:
		v.SetString(string(d.bytes(int(d.number()))))
	case kind == reflect.Slice:
		return d.decodeSlice(v)
	case kind == reflect.Map:
		return d.decodeMap(v)
	case kind == reflect.Struct:
		for i := 0; i < v.NumField() && err == nil; i++ {
			err = d.decode(v.Field(i))
		}
	case kind == reflect.Pointer:
		return d.decodePointer(v)
	case kind == reflect.Interface:
		spec := reflect.New(implementations[d.number()]).Elem()
		err = d.decode(spec)
		v.Set(spec)
	}
	return err
}

func (d *decoder) decodeSlice(v reflect.Value) (err error) {
	switch n := int(d.number()) - 1; {
	case n < 0:
	case v.Type() == bytesType:
		v.SetBytes(d.bytes(n))
	default:
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := 0; i < n && err == nil; i++ {
			err = d.decode(v.Index(i))
		}
	}
	return err
}

func (d *decoder) decodeMap(v reflect.Value) (err error) {
	n := int(d.number()) - 1
	if n >= 0 {
		v.Set(reflect.MakeMapWithSize(v.Type(), n))
	}
	for ; n > 0 && err == nil; n-- {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err = d.decode(key); err == nil {
			err = d.decode(value)
		}
		v.SetMapIndex(key, value)
	}
	return err
}

func (d *decoder) decodePointer(v reflect.Value) error {
	number := int(d.number())
	if number <= len(d.pointers) {
		if number > 0 {
			v.Set(d.pointers[number-1])
		}
		return nil
	}
	d.pointers = append(d.pointers, v)
	s, ok := standIns[v.Type()]
	if !ok {
		v.Set(reflect.New(v.Type().Elem()))
		return d.decode(v.Elem())
	}
	standIn := reflect.New(s.form).Elem()
	if err := d.decode(standIn); err != nil {
		return err
	}
	return s.remake(standIn, v)
}
