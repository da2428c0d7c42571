package console

import (
	"regexp"
	"strings"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Variables are a job's parameters, which a script uses as psql's: :name, :'name' and :"name".
type Variables map[string]string

const variableName = `[A-Za-z_[:^ascii:]][\w[:^ascii:]]*`

var (
	wholeName = regexp.MustCompile(`^` + variableName + `$`)
	reference = regexp.MustCompile(`^:(?:` + variableName + `|'` + variableName + `'|"` + variableName + `")`)
)

// IsVariableName reports whether a script can refer to a variable of that name.
func IsVariableName(name string) bool { return wholeName.MatchString(name) }

// substitute returns the SQL for a reference. A value is not searched for further references.
// A bare name that is not defined stays, since it may be the end of an array's slice.
func (v Variables) substitute(reference string, inMySQL bool) (string, error) {
	name := strings.Trim(reference, `:'"`)
	value, defined := v[name]
	switch quote := reference[1]; {
	case quote != '\'' && quote != '"' && defined:
		return value, nil
	case quote != '\'' && quote != '"':
		return reference, nil
	case !defined:
		return "", sqlerr.New(sqlerr.UndefinedParameter, "variable %q is not defined", name).
			WithHint("Give it a value with -v %s=VALUE.", name)
	case quote == '\'' && inMySQL:
		return "'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(value) + "'", nil
	case quote == '\'':
		return " " + format.Literal(value), nil // the space keeps an E from joining a word before it
	case inMySQL:
		return format.Quoted(value, '`'), nil
	}
	return format.Quoted(value, '"'), nil
}

// colon returns the token at the start of a line that starts with one.
func colon(line string) (string, tokenKind) {
	if found := reference.FindString(line); found != "" {
		return found, variable
	}
	if strings.HasPrefix(line, "::") {
		return line[:2], content
	}
	return line[:1], content
}
