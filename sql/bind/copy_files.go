package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/stream"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/source/stdin"
)

// CopyFile is what COPY's options say besides how records are delimited.
type CopyFile struct {
	// Kind is JSON or Parquet, or empty for one of PostgreSQL's formats.
	Kind connector.Format
	// Encoding and Compression are empty unless they are named.
	Encoding, Compression string
	Rejects               connector.Rejects
	// Checks is set if bad records are kept.
	Checks *RecordChecks

	rejectTable *catalog.Table
}

// setFile checks the options that make a CopyFile.
func (c *copyOptions) setFile() (err error) {
	f := &c.file
	f.Encoding, f.Compression = c.text("encoding", ""), strings.ToLower(c.text("compression", ""))
	if _, err := stream.Encoding(f.Encoding); err != nil {
		return c.errorAt(c.given["encoding"].At, sqlerr.InvalidParameterValue,
			`argument to option "encoding" must be a valid encoding name`)
	}
	verbosity := strings.ToLower(c.text("log_verbosity", "default"))
	if verbosity != "silent" && verbosity != "default" && verbosity != "verbose" {
		return c.errorAt(c.given["log_verbosity"].At, sqlerr.InvalidParameterValue,
			`COPY LOG_VERBOSITY "%s" not recognized`, verbosity)
	}
	given := map[string]string{}
	for _, name := range copyOptionNames {
		o, ok := c.given[name]
		if !ok {
			continue
		}
		upper, rejecting := strings.ToUpper(name), name == "on_error" || strings.HasPrefix(name, "reject_")
		given[name] = o.Text()
		switch {
		case rejecting && !c.loading:
			return c.errorAt(o.At, sqlerr.InvalidParameterValue, "COPY %s cannot be used with COPY TO", upper)
		case name == "compression" && (c.loading || c.path == ""):
			return sqlerr.InvalidValue("COPY COMPRESSION can only be used with COPY TO a file")
		case c.format.Binary &&
			(name == "encoding" || name == "compression" || rejecting && !strings.EqualFold(o.Text(), "stop")):
			return sqlerr.New(sqlerr.SyntaxError, "cannot specify %s in BINARY mode", upper)
		case f.Kind == "", name == "format", name == "compression", name == "freeze", name == "log_verbosity":
		case f.Kind == connector.Parquet || !rejecting && name != "encoding":
			return sqlerr.New(sqlerr.SyntaxError, "cannot specify %s in %s mode", upper,
				strings.ToUpper(string(f.Kind)))
		}
	}
	switch {
	case c.path == "" && (f.Kind == connector.Parquet || f.Kind == connector.JSON && c.loading):
		return sqlerr.Unsupported("COPY in %s format without a file", f.Kind)
	case !slices.Contains([]string{"", "none", "gzip", "zstd"}, f.Compression) &&
		(f.Compression != "snappy" || f.Kind != connector.Parquet):
		return c.errorAt(c.given["compression"].At, sqlerr.InvalidParameterValue,
			`COPY compression "%s" not recognized`, f.Compression)
	}
	f.Rejects, f.rejectTable, err = c.rejectOptions(given)
	f.Rejects.Silent = verbosity == "silent"
	return err
}

// copiedRows returns the change that adds what COPY FROM reads to the table's columns at the positions.
func (b *writer) copiedRows(table *catalog.Table, copied []int, path string, file CopyFile) (*rowChange, error) {
	columns := xslices.Pick(table.Columns, copied)
	if file.Kind == "" {
		rel := b.newColumns(slices.Concat(columns, file.Rejects.Columns()))
		rel.node = scanAll(stdin.Source{Name: cmp.Or(path, "STDIN")}, rel.ids)
		rel, err := b.divertRejects(rel, file.rejectTable, nil)
		if err != nil {
			return nil, err
		}
		return b.fillTable(table, rel, copied)
	}
	request := &connector.Request{Format: file.Kind, Pattern: path, Encoding: file.Encoding, Rejects: file.Rejects}
	if file.Kind == connector.JSON {
		request.Columns, request.Strict = columns, true
	}
	set, err := b.describeFiles(request)
	if err != nil {
		return nil, err
	}
	all, err := b.importFiles(set, file.rejectTable, nil)
	if err != nil {
		return nil, err
	}
	rel := relation{node: all.node}
	for _, c := range columns {
		i := slices.Index(all.names, c.Name)
		if i < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `"%s" has no column "%s"`, path, c.Name).
				WithDetail("Its columns are %q.", all.names)
		}
		rel.ids, rel.names = append(rel.ids, all.ids[i]), append(rel.names, c.Name)
	}
	return b.insertAssigned(table, rel, copied)
}
