package function

import (
	"encoding/json"
	"strings"

	"github.com/tutti-sql/tutti/column"
)

// Signature names the overload by its name and parameters.
func (s *Scalar) Signature() string {
	if s.IsCast() {
		return "cast(" + s.Args[0].String() + " as " + s.Result.String() + ")"
	}
	if s.Collation != "" {
		return signature(s.Name, s) + " collate " + s.Collation
	}
	return signature(s.Name, s)
}

// Signature names the overload by its name and parameters.
func (a *Aggregate) Signature() string {
	if len(a.Args) == 0 {
		return a.Name + "(*)"
	}
	return signature(a.Name, a)
}

// Signature names the overload by its name and parameters.
func (g *Generator) Signature() string { return signature(g.Name, g) }

// MarshalText gives the signature, and any style.
func (s *Scalar) MarshalText() ([]byte, error) {
	if s.Style == nil {
		return []byte(s.Signature()), nil
	}
	style, err := json.Marshal(s.Style)
	return append([]byte(s.Signature()+" in "), style...), err
}

// MarshalText gives the signature.
func (a *Aggregate) MarshalText() ([]byte, error) { return []byte(a.Signature()), nil }

// MarshalText gives the signature.
func (g *Generator) MarshalText() ([]byte, error) { return []byte(g.Signature()), nil }

func signature(name string, o overload) string {
	params, variadic := o.parameters()
	names := typeNames(params)
	for i, p := range params {
		if p == Any {
			names[i] = "any"
		}
	}
	if variadic {
		names[len(names)-1] += "..."
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}

func typeNames(types []column.Type) []string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Bare().String()
	}
	return names
}
