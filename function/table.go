package function

import (
	"slices"
	"sync"

	"github.com/tutti-sql/tutti/column"
)

// declarations lists the functions that declare overloads: see declare.go.
func declarations() []func(*table) {
	return []func(*table){
		// Booleans and numbers.
		declareComparisons, declareNumberOperators, declareNumberCasts,
		declareRounding, declarePowers, declareTrigonometry, declareNumberFunctions,
		declareTotals, declareReductions, declareRegression,

		// Strings, dates, times and arrays.
		declareTextCasts, declareStringParts, declareStringBuilders, declareConcatenation, declareQuoting,
		declareLike, declareRegexps, declareTimeCasts, declareTimeArithmetic, declareTimeConstructors,
		declareTimeFields, declareSeries, declareArrays, declareArrayJoins,
		declareArraySearches, declareArrayReshaping, declareArrayGenerators,
		declareJSONCasts, declareJSONReading, declareJSONBuilders, declareJSONEdits, declareJSONPaths,
		declareRecordCast, declareEnums,
		declareInstants, declareTimesOfDay, declareSessionFunctions, declareFormatting,
		declareBinaryStrings, declareDigests, declareEncodings, declareUUIDs, declareUnicode,
		declarePredicates, declareSpecialFunctions, declareRegexpSearches,
		declareSystemCasts,
		declareArrayCasts, // after all other casts
	}
}

// table indexes the overloads. It never changes once built.
type table struct {
	scalars    index[*Scalar]
	aggregates index[*Aggregate]
	generators index[*Generator]
	casts      map[castPair]*[Explicit + 1]*Scalar
}

type castPair struct{ from, to column.Type }

var (
	built     table
	buildOnce sync.Once
)

var extensions []func() []*Scalar

// Extend adds functions to the table, for a package whose libraries are too heavy for
// this one to link. It must be called while the program is initialized.
func Extend(list func() []*Scalar) { extensions = append(extensions, list) }

func builtins() *table {
	buildOnce.Do(func() {
		built.casts = map[castPair]*[Explicit + 1]*Scalar{}
		for _, declare := range declarations() {
			declare(&built)
		}
		for _, list := range extensions {
			for _, s := range list() {
				built.scalars.add(s.Name, s)
			}
		}
	})
	return &built
}

// index holds overloads in the order of their declaration, and by name.
type index[T overload] struct {
	all    []T
	byName map[string][]T
}

func (x *index[T]) add(name string, o T) T {
	if x.byName == nil {
		x.byName = map[string][]T{}
	}
	x.all, x.byName[name] = append(x.all, o), append(x.byName[name], o)
	return o
}

// Scalars lists the operators, casts and scalar functions.
func Scalars() []*Scalar { return slices.Clone(builtins().scalars.all) }

// Aggregates lists the aggregate functions.
func Aggregates() []*Aggregate { return slices.Clone(builtins().aggregates.all) }

// Generators lists the set-returning functions.
func Generators() []*Generator { return slices.Clone(builtins().generators.all) }

// IsAggregate reports whether an aggregate function has the name.
func IsAggregate(name string) bool {
	return builtins().aggregates.byName[name] != nil || IsOrderedSet(name)
}

// IsGenerator reports whether a set-returning function has the name.
func IsGenerator(name string) bool { return builtins().generators.byName[name] != nil }
