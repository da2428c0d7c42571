package session

import (
	"context"
	"maps"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session/system"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/sql/parse"
)

// Prepared is a parsed statement whose types are known. It holds no plan: each
// execution is planned for its own parameters and for the data as it then is.
type Prepared struct {
	ParamTypes []column.Type
	// Columns is nil if the statement returns no rows.
	Columns []Column

	// statement is nil if the text had none.
	statement *parse.Statement
	// fromSQL tells PREPARE from the protocol's message.
	fromSQL bool
}

// Prepare keeps a statement under a name. The types that are missing or unknown are
// inferred. Only the statement with the empty name may be replaced.
func (s *Session) Prepare(ctx context.Context, name, text string, paramTypes []column.Type) (err error) {
	defer s.failOn(&err)
	defer sqlerr.Recover(&err)
	if name == "" {
		s.Deallocate(name)
	}
	statements, err := s.parseToPrepare(ctx, text)
	if err != nil {
		return err
	}
	if len(statements) > 1 {
		return sqlerr.New(sqlerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	}
	prepared := &Prepared{ParamTypes: paramTypes}
	if len(statements) == 1 {
		scope := &bind.Context{
			ParamTypes: slices.Clone(paramTypes), Describe: true, Files: s.earlyFileAccess(ctx, text),
		}
		bound, err := s.bind(statements[0], scope)
		if err != nil {
			return err
		}
		if prepared.Columns, err = resultColumns(bound); err != nil {
			return err
		}
		prepared.statement, prepared.ParamTypes = &statements[0], scope.ParamTypes
	}
	return s.keepPrepared(name, prepared)
}

func (c *command) prepare(st *bind.Prepare) error {
	columns, err := resultColumns(st.Described)
	if err != nil {
		return err
	}
	return c.keepPrepared(st.Name,
		&Prepared{ParamTypes: st.ParamTypes, Columns: columns, statement: &st.Source, fromSQL: true})
}

func (s *Session) keepPrepared(name string, prepared *Prepared) error {
	if s.prepared[name] != nil {
		return sqlerr.New(sqlerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	s.prepared[name] = prepared
	return nil
}

// Prepared returns the statement that has the name.
func (s *Session) Prepared(name string) (*Prepared, error) {
	if prepared := s.prepared[name]; prepared != nil {
		return prepared, nil
	}
	s.Fail()
	if name == "" {
		return nil, sqlerr.New(sqlerr.InvalidStatementName, "unnamed prepared statement does not exist")
	}
	return nil, sqlerr.New(sqlerr.InvalidStatementName, `prepared statement "%s" does not exist`, name)
}

// PreparedStatement implements bind.Named.
func (s *Session) PreparedStatement(name string) (*parse.Statement, []column.Type, error) {
	prepared, err := s.Prepared(name)
	if err != nil {
		return nil, nil, err
	}
	return prepared.statement, s.CurrentTypes(prepared.ParamTypes), nil
}

// Deallocate forgets a prepared statement, if there is one of that name.
func (s *Session) Deallocate(name string) { delete(s.prepared, name) }

func (s *Session) deallocateAll() {
	maps.DeleteFunc(s.prepared, func(name string, _ *Prepared) bool { return name != "" })
}

func (c *command) deallocate(st *bind.Deallocate) (string, error) {
	if st.Name == "" {
		c.deallocateAll()
		return "DEALLOCATE ALL", nil
	}
	_, err := c.Prepared(st.Name)
	c.Deallocate(st.Name)
	return "DEALLOCATE", err
}

// describePrepared lists the statements that have names.
func describePrepared(prepared map[string]*Prepared) (all []system.Prepared) {
	for _, name := range slices.Sorted(maps.Keys(prepared)) {
		if p := prepared[name]; name != "" && p.statement != nil {
			described := system.Prepared{
				Name: name, Text: parse.WithoutPasswords(p.statement.Text), FromSQL: p.fromSQL,
				Parameters: p.ParamTypes,
			}
			for _, c := range p.Columns {
				described.Results = append(described.Results, c.Type)
			}
			all = append(all, described)
		}
	}
	return all
}
