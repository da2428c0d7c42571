package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

// The catalog keeps expressions and queries as SQL text, which is bound anew for each use
// and edited when what it names is renamed.

func FullName(name catalog.Name) string {
	return format.Identifier(name.Schema) + "." + format.Identifier(name.Name)
}

// SelectPrefix makes a statement of an expression.
const SelectPrefix = "SELECT "

// MapColumns renames the columns that an expression over one table reads, and drops their qualifiers.
func MapColumns(expression string, rename func(string) string) (string, error) {
	if expression == "" {
		return "", nil
	}
	s, err := parse.One(SelectPrefix + expression)
	if err != nil {
		return "", err
	}
	all := Tokens(s.Tokens())
	var edits []Replacement
	for _, ref := range parse.PartsOf[*pg.ColumnRef](s.Tree) {
		name := parse.LastName(ref.Fields)
		if to := rename(name); to != name || len(ref.Fields) > 1 {
			edits = append(edits, Replacement{Old: all.From(ref.Location).DottedName(), Text: format.Identifier(to)})
		}
	}
	return ReplaceIn(SelectPrefix+expression, edits)[len(SelectPrefix):], nil
}

// ColumnsIn returns the positions of the columns that an expression over a table reads.
func ColumnsIn(table *catalog.Table, expression string) (read []int) {
	// The text has been parsed before.
	_, _ = MapColumns(expression, func(name string) string {
		if position := catalog.ColumnPosition(table.Columns, name); position >= 0 && !slices.Contains(read, position) {
			read = append(read, position)
		}
		return name
	})
	return read
}

// MapSequences replaces the names that text gives, as literals, to the sequence functions.
func MapSequences(text string, rename func(written string) string) string {
	all := Tokens(parse.Statement{Text: text}.Tokens())
	var edits []Replacement
	for i := 2; i+1 < len(all); i++ {
		literal, call, next := all[i].Text, all[i-2], all[i+1]
		isName := literal[0] == '\'' && all[i-1].Is("(") && (next.Is(")") || next.Is(",") || next.Text[0] == ':')
		if isName && (call.Is("nextval") || call.Is("currval") || call.Is("setval")) {
			edits = append(edits, Replacement{Old: all[i : i+1], Text: QuoteLiteral(rename(strings.ReplaceAll(literal[1:len(literal)-1], "''", "'")))})
		}
	}
	return ReplaceIn(text, edits)
}

func QuoteLiteral(text string) string { return format.Quoted(text, '\'') }

// QualifySequences gives the sequences in text their full names, and returns them too.
func (rs *Resolver) QualifySequences(text string) (qualified string, reads []catalog.ID) {
	qualified = MapSequences(text, func(written string) string {
		q, err := rs.sequenceNamed(written)
		if err != nil {
			return written
		}
		reads = append(reads, q.ID)
		return FullName(q.Name)
	})
	return qualified, reads
}

// parseQuery is parseOne for text that must be a query.
func parseQuery(text string) (parse.Statement, error) {
	statement, err := parse.One(text)
	if err == nil && statement.Tree.GetSelectStmt() == nil {
		err = sqlerr.New(sqlerr.InternalError, "stored text is not a query: %s", text)
	}
	return statement, err
}

// within runs bind on stored text. Errors there have no position in the statement.
func (b *binder) within(text string, bind func(*pg.SelectStmt) error) error {
	statement, err := parseQuery(text)
	if err == nil {
		defer b.act(actor{reader: b.actor.reader, stored: true})()
		source, definition, notes := b.source, b.definition, b.notes
		b.source, b.definition, b.notes = statement, nil, nil
		err = bind(statement.Tree.GetSelectStmt())
		b.source, b.definition, b.notes = source, definition, notes
	}
	return parse.Unplaced(err)
}

// withinExpr is within for the text of an expression.
func (b *binder) withinExpr(text string, bind func(*pg.Node) error) error {
	return b.within(SelectPrefix+text, func(n *pg.SelectStmt) error { return bind(parse.FirstTarget(n)) })
}

// BindQuery binds a query that is not the client's text.
func BindQuery(ctx *Context, text string) (*plan.Query, error) {
	s, err := parseQuery(text)
	if err != nil {
		return nil, parse.Unplaced(err)
	}
	query, err := newBinder(ctx, s).query(s.Tree.GetSelectStmt())
	return query, parse.Unplaced(err)
}

func Quote(name string) string { return format.Quoted(name, '"') }
