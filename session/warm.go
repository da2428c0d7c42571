package session

import (
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/session/system"
	"github.com/tutti-sql/tutti/sql/parse"
)

// Warm does now what the first query would otherwise wait for. It is for a server that is starting.
func (e *Engine) Warm() error {
	// The parser's types and the tables of functions and system relations are made on first use.
	if _, err := parse.Script("SELECT f(a) + 1 FROM t JOIN u ON b = 'c' AND d ORDER BY e"); err != nil {
		return err
	}
	function.CountRows()
	system.Warm()
	return e.store.OpenFiles()
}
