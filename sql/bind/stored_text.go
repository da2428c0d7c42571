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

func fullName(name catalog.Name) string {
	return format.Identifier(name.Schema) + "." + format.Identifier(name.Name)
}

// selectPrefix makes a statement of an expression.
const selectPrefix = "SELECT "

// mapColumns renames the columns that an expression over one table reads, and drops their qualifiers.
func mapColumns(expression string, rename func(string) string) (string, error) {
	if expression == "" {
		return "", nil
	}
	s, err := parseOne(selectPrefix + expression)
	if err != nil {
		return "", err
	}
	all := tokens(s.Tokens())
	var edits []replacement
	for _, ref := range partsOf[*pg.ColumnRef](s.Tree) {
		name := lastName(ref.Fields)
		if to := rename(name); to != name || len(ref.Fields) > 1 {
			edits = append(edits, replacement{all.from(ref.Location).dottedName(), format.Identifier(to)})
		}
	}
	return replaceIn(selectPrefix+expression, edits)[len(selectPrefix):], nil
}

// columnsIn returns the positions of the columns that an expression over a table reads.
func columnsIn(table *catalog.Table, expression string) (read []int) {
	// The text has been parsed before.
	_, _ = mapColumns(expression, func(name string) string {
		if position := columnPosition(table.Columns, name); position >= 0 && !slices.Contains(read, position) {
			read = append(read, position)
		}
		return name
	})
	return read
}

// mapSequences replaces the names that text gives, as literals, to the sequence functions.
func mapSequences(text string, rename func(written string) string) string {
	all := tokens(parse.Statement{Text: text}.Tokens())
	var edits []replacement
	for i := 2; i+1 < len(all); i++ {
		literal, call, next := all[i].Text, all[i-2], all[i+1]
		isName := literal[0] == '\'' && all[i-1].Is("(") && (next.Is(")") || next.Is(",") || next.Text[0] == ':')
		if isName && (call.Is("nextval") || call.Is("currval") || call.Is("setval")) {
			edits = append(edits, replacement{all[i : i+1], quoteLiteral(rename(strings.ReplaceAll(literal[1:len(literal)-1], "''", "'")))})
		}
	}
	return replaceIn(text, edits)
}

func quoteLiteral(text string) string { return format.Quoted(text, '\'') }

// qualifySequences gives the sequences in text their full names, and returns them too.
func (b *binder) qualifySequences(text string) (qualified string, reads []catalog.ID) {
	qualified = mapSequences(text, func(written string) string {
		q, err := b.sequenceNamed(written)
		if err != nil {
			return written
		}
		reads = append(reads, q.ID)
		return fullName(q.Name)
	})
	return qualified, reads
}

// parseQuery is parseOne for text that must be a query.
func parseQuery(text string) (parse.Statement, error) {
	statement, err := parseOne(text)
	if err == nil && statement.Tree.GetSelectStmt() == nil {
		err = sqlerr.New(sqlerr.InternalError, "stored text is not a query: %s", text)
	}
	return statement, err
}

// parseOne parses text that the binder wrote or stored.
func parseOne(text string) (parse.Statement, error) {
	statements, err := parse.Script(text)
	if err == nil && len(statements) != 1 {
		err = sqlerr.New(sqlerr.InternalError, "stored text is not one statement: %s", text)
	}
	if err != nil {
		return parse.Statement{}, err
	}
	return statements[0], nil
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
	return unplaced(err)
}

// withinExpr is within for the text of an expression.
func (b *binder) withinExpr(text string, bind func(*pg.Node) error) error {
	return b.within(selectPrefix+text, func(n *pg.SelectStmt) error { return bind(firstTarget(n)) })
}

// bindQuery binds a query that is not the client's text.
func bindQuery(ctx *Context, text string) (*plan.Query, error) {
	s, err := parseQuery(text)
	if err != nil {
		return nil, unplaced(err)
	}
	query, err := newBinder(ctx, s).query(s.Tree.GetSelectStmt())
	return query, unplaced(err)
}

func quote(name string) string { return format.Quoted(name, '"') }
