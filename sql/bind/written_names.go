package bind

import (
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// Names that are held in values, such as the input of regclass and regtype.

var leadingName = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([^".\s]+))\s*(\.|$)`)

// NameParts cuts a dotted name into its identifiers.
func NameParts(text string) (parts []string, err error) {
	for more := true; more; {
		match := leadingName.FindStringSubmatch(text)
		if match == nil {
			return nil, sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
		}
		parts = append(parts, strings.ReplaceAll(match[1], `""`, `"`)+strings.ToLower(match[2]))
		text, more = text[len(match[0]):], match[3] != ""
	}
	return parts, nil
}

// parseTypeName lets PostgreSQL's grammar judge how a type is spelled.
func parseTypeName(text string) (*pg.TypeName, error) {
	if s, err := parse.One("SELECT CAST(NULL AS " + text + ")"); err == nil {
		targets := s.Tree.GetSelectStmt().GetTargetList()
		if len(targets) == 1 && targets[0].GetResTarget().GetVal().GetTypeCast() != nil {
			return targets[0].GetResTarget().GetVal().GetTypeCast().TypeName, nil
		}
	}
	return nil, sqlerr.New(sqlerr.SyntaxError, `invalid type name "%s"`, text)
}

// TypeNameParts returns the name in pg_type of a type, or of its elements, as SQL spells it.
func TypeNameParts(text string) (parts []string, array bool, err error) {
	n, err := parseTypeName(text)
	return parse.Identifiers(n.GetNames()), len(n.GetArrayBounds()) > 0, err
}
