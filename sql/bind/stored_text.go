package bind

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// The catalog keeps expressions and queries as SQL text. This file cuts such text out
// of a statement, and edits it when what it names is renamed.

// tokens is a run of a statement's tokens.
type tokens []parse.Token

// from returns the tokens from a location on.
func (t tokens) from(at int32) tokens {
	i, _ := slices.BinarySearchFunc(t, at, func(token parse.Token, at int32) int { return cmp.Compare(token.From, at) })
	return t[i:]
}

// after returns the tokens that follow the keyword that introduces an expression.
func (t tokens) after(keyword string, expr *pg.Node) tokens {
	i := len(t) - len(t.from(startOf(expr))) - 1
	for !t[i].Is(keyword) {
		i--
	}
	return t[i+1:]
}

// item returns the tokens up to the comma or bracket that ends an item of a list.
func (t tokens) item() tokens {
	depth := 0
	for i, token := range t {
		switch token.Text {
		case "(", "[":
			depth++
		case ")", "]":
			depth--
		}
		if depth < 0 || depth == 0 && token.Is(",") {
			return t[:i]
		}
	}
	return t
}

// throughBracket returns the tokens up to the one that closes the first bracket.
func (t tokens) throughBracket() tokens {
	end := slices.IndexFunc(t, func(token parse.Token) bool { return token.Is("(") })
	for !t[end].Is(")") {
		end += 1 + len(t[end+1:].item())
	}
	return t[:end+1]
}

// dottedName returns the tokens of the name that t starts with.
func (t tokens) dottedName() tokens {
	n := 1
	for n+1 < len(t) && t[n].Is(".") {
		n += 2
	}
	return t[:n]
}

func (t tokens) text(source parse.Statement) string { return source.Slice(t[0].From, t[len(t)-1].To) }

// replacement is new text for some tokens.
type replacement struct {
	old  tokens
	text string
}

func replaceIn(text string, edits []replacement) string {
	slices.SortFunc(edits, func(a, b replacement) int { return cmp.Compare(a.old[0].From, b.old[0].From) })
	var result strings.Builder
	copied := int32(0)
	for _, e := range edits {
		result.WriteString(text[copied:e.old[0].From] + e.text)
		copied = e.old[len(e.old)-1].To
	}
	return result.String() + text[copied:]
}

// partsOf returns the parse nodes of one type within a tree.
func partsOf[T proto.Message](tree proto.Message) (found []T) {
	if part, ok := tree.(T); ok {
		found = append(found, part)
	}
	tree.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				found = append(found, partsOf[T](value.List().Get(i).Message().Interface())...)
			}
		default:
			found = append(found, partsOf[T](value.Message().Interface())...)
		}
		return true
	})
	return found
}

var lowerCaseWord = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// identifier spells a name, in quotes only if it needs them.
func identifier(name string) string {
	if lowerCaseWord.MatchString(name) {
		if s, err := parseOne("SELECT " + name); err == nil {
			if list := s.Tree.GetSelectStmt().TargetList; len(list) == 1 && plainName(list[0].GetResTarget().Val) == name {
				return name
			}
		}
	}
	return quote(name)
}

func fullName(name catalog.Name) string { return identifier(name.Schema) + "." + identifier(name.Name) }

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
		name := identifiers(ref.Fields)[len(ref.Fields)-1]
		if to := rename(name); to != name || len(ref.Fields) > 1 {
			edits = append(edits, replacement{all.from(ref.Location).dottedName(), identifier(to)})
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

func quoteLiteral(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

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

// relationChange is what happened to a relation that stored queries may read.
type relationChange struct {
	from, to catalog.Name
	// before and after are its columns. Sources has the old position of each of
	// after, or -1 for one that is new.
	before, after []catalog.Column
	sources       []int
}

// retarget edits a query so that it means what it did. The relation keeps, as
// aliases, the names by which the query knows it and its columns.
func (c relationChange) retarget(query string) (string, error) {
	query = mapSequences(query, c.sequenceName)
	s, err := parseOne(query)
	if err != nil {
		return "", err
	}
	all := tokens(s.Tokens())
	var edits []replacement
	for _, v := range partsOf[*pg.RangeVar](s.Tree) {
		if (catalog.Name{Schema: v.Schemaname, Name: v.Relname}) == c.from {
			edits = append(edits, c.reference(v, all))
		}
	}
	for _, ref := range partsOf[*pg.ColumnRef](s.Tree) {
		if names, n := identifiers(ref.Fields), len(ref.Fields); n > 2 && c.from == (catalog.Name{Schema: names[n-3], Name: names[n-2]}) {
			edits = append(edits, replacement{all.from(ref.Location)[:2*(n-2)], ""})
		}
	}
	return replaceIn(query, edits), nil
}

func (c relationChange) sequenceName(written string) string {
	if written == fullName(c.from) {
		return fullName(c.to)
	}
	return written
}

// reference rewrites one item of FROM, with its alias.
func (c relationChange) reference(v *pg.RangeVar, all tokens) replacement {
	rest := all.from(v.Location)
	start, length, alias := len(all)-len(rest), len(rest.dottedName()), v.Relname
	if v.Alias != nil {
		if alias = v.Alias.Aliasname; rest[length].Is("as") {
			length++
		}
		if length++; len(v.Alias.Colnames) > 0 {
			length = len(rest.throughBracket())
		}
	}
	known := identifiers(v.Alias.GetColnames())
	for _, old := range c.before[min(len(known), len(c.before)):] {
		known = append(known, old.Name)
	}
	text, columns := fullName(c.to), c.columnAliases(known, all)
	if alias != c.to.Name || columns != "" {
		text += " AS " + identifier(alias) + columns
	}
	if start > 0 && all[start-1].Is("table") {
		return replacement{all[start-1 : start+length], selectPrefix + joinEach(known, ", ", identifier) + " FROM " + text}
	}
	return replacement{rest[:length], text}
}

// columnAliases returns the list, if one is needed, that gives columns their known
// names. A new column is hidden if the query could take it for another.
func (c relationChange) columnAliases(known []string, query tokens) string {
	mentions := func(name string) bool {
		return slices.ContainsFunc(query, func(t parse.Token) bool { return strings.EqualFold(t.Text, name) || t.Text == quote(name) })
	}
	var names []string
	needed := 0
	for i, column := range c.after {
		name := column.Name
		if c.sources[i] >= 0 {
			name = known[c.sources[i]]
		} else if mentions(name) || mentions("natural") {
			for name = "unused"; mentions(name) || slices.Contains(known, name) || slices.Contains(names, name); {
				name = "_" + name
			}
		}
		if names = append(names, name); name != column.Name {
			needed = i + 1
		}
	}
	if needed == 0 {
		return ""
	}
	return " (" + joinEach(names[:needed], ", ", identifier) + ")"
}

func joinEach[T any](items []T, separator string, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, separator)
}
