// Package parse turns SQL text into PostgreSQL's parse trees.
//
// The parser is C code that recurses on a fixed stack, so text is measured first
// and refused if it is past the limits. Trees are cached and shared: never change one.
package parse

import (
	"errors"
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Script parses statements separated by semicolons, and leaves out empty ones.
// The result is shared and must not be changed.
func Script(text string) ([]Statement, error) {
	if statements, ok := recent.get(text); ok {
		return statements, nil
	}
	statements, err := parseScript(text)
	if err == nil {
		recent.put(text, statements)
	}
	return statements, err
}

func parseScript(text string) ([]Statement, error) {
	if err := checkLimits(text); err != nil {
		return nil, err
	}
	if err := checkEncoding(text); err != nil {
		return nil, err
	}
	encoded, err := parser.ParseToProtobuf(respellCopyJSON(text))
	if err != nil {
		return nil, withoutQuotedPassword(syntaxError(err), text)
	}
	// One level of SQL is several levels of messages.
	const messagesPerLevel = 12
	var result pg.ParseResult
	if err := (proto.UnmarshalOptions{RecursionLimit: messagesPerLevel * MaxDepth}).Unmarshal(encoded,
		&result); err != nil {
		return nil, errTooDeep.WithDetail("%v", err)
	}
	statements := make([]Statement, len(result.Stmts))
	for i, raw := range result.Stmts {
		own := text[raw.StmtLocation:]
		if raw.StmtLen > 0 {
			own = own[:raw.StmtLen]
		}
		trimmed := strings.TrimLeft(own, spaces)
		statements[i] = Statement{
			Text:   strings.TrimRight(trimmed, spaces),
			Offset: int(raw.StmtLocation) + len(own) - len(trimmed),
			Tree:   raw.Stmt,
			script: text,
		}
	}
	return statements, nil
}

// checkEncoding refuses what is not UTF-8, and a zero byte, at which the parser would stop.
func checkEncoding(text string) error {
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return nil
	}
	for i := 0; ; {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return sqlerr.New(sqlerr.CharacterNotInRepertoire,
				`invalid byte sequence for encoding "UTF8": 0x%02x`, text[i])
		}
		i += size
	}
}

// syntaxError gives a parser's error the SQLSTATE that the library drops.
func syntaxError(err error) error {
	cause, ok := errors.AsType[*parser.Error](err)
	if !ok {
		return err
	}
	e := &sqlerr.Error{Code: sqlerr.SyntaxError, Message: cause.Message, Position: cause.Cursorpos}
	switch m := cause.Message; {
	case strings.HasPrefix(m, "syntax error"):
	case strings.HasPrefix(m, "memory exhausted"):
		return errTooDeep
	case strings.HasPrefix(m, "invalid byte sequence"):
		e.Code = sqlerr.CharacterNotInRepertoire
	case m == "invalid Unicode escape" && cause.Filename == "scan.l":
		e.Code = sqlerr.InvalidEscapeSequence
	case strings.HasPrefix(m, "precision for type float"):
		e.Code = sqlerr.InvalidParameterValue
	case strings.Contains(m, "not yet implemented"), strings.Contains(m, "no longer supported"),
		strings.Contains(m, "not supported"):
		e.Code = sqlerr.FeatureNotSupported
	}
	return e
}

// One parses text that must be a single statement.
func One(text string) (Statement, error) {
	statements, err := Script(text)
	if err == nil && len(statements) != 1 {
		err = sqlerr.New(sqlerr.InternalError, "stored text is not one statement: %s", text)
	}
	if err != nil {
		return Statement{}, err
	}
	return statements[0], nil
}

// Query parses text that must be a single query.
func Query(text string) (*pg.SelectStmt, error) {
	statement, err := One(text)
	if err == nil && statement.Tree.GetSelectStmt() == nil {
		err = sqlerr.New(sqlerr.SyntaxError, "text is not a query: %s", text)
	}
	return statement.Tree.GetSelectStmt(), Unplaced(err)
}

// Expression parses text that must be a single expression.
func Expression(text string) (*pg.Node, error) {
	query, err := Query("SELECT (" + text + "\n)")
	if err != nil {
		return nil, err
	}
	return FirstTarget(FirstSelect(query)), nil
}
