package connector

import (
	"os"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// Format is a kind of file.
type Format string

// The formats.
const (
	CSV     Format = "csv"
	Fixed   Format = "fixed"
	JSON    Format = "json"
	Parquet Format = "parquet"
)

// Request is what a statement says about files that it reads. What it leaves out is found in them.
type Request struct {
	Format  Format
	Pattern string

	Encoding string
	// Delimiter, Quote and Escape have at most one byte. An empty Quote means that there is none.
	Delimiter, Quote, Escape *string
	Header, Footer           *bool
	// Skip is a number of lines.
	Skip *int
	// Null is a second way to write a null, besides an empty field.
	Null          string
	Widths        []int
	DateFormat    string
	Decimal       byte
	KeepEmptyRows bool

	// Columns, if set, are all the columns. Types are some of them, by name.
	Columns, Types []catalog.Column
	AllText        bool
	// Strict refuses a JSON key that is not among the Columns.
	Strict bool
	// FileColumn, if set, names one more column, which holds the path of each row's file.
	FileColumn string
	Rejects    Rejects
}

// FileSet is files as plain data, with all that any node needs to read any piece of them.
type FileSet struct {
	Request
	// Fields are the columns that the files give.
	Fields []Field
	Files  []File
	Pieces []Piece
}

// Field is a column of a FileSet.
type Field struct {
	Name    string
	Type    column.Type
	NotNull bool `json:",omitzero"`
	// Lacks names the type that the column has in the files, if no SQL type stands for it.
	Lacks string `json:",omitzero"`
	// Distinct estimates the number of different values. It is 0 if they are many.
	Distinct int64 `json:",omitzero"`
	// IsPath marks the request's FileColumn.
	IsPath bool `json:",omitzero"`

	// Tidy says that some values are not written as SQL writes them. The rest says how they are.
	Tidy         bool `json:",omitzero"`
	DecimalComma bool `json:",omitzero"`
	// DateOrder is nil if the files show none. The session's then counts.
	DateOrder *datetime.Order `json:",omitzero"`
}

// Version tells one content of a file from another.
type Version struct {
	Path           string
	Size, Modified int64
}

// File is one file of a FileSet.
type File struct {
	Version
	// Places has, for each of the set's fields, its position in this file's records, or -1.
	Places []int
	// Width is the number of fields in a record.
	Width int
	// Streamed says that the file can only be read from its start, and that its pieces
	// are ranges of what it decompresses or decodes to.
	Streamed                 bool `json:",omitzero"`
	Delimiter, Quote, Escape byte `json:",omitzero"`
	// Spaced says that the spaces after a delimiter are part of it.
	Spaced bool `json:",omitzero"`
	// Break is the byte that ends a line.
	Break byte `json:",omitzero"`
}

// Piece is whole records of one file: a range of bytes, or a row group.
type Piece struct {
	File           int
	Offset, Length int64
	Rows           int64
	// Blocks cut a range between records. Group is the number of a row group.
	Blocks []Block `json:",omitzero"`
	Group  int     `json:",omitzero"`
	// Bounds, if set, has an entry for each of the set's fields.
	Bounds []Bounds `json:"-"`
}

// Block is so many bytes of a piece, which start on a line of this number.
type Block struct{ Length, Line int64 }

// Bounds enclose the values of a column that are not null, if they are Known.
type Bounds struct {
	Known     bool
	Low, High column.Value
}

// Rows returns the number of records in the pieces.
func (s *FileSet) Rows() (rows int64) {
	for _, p := range s.Pieces {
		rows += p.Rows
	}
	return rows
}

// Columns returns the columns of the set's rows: the fields, and then those of its reject link.
func (s *FileSet) Columns() []catalog.Column {
	columns := make([]catalog.Column, len(s.Fields))
	for i, f := range s.Fields {
		columns[i] = catalog.Column{Name: f.Name, Type: f.Type}
	}
	return slices.Concat(columns, s.Rejects.Columns())
}

// VersionOf returns the version of an open file.
func VersionOf(path string, file *os.File) (Version, error) {
	info, err := file.Stat()
	if err != nil {
		return Version{}, ReadError(path, err)
	}
	return Version{path, info.Size(), info.ModTime().UnixNano()}, nil
}

// Open opens the file, which must still be of this version.
func (v Version) Open(folder Folder) (*os.File, error) {
	file, err := folder.Open(v.Path)
	if err != nil {
		return nil, err
	}
	now, err := VersionOf(v.Path, file)
	if err == nil && now != v {
		err = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `file "%s" changed while it was being read`, v.Path)
	}
	if err != nil {
		_ = file.Close() // it was only read
		return nil, err
	}
	return file, nil
}

// ReadError gives a failure to read or decompress a file its SQLSTATE.
func ReadError(path string, err error) error {
	if known := sqlerr.From(err); known.Code != sqlerr.InternalError {
		return err
	}
	return sqlerr.New(sqlerr.IOError, `could not read file "%s": %v`, path, err)
}
