package source

import (
	"context"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/connector"
)

// Kind is one kind of source, as package registry lists it.
type Kind struct {
	// Access is an empty one of the kind's type, by which another host decodes a score.
	Access Access
	// Functions are the table functions that make such a source.
	Functions []Function
}

// Function is a table function, which is written in FROM as name('argument', option => value, ...).
type Function struct {
	Name    string
	Options []string
	// Example is a call that gives some rows among the files of registry's test, which checks the source by it.
	Example string
	// Bind returns the source and its columns.
	Bind func(*Call) (Source, []catalog.Column, error)
}

// Call is a call of a Function. Its arguments are constants, and are given as text.
type Call struct {
	Argument string
	Options  map[string]string
	// Inspect lends look the folder that a path lies in, if the user and the server may both read it.
	// A function that reads files must call it, since this is where privileges are checked.
	Inspect Inspector
}

// Inspector lets a statement that is being bound look at files.
type Inspector func(path string, look func(context.Context, connector.Folder) error) error
