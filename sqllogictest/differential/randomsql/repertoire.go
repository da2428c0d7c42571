package randomsql

import (
	"slices"
	"strings"
	"sync"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
)

// drawn names the functions and operators whose every overload is taken from the function table,
// as is every cast. After a name, "2=small" draws the second argument from that pool.
var drawn = strings.Fields(`
	+ - * / % @ & | # << >> || |/ ^@ @> <@ && ~~ !~~ ~~* ~,2=regexp !~,2=regexp ~*,2=regexp
	abs mod div gcd lcm sign scale min_scale trim_scale sqrt floor ceil ceiling round,2=small trunc,2=small
	degrees radians width_bucket

	length char_length octet_length bit_length ascii chr position strpos starts_with substr left
	btrim ltrim rtrim split_part lower upper initcap reverse md5 to_hex replace translate overlay
	repeat,2=small lpad,2=small rpad,2=small concat concat_ws quote_ident quote_literal format,1=format
	regexp_like,2=regexp,3=flags regexp_replace,2=regexp,4=flags,5=flags,6=flags

	age justify_hours justify_days justify_interval isfinite make_date make_time make_timestamp make_interval
	extract,1=anyUnit date_part,1=anyUnit date_trunc,1=anyUnit,3=zone date_bin date_add,3=zone date_subtract,3=zone

	array_append array_prepend array_cat cardinality array_length array_upper array_lower array_ndims array_dims
	array_to_string array_position array_positions array_remove array_replace string_to_array trim_array
	array_reverse array_sort

	-> ->> #> #>> #- ? ?| ?& jsonb_typeof jsonb_array_length jsonb_extract_path_text to_jsonb jsonb_build_array
	jsonb_build_object jsonb_object jsonb_strip_nulls jsonb_pretty jsonb_set jsonb_insert

	bit_count get_byte get_bit set_byte set_bit sha256 crc32 crc32c encode,2=encoding decode,2=encoding
	uuid_extract_version uuid_extract_timestamp casefold to_bin to_oct num_nulls num_nonnulls quote_nullable overlaps
	regexp_count,2=regexp,3=small,4=flags regexp_instr,2=regexp,3=small,6=flags regexp_substr,2=regexp,3=small,5=flags
	regexp_match,2=regexp,3=flags regexp_split_to_array,2=regexp,3=flags`)

// form is one way to write an expression.
type form struct {
	text   string
	result *sqlType
	risky  bool
}

// forms are grouped by operation, so that one with many overloads is drawn no more often than another.
type forms [][]form

type formIndex struct {
	all         forms
	safe, risky map[*sqlType]forms
}

var repertoire = sync.OnceValue(func() formIndex {
	x := formIndex{safe: map[*sqlType]forms{}, risky: map[*sqlType]forms{}}
	scalars := function.Scalars()
	for _, entry := range append([]string{""}, drawn...) {
		name, hints, _ := strings.Cut(entry, ",")
		var overloads []form
		for _, s := range scalars {
			if s.Name != name {
				continue
			}
			if f, known := formOf(s, strings.Split(hints, ",")); known {
				overloads = append(overloads, f)
			}
		}
		for group := range slices.Chunk(overloads, 8) {
			x.add(group)
		}
	}
	for _, t := range allTypes {
		for _, text := range safeForms[t] {
			x.add([]form{{text, t, false}})
		}
		for _, text := range riskyForms[t] {
			x.add([]form{{text, t, true}})
		}
	}
	return x
})

func (x *formIndex) add(group []form) {
	x.all = append(x.all, group)
	for _, t := range allTypes {
		for risky, index := range map[bool]map[*sqlType]forms{false: x.safe, true: x.risky} {
			if some := filter(group, func(f form) bool { return f.result == t && f.risky == risky }); some != nil {
				index[t] = append(index[t], some)
			}
		}
	}
}

func typeOf(of column.Type) *sqlType { return findType(func(t *sqlType) bool { return t.of == of }) }

// formOf spells a call of an overload, if the generator knows all of its types.
func formOf(s *function.Scalar, hints []string) (form, bool) {
	f := form{result: typeOf(s.Result), risky: !s.NeverFails}
	holes := make([]string, len(s.Args))
	for i, arg := range s.Args {
		switch t := typeOf(arg); {
		case arg == function.Any && !s.IsCast():
			holes[i] = "{any}"
		case t == nil:
			return f, false
		default:
			holes[i] = "{" + poolFor(hints, i, t) + "}"
		}
	}
	if s.Variadic {
		holes = append(holes, holes[len(holes)-1])
	}
	switch {
	case s.IsCast() && f.result != nil:
		f.text = holes[0] + "::" + f.result.name
		f.risky = f.risky || s.Args[0].Kind.IsFloat() && f.result == numeric // too large to be compared with a float
	case !function.IsOperator(s.Name):
		f.text = `"` + s.Name + `"(` + strings.Join(holes, ", ") + ")"
	case len(holes) == 1:
		f.text = "(" + s.Name + " " + holes[0] + ")"
	default:
		f.text = "(" + holes[0] + " " + s.Name + " " + holes[1] + ")"
	}
	return f, f.result != nil
}

// poolFor names the hole for an argument. A hint holds only for overloads that take the pool's type there.
func poolFor(hints []string, position int, t *sqlType) string {
	for _, hint := range hints {
		at, pool, _ := strings.Cut(hint, "=")
		if at == string(rune('1'+position)) && (t == text) == strings.HasSuffix(pools[pool][0], "::text") &&
			(t == text || t == integer) {
			return pool
		}
	}
	return t.name
}
