// Package delimited implements COPY's textual formats, with PostgreSQL's meaning. It is the Sequential
// File stage: several players read one stream at once, each converting its own blocks (R9).
package delimited

import "github.com/tutti-sql/tutti/column/datetime"

// Header says what the first line is.
type Header uint8

// The values of COPY's HEADER option.
const (
	NoHeader    Header = iota // the first line is a row
	WithHeader                // it is skipped when reading, and holds the names when writing
	MatchHeader               // it must hold the columns' names; for reading only
)

// Format is COPY's options, with the defaults filled in: start from TextFormat or CSVFormat.
type Format struct {
	// Binary says that COPY uses neither of this package's formats, and that the rest means nothing.
	Binary, CSV bool
	// Quote and Escape matter in CSV only. Escape defaults to Quote.
	Delimiter, Quote, Escape byte
	Null                     string
	Header                   Header
	// Each of these is nil, or has a flag for each column that is copied.
	ForceNotNull, ForceNull, ForceQuote []bool
	// Style says how dates and times are read and written. It may be nil.
	Style *datetime.Style
}

// TextFormat returns the text format's defaults.
func TextFormat() Format { return Format{Delimiter: '\t', Null: `\N`} }

// CSVFormat returns the csv format's defaults.
func CSVFormat() Format { return Format{CSV: true, Delimiter: ',', Quote: '"', Escape: '"'} }

func flagged(flags []bool, i int) bool { return i < len(flags) && flags[i] }
