// Doclist writes the manual's list of functions from the function table.
package main

//go:generate go run . ../../../docs/functions.md

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
	_ "github.com/tutti-sql/tutti/types"
)

const preface = "# Functions and operators\n\n" +
	"This page is written from the function table by `go generate ./function/...`. Meanings are PostgreSQL's, " +
	"apart from the differences in [sql.md](sql.md) and [times.md](times.md). `T` stands for any type, " +
	"and `...` lets an argument repeat. " +
	"Forms that the binder handles itself, such as `coalesce`, `now()` and `current_user`, are not listed.\n"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: doclist FILE")
	}
	if err := os.WriteFile(os.Args[1], []byte(page()), 0o644); err != nil {
		log.Fatal(err)
	}
}

// entry is a row of a table: the overloads that share a name and a description.
type entry struct{ name, doc string }

type overload struct {
	args     []column.Type
	variadic bool
	result   column.Type
}

type section map[entry][]overload

func (s section) add(name, doc string, o overload) {
	if name != "" && doc != "" {
		s[entry{name, doc}] = append(s[entry{name, doc}], o)
	}
}

func page() string {
	operators, scalars, aggregates, generators := section{}, section{}, section{}, section{}
	for _, f := range function.Scalars() {
		list := scalars
		if function.IsOperator(f.Name) {
			list = operators
		}
		list.add(f.Name, f.Doc, overload{f.Args, f.Variadic, f.Result})
	}
	for _, f := range function.Aggregates() {
		aggregates.add(f.Name, f.Doc, overload{args: f.Args, result: f.Result})
	}
	for _, f := range function.Generators() {
		generators.add(f.Name, f.Doc, overload{args: f.Args, result: f.Result})
	}
	return preface + operators.table("Operators") + scalars.table("Scalar functions") +
		aggregates.table("Aggregate functions") + generators.table("Set-returning functions")
}

func (s section) table(title string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n## %s\n\n| Name | Arguments and result | Meaning |\n|---|---|---|\n", title)
	escape := strings.NewReplacer("|", `\|`)
	for _, e := range slices.SortedFunc(maps.Keys(s), func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.doc, b.doc))
	}) {
		fmt.Fprintf(&b, "| `%s` | %s | %s |\n", escape.Replace(e.name), strings.Join(forms(s[e]), "<br>"),
			escape.Replace(e.doc))
	}
	return b.String()
}

// forms spells the overloads, with one line for those that differ only in a type that may be of most kinds.
func forms(overloads []overload) []string {
	kinds := column.Kinds()
	uses := map[string]int{}
	for _, o := range overloads {
		for _, k := range kinds {
			if general := o.spell(k); general != o.spell(column.Unknown) {
				uses[general]++
			}
		}
	}
	var lines []string
	covered := map[string]bool{}
	for _, general := range slices.Sorted(maps.Keys(uses)) {
		if 2*uses[general] > len(kinds) {
			lines = append(lines, general)
			for _, k := range kinds {
				covered[strings.ReplaceAll(general, "T", shortNames.Replace(k.Type().String()))] = true
			}
		}
	}
	for _, o := range overloads {
		if line := o.spell(column.Unknown); !covered[line] {
			lines, covered[line] = append(lines, line), true
		}
	}
	return lines
}

var shortNames = strings.NewReplacer(" without time zone", "", " with time zone", "tz", "character varying",
	"varchar", "unknown", "any")

// spell writes the overload with T in place of a kind.
func (o overload) spell(general column.Kind) string {
	name := func(t column.Type) string {
		if t.Element().Kind == general && general != column.Unknown {
			return "T" + strings.TrimPrefix(t.String(), t.Element().String())
		}
		return shortNames.Replace(t.String())
	}
	args := make([]string, len(o.args))
	for i, t := range o.args {
		args[i] = name(t)
	}
	if o.variadic {
		args[len(args)-1] += "..."
	}
	return "(" + strings.Join(args, ", ") + ") → " + name(o.result)
}
