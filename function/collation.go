package function

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/arith"
)

// localeName matches the names that PostgreSQL gives to the locales of ICU and of the C library.
var localeName = regexp.MustCompile(
	`^(?:([a-z]{2,3}(?:-[A-Za-z0-9]{2,4}){0,2})-x-icu|([a-z]{2,3}_[A-Z]{2})(?i:\.utf-?8)?)$`)

// FindCollation returns the column.Type.Collation that has a name.
func FindCollation(name string) (string, error) {
	switch name {
	case "default":
		return "", nil
	case "C", "POSIX", "ucs_basic":
		return column.CCollation, nil
	case "pg_c_utf8", "C.utf8", "C.UTF-8":
		return column.UnicodeCollation, nil
	case "pg_unicode_fast":
		return column.FullUnicodeCollation, nil
	case "unicode":
		return language.Und.String(), nil
	}
	if match := localeName.FindStringSubmatch(name); match != nil {
		if tag, err := language.Parse(match[1] + match[2]); err == nil {
			return cmp.Or(match[2], tag.String()), nil
		}
	}
	return "", sqlerr.New(sqlerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name)
}

// CollationName is the inverse of FindCollation.
func CollationName(collation string) string {
	if isICU(collation) {
		return collation + "-x-icu"
	}
	return cmp.Or(collation, "default")
}

func isICU(collation string) bool {
	return !column.OrdersByBytes(collation) && !strings.Contains(collation, "_")
}

// ErrConflictingCollation is for what needs a collation, and is given column.ConflictingCollation.
var ErrConflictingCollation = sqlerr.New(sqlerr.IndeterminateCollation, "could not determine which collation to use").
	WithHint("Use the COLLATE clause to set the collation explicitly.")

// Collate is a COLLATE clause, which changes only its argument's type.
var Collate = &Scalar{Name: "collate", Args: takes(Any), Result: tText, NeverFails: true, Kernel: arith.Identity}

// SortKey gives bytes that are ordered as its argument is in the collation of its type.
var SortKey = &Scalar{
	Name: "collation_key", Args: takes(Any), Result: tBytea, NeverFails: true,
	NewKernel: func() Kernel {
		var k *keyMaker
		return func(args []*column.Vector, out *column.Vector) error {
			if k == nil {
				k = newKeyMaker(args[0].Type.Collation, false)
			}
			return k.keys(args[0], out)
		}
	},
}

// keyMaker makes keys of the language's weights, a zero, and the text, which breaks ties.
type keyMaker struct {
	collator *collate.Collator
	buffer   collate.Buffer
	// keepsPadding lets the text be taken back from the key exactly.
	keepsPadding bool
}

func newKeyMaker(collation string, keepsPadding bool) *keyMaker {
	return &keyMaker{collator: collate.New(language.Make(collation)), keepsPadding: keepsPadding}
}

func (k *keyMaker) keys(in, out *column.Vector) error {
	out.Reset(tBytea, in.Len())
	if in.Nulls != nil {
		copy(out.EnsureNulls(), in.Nulls)
	}
	var key []byte
	return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
		text := in.Bytes(i)
		if in.Type.Kind == column.Char {
			text = bytes.TrimRight(text, " ")
		}
		if i == 0 || !in.Const {
			k.buffer.Reset()
			key = k.collator.Key(&k.buffer, text)
		}
		if k.keepsPadding {
			text = in.Bytes(i)
		}
		return append(append(append(dst, key...), 0), text...), nil
	})
}

// textOfKeys sets out to the texts that keys end in.
func textOfKeys(keys, out *column.Vector) {
	sliceRows(keys, out, func(key string, _ int) (int, int) { return strings.LastIndexByte(key, 0) + 1, len(key) })
	if keys.Nulls != nil {
		copy(out.EnsureNulls(), keys.Nulls)
	}
}

// OrdersText reports whether s depends on the order of strings, and so on a collation.
func (s *Scalar) OrdersText() bool {
	orders := s.Comparison != 0 && s.Comparison != Equal && s.Comparison != NotEqual ||
		s.Name == "greatest" || s.Name == "least" || s.Name == "array_sort"
	return orders && s.Args[0].Element().Kind.IsString()
}

// Collated returns s as it is in a collation. One that OrdersText by a language is no
// Comparison, because the order of stored and sorted text says nothing about it.
func (s *Scalar) Collated(collation string) *Scalar {
	if (!s.OrdersText() || column.OrdersByBytes(collation)) && (!s.ReadsCase() || hasDefaultCase(collation)) {
		return s
	}
	known, _ := collatedCopies.LoadOrStore([2]string{s.Signature(), collation},
		s.collated(collation).madeFrom(s, Recipe{Step: collationStep, Name: collation}))
	return known.(*Scalar)
}

func (s *Scalar) collated(collation string) *Scalar {
	if s.ReadsCase() {
		return s.withCaseOf(collation)
	}
	onKeys, _ := ResolveScalar(s.Name, takes(tBytea, tBytea)) // every type has these functions
	collated := *s
	collated.Comparison, collated.Kernel, collated.Collation = 0, nil, collation
	collated.NewKernel = func() Kernel {
		maker, kernel := newKeyMaker(collation, s.Variadic), onKeys.kernel()
		var keys []*column.Vector
		var chosen column.Vector
		return func(args []*column.Vector, out *column.Vector) error {
			for i, arg := range args {
				if i == len(keys) {
					keys = append(keys, new(column.Vector))
				}
				if err := maker.keys(arg, keys[i]); err != nil {
					return err
				}
			}
			if s.Result == tBool {
				return kernel(keys, out)
			}
			chosen.Reset(tBytea, out.Len())
			err := kernel(keys, &chosen)
			textOfKeys(&chosen, out)
			return err
		}
	}
	return &collated
}

// collatedCopies keeps one copy of a function for each collation, so that equal calls stay equal.
var collatedCopies sync.Map

// collatedFor returns a as it is for arguments of which the first may have a collation.
// That bears on the type of a string result, and on the order that min and max go by.
func (a *Aggregate) collatedFor(args []column.Type) *Aggregate {
	if a == nil || len(args) == 0 || args[0].Collation == "" || !a.Result.Element().Kind.IsString() {
		return a
	}
	known, _ := collatedCopies.LoadOrStore([2]string{a.Signature(), args[0].Collation}, a.collated(args[0].Collation))
	return known.(*Aggregate)
}

func (a *Aggregate) collated(collation string) *Aggregate {
	collated := *a
	collated.Result.Collation = collation
	if !a.Summary.IsExtreme() || !collated.Result.NeedsSortKeys() {
		return &collated
	}
	onKeys, _ := ResolveAggregate(a.Name, takes(tBytea))    // every type has these aggregates
	collated.Name, collated.Summary = "collated_"+a.Name, 0 // it is not the least or greatest by bytes
	collated.New = func(_ []column.Type, result column.Type) Accumulator {
		return &collatedChoice{
			Accumulator: onKeys.New(takes(tBytea), tBytea), maker: newKeyMaker(collation, true), result: result,
		}
	}
	return collated.selfCombining()
}

// collatedChoice runs min or max on keys.
type collatedChoice struct {
	Accumulator
	maker  *keyMaker
	result column.Type
	keys   column.Vector
}

func (c *collatedChoice) Add(groups []int32, args []*column.Vector) error {
	if err := c.maker.keys(args[0], &c.keys); err != nil {
		return err
	}
	return c.Accumulator.Add(groups, []*column.Vector{&c.keys})
}

func (c *collatedChoice) AddRuns(first int, ends []int32, args []*column.Vector) error {
	if err := c.maker.keys(args[0], &c.keys); err != nil {
		return err
	}
	return c.Accumulator.AddRuns(first, ends, []*column.Vector{&c.keys})
}

func (c *collatedChoice) Results(from, to int, out *column.Vector) error {
	var keys column.Vector
	err := c.Accumulator.Results(from, to, &keys)
	out.Reset(c.result, keys.Len())
	textOfKeys(&keys, out)
	return err
}
