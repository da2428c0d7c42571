package system

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
)

func declareRoutineDefinitions(t *functionTable) {
	declare := func(name string, spell func(*Catalog, *routine) string) {
		t.scalar(name, takes(tOID), tText, about((*snapshot).routine,
			func(c *Catalog, r *routine, _ []column.Value) column.Value { return text(spell(c, r)) }))
	}
	declare("pg_get_function_arguments", func(c *Catalog, r *routine) string { return c.argumentList(r, true) })
	declare("pg_get_function_identity_arguments", func(c *Catalog, r *routine) string {
		return c.argumentList(r, false)
	})
	declare("pg_get_function_result", (*Catalog).resultText)
	declare("pg_get_functiondef", (*Catalog).routineDefinition)
	t.scalar("pg_get_function_arg_default", takes(tOID, tInt4), tText,
		about((*snapshot).routine, func(c *Catalog, r *routine, args []column.Value) column.Value {
			if all, i := r.parameters(), int(args[1].Word-1); 0 <= i && i < len(all) && all[i].Default != nil {
				return text(c.defaultText(all[i]))
			}
			return column.Null
		}))
	t.scalar("pg_get_function_sqlbody", takes(tOID), tText, about((*snapshot).routine,
		func(c *Catalog, r *routine, _ []column.Value) column.Value {
			if r.defined == nil || r.defined.SQLBody == nil {
				return column.Null
			}
			return text(c.deparser(false).Body(r.defined))
		}))
	t.scalar("oidvectortypes", takes(column.OIDVector.Type()), tText,
		func(c *Catalog, args []column.Value) (column.Value, error) {
			return text(format.Join(elementsOf(column.OID, args[0]), ", ", func(id column.Value) string {
				return c.formatType(idOf(id), -1, false)
			})), nil
		})
}

func (c *Catalog) defaultText(p parameter) string {
	return c.deparser(false).Expression(p.Default, nil, p.Type)
}

func (c *Catalog) parameterText(p parameter) string {
	return either(p.mode == 'o', "OUT ", "") + either(p.Name != "", format.Identifier(p.Name)+" ",
		"") + c.typeName(p.Type)
}

func (c *Catalog) argumentList(r *routine, defaults bool) string {
	if r.defined == nil {
		return c.typeList(r.args, ", ")
	}
	return format.Join(slices.DeleteFunc(r.parameters(), func(p parameter) bool { return p.mode == 't' }),
		", ", func(p parameter) string {
			if defaults && p.Default != nil {
				return c.parameterText(p) + " DEFAULT " + c.defaultText(p)
			}
			return c.parameterText(p)
		})
}

func (c *Catalog) resultText(r *routine) string {
	if columns := slices.DeleteFunc(r.parameters(), func(p parameter) bool { return p.mode != 't' }); len(columns) > 0 {
		return "TABLE(" + format.Join(columns, ", ", c.parameterText) + ")"
	}
	return either(r.set, "SETOF ", "") + c.formatType(r.result, -1, false)
}

var volatilityNames = map[byte]string{'i': " IMMUTABLE", 's': " STABLE"}

func (c *Catalog) routineDefinition(r *routine) string {
	body, language := r.name.Name, internalLanguage
	if r.defined != nil {
		body, language = r.defined.Body, sqlLanguage
	}
	quote := "$function"
	for strings.Contains(body, quote) {
		quote += "x"
	}
	body = "AS " + quote + "$" + body + quote + "$"
	if r.defined != nil && r.defined.SQLBody != nil {
		body = c.deparser(false).Body(r.defined)
	}
	options := volatilityNames[r.volatility] + either(r.strict, " STRICT", "")
	return "CREATE OR REPLACE FUNCTION " + spell(r.name, false) + "(" + c.argumentList(r,
		true) + ")\n RETURNS " + c.resultText(r) +
		"\n LANGUAGE " + language.name + "\n" + options + either(options != "", "\n", "") + body + "\n"
}
