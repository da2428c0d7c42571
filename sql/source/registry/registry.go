// Package registry lists the kinds of table source.
package registry

import (
	"reflect"

	"github.com/tutti-sql/tutti/sql/source"
	"github.com/tutti-sql/tutti/sql/source/files"
	"github.com/tutti-sql/tutti/sql/source/foreign"
	"github.com/tutti-sql/tutti/sql/source/listing"
	"github.com/tutti-sql/tutti/sql/source/stdin"
	"github.com/tutti-sql/tutti/sql/source/stored"
)

// Kinds has one line for each kind of source.
var Kinds = []source.Kind{
	files.Kind,
	foreign.Kind,
	listing.Kind,
	stdin.Kind,
	stored.Kind,
}

// Function returns the table function that has a name, or nil.
func Function(name string) *source.Function {
	for _, kind := range Kinds {
		for i := range kind.Functions {
			if kind.Functions[i].Name == name {
				return &kind.Functions[i]
			}
		}
	}
	return nil
}

// AccessTypes returns the type of each kind's Access, in an order that all processes of one build share.
func AccessTypes() []reflect.Type {
	types := make([]reflect.Type, len(Kinds))
	for i, kind := range Kinds {
		types[i] = reflect.TypeOf(kind.Access)
	}
	return types
}
