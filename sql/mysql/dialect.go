// Package mysql runs MySQL's statements by translating them into PostgreSQL's, which
// then take the ordinary path through the binder.
//
// MySQL's meaning depends on types: whether = ignores case, how many digits a quotient has.
// So the translation resolves names and follows types itself, and spells every conversion
// out. What it cannot translate with the same answer as MySQL 8.4's, it refuses with 0A000.
package mysql

import (
	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/deparse"
)

// Host is the session in which translated statements run.
type Host interface {
	// Find looks a relation up, along the search path if the name has no schema.
	Find(catalog.Name) (bind.Relation, catalog.Name, error)
	// Deparser prints stored expressions with every schema written out.
	Deparser() deparse.Deparser
	// Sequence returns the name of a sequence that exists.
	Sequence(catalog.ID) catalog.Name
	Schema(name string) (catalog.Schema, bool)
	// Tables and Views list those of all schemas, and Children the tables whose foreign keys refer to one.
	Tables() []*catalog.Table
	Views() []*catalog.View
	Children(catalog.ID) []*catalog.Table
	// Role is the current one.
	Role() catalog.ID
	Setting(name string) string
	// LockTables runs a BEGIN and the statements that take locks. The session then holds those across its
	// transactions, until UnlockTables.
	LockTables(sql string) error
	HoldsTables() bool
	UnlockTables()
	// InBlock reports whether the session is between BEGIN and its end.
	InBlock() bool
	// Sync commits the statements so far, unless they are in a block, and Fail rolls them back.
	Sync() error
	Fail()
	Warn(*sqlerr.Error)

	// Exec runs statements and returns the last one's tag. COPY FROM STDIN reads the input.
	Exec(sql string, input []byte) (tag string, err error)
	// Value returns the text of a query's first value, which is not valid if that is null or missing.
	Value(sql string) (text string, valid bool, err error)
	// Send runs a query for the client. The headings, if any, replace the names of its columns.
	Send(sql string, headings []string) (tag string, err error)
}

// Session is what a MySQL session remembers from one statement to the next.
type Session struct {
	options
	variables map[string]value
	postponed postponed
	journal   journal
}

// NewSession returns a session with MySQL's defaults.
func NewSession() *Session { return &Session{options: defaultOptions(), variables: map[string]value{}} }

// translation is the work on one statement.
type translation struct {
	*Session
	host Host
	tree
	// database, if set, stands in for the search path.
	database string
	// starred has the columns that a * was written out into.
	starred map[*sqlparser.ColName]field
	// marks numbers the expressions that may be volatile, and volatiles counts the functions
	// and views that may be: see once.go.
	marks     map[any]int
	volatiles int
	// lasting says that what the statement defines outlasts a rollback.
	lasting        bool
	aliases, depth int
	spent          int
}

func (m *Session) begin(host Host) *translation {
	return &translation{Session: m, host: host, starred: map[*sqlparser.ColName]field{}, marks: map[any]int{}}
}

func (t *translation) rootScope() *scope { return &scope{translation: t} }

// enter counts a level of nesting until the result is called.
func (t *translation) enter() (leave func()) {
	t.depth++
	if t.depth > maxNesting {
		fail(errTooDeep)
	}
	return func() { t.depth-- }
}

// spend bounds the text that is made on the way. An operand that is written twice doubles it at each level.
func (t *translation) spend(bytes int) {
	const budget = 256 << 20
	t.spent += bytes
	if t.spent > budget {
		failWith(sqlerr.StatementTooComplex, "statement is too complex")
	}
}

func (t *translation) exec(sql string) (tag string) {
	sql = resolveMarks(sql)
	tag = must(t.host.Exec(sql, nil))
	if t.lasting {
		t.journal.note(sql)
	}
	return tag
}

// Run carries a statement out, and returns its command tag.
func (m *Session) Run(host Host, s Statement) (tag string, err error) {
	defer m.postponed.mention(&err)
	defer catch(&err)
	t := m.begin(host)
	if !host.InBlock() {
		m.journal = journal{}
	}
	refuseIf(!m.clientUsesUTF8() && !isASCII(s.Text), "a statement in a character set other than UTF-8")
	if tag, done := t.unparsed(s); done {
		return tag, nil
	}
	if head, rows, ok := splitRows(s); ok {
		if n, ok := parseTree(head).root.(*sqlparser.Insert); ok && n.Action == sqlparser.InsertAct && !bool(n.Ignore) {
			t.beginWork()
			if tag, done := t.load(n, rows); done {
				return tag, nil
			}
		}
	}
	t.tree = parseTree(s)
	return t.run()
}

// Translate returns the one PostgreSQL statement that means what s does, for a client that
// prepares it. That is possible for queries, UPDATE, DELETE and a change of dialect.
func (m *Session) Translate(host Host, s Statement) (sql string, err error) {
	defer catch(&err)
	t := m.begin(host)
	t.tree = parseTree(s)
	refuseIf(!m.autocommit, "preparing a MySQL statement while autocommit is off")
	switch n := t.root.(type) {
	case sqlparser.TableStatement:
		return resolveMarks(t.rootScope().query(n).named()), nil
	case *sqlparser.Update:
		return resolveMarks(t.update(n)), nil
	case *sqlparser.Delete:
		return resolveMarks(t.delete(n)), nil
	case *sqlparser.Set:
		if len(n.Exprs) == 1 && n.Exprs[0].Var.Scope != sqlparser.VariableScope &&
			n.Exprs[0].Var.Name.Lowered() == "sql_dialect" {
			return "SET sql_dialect = " + quote(t.settingText(n.Exprs[0].Expr)), nil
		}
	}
	return "", sqlerr.Unsupported("preparing this MySQL statement").WithHint("Send it as a simple query.")
}

func (t *translation) run() (tag string, err error) {
	switch n := t.root.(type) {
	case sqlparser.TableStatement:
		t.report(t.createPostponedViews())
		if t.postponed.resumption && !t.host.InBlock() {
			t.resumeViews()
		}
		t.beginWork()
		q := t.rootScope().query(n)
		return t.host.Send(resolveMarks(q.named()), each(q.fields, func(f field) string { return f.name }))
	case *sqlparser.ExplainStmt:
		return t.explain(n)
	case *sqlparser.Insert:
		t.beginWork()
		return t.insert(n), nil
	case *sqlparser.Update:
		t.beginWork()
		return t.exec(t.update(n)), nil
	case *sqlparser.Delete:
		t.beginWork()
		return t.exec(t.delete(n)), nil
	case *sqlparser.Set:
		t.set(n)
		return "SET", nil
	case *sqlparser.Use:
		t.use(n.DBName.String())
		return "USE", nil
	case *sqlparser.Show:
		return t.show(n)
	case sqlparser.DDLStatement, sqlparser.DBDDLStatement:
		if isTemporary(n) {
			return t.defineTemporary(n), nil
		}
		t.endBlock("COMMIT")
		tag = t.define(n)
		t.postponed.resumption = true
		if t.foreignKeyChecks {
			t.resume()
		}
		return tag, nil
	}
	return t.controlTransaction(), nil
}

func (t *translation) explain(n *sqlparser.ExplainStmt) (string, error) {
	q, ok := n.Statement.(sqlparser.TableStatement)
	refuseIf(!ok || n.Type != sqlparser.EmptyType && n.Type != sqlparser.AnalyzeType, "this form of EXPLAIN")
	command := "EXPLAIN "
	if n.Type == sqlparser.AnalyzeType {
		command += "ANALYZE "
	}
	return t.host.Send(command+resolveMarks(t.rootScope().query(q).named()), nil)
}

func (t *translation) show(n *sqlparser.Show) (string, error) {
	basic, ok := n.Internal.(*sqlparser.ShowBasic)
	if !ok || basic.Command != sqlparser.Table || basic.Full || basic.Filter != nil || basic.DbName.NotEmpty() {
		refuseNode(n)
	}
	return t.host.Send(
		"SELECT table_name FROM information_schema.tables WHERE table_schema = current_schema() ORDER BY 1",
		[]string{"Tables_in_" + t.currentDatabase()})
}

// unparsed deals with the statements that the parser lacks, by their first words.
func (t *translation) unparsed(s Statement) (tag string, done bool) {
	const wordsBeforeKind = 12 // CREATE OR REPLACE DEFINER = user @ host AGGREGATE FUNCTION
	l := lexer{text: s.Text}
	switch verb := l.next(); {
	case verb.is("create", "drop", "alter"):
		for range wordsBeforeKind {
			if word := l.next(); word.is("trigger", "procedure", "function", "event") {
				fail(sqlerr.Unsupported("a MySQL trigger, routine or event").
					WithHint("Dump with --skip-triggers, and without --routines and --events."))
			} else if word.is("table", "view", "index", "database", "schema") {
				break
			}
		}
	case verb.is("set"):
		// The state of replication means nothing here.
		if l.skip("@", "@", "global", ".", "gtid_purged") {
			return "SET", true
		}
	}
	return "", false
}
