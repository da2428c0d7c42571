package parse

import pg "github.com/pganalyze/pg_query_go/v6"

// Text writes a statement's tree as SQL. The tree must come from Script, which bounds its depth.
func Text(statement *pg.Node) (string, error) {
	script, err := pg.Parse("") // for the version, which the library checks
	if err != nil {
		return "", err
	}
	script.Stmts = []*pg.RawStmt{{Stmt: statement}}
	return pg.Deparse(script)
}
