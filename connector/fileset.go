package connector

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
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
	// Quote and Escape have at most one byte. An empty Quote means that there is none.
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
	// PrefetchBytes is how many bytes of remote files may be fetched before they are wanted.
	PrefetchBytes int `json:",omitzero"`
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
	// UnsupportedType names the type that the column has in the files, if no SQL type stands for it.
	UnsupportedType string `json:",omitzero"`
	// Distinct estimates the number of different values. It is 0 if they are many.
	Distinct int64 `json:",omitzero"`
	// Bytes is the most memory that reading one row group of it takes.
	Bytes int64 `json:",omitzero"`
	// FromPath marks a column whose value is among each file's PathValues.
	FromPath bool `json:",omitzero"`

	// Normalize says that some values are not written as SQL writes them. The rest says how they are.
	Normalize    bool `json:",omitzero"`
	DecimalComma bool `json:",omitzero"`
	// HasMissing says that words such as NA stand for nulls.
	HasMissing bool `json:",omitzero"`
	// DateOrder is nil if the files show none. The session's then counts.
	DateOrder *datetime.Order `json:",omitzero"`
}

// File is one file of a FileSet.
type File struct {
	Version
	// FieldPositions has, for each of the set's fields, its position in this file's records, or -1.
	FieldPositions []int
	// PathValues has the text of the values that the path gives, by column. One that is absent is null.
	PathValues map[string]string `json:",omitempty"`
	// Width is the number of fields in a record.
	Width int
	// Streamed says that the file can only be read from its start, and that its pieces
	// are ranges of what it decompresses or decodes to.
	Streamed                 bool `json:",omitzero"`
	Delimiter, Quote, Escape byte `json:",omitzero"`
	// LongDelimiter takes the place of Delimiter if it is set.
	LongDelimiter string `json:",omitzero"`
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
	// NoNulls says that the column is known to have none.
	NoNulls bool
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

// Memory returns about how many bytes so many readers of the columns at the positions hold.
func (s *FileSet) Memory(positions []int, readers int) int64 {
	const converting = 2 << 20
	var each, remote int64
	for _, position := range positions {
		if position < len(s.Fields) {
			each += s.Fields[position].Bytes
		}
	}
	for _, p := range s.Pieces {
		if f := &s.Files[p.File]; IsRemote(f.Path) {
			each, remote = max(each, p.Length), remote+f.Size
		} else if f.Streamed {
			each = max(each, p.Length)
		}
	}
	return int64(readers)*(each+converting) + min(remote, int64(s.PrefetchBytes))
}
