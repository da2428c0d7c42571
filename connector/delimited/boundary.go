package delimited

import (
	"bytes"

	"github.com/tutti-sql/tutti/column/simd"
)

// The functions here find where records end without splitting them into fields.
// Their data always starts at the start of a record.

const endMarker = `\.`

// lineEnding is what ends a record. The first record sets it for all.
type lineEnding string

const (
	lf   lineEnding = "\n"
	cr   lineEnding = "\r"
	crlf lineEnding = "\r\n"
)

func (e lineEnding) last() byte { return e[len(e)-1] }

func (e lineEnding) count(data []byte) int { return bytes.Count(data, []byte{e.last()}) }

// firstEnding returns the ending of the first record, or "" if that is not in
// data. Unless data is all that is left, a CR at its end proves nothing.
func (f *Format) firstEnding(data []byte, final bool) lineEnding {
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case f.CSV && c == f.Quote:
			i = f.closingQuote(data, i)
		case !f.CSV && c == '\\':
			i++
		case c == '\n':
			return lf
		case c == '\r' && bytes.HasPrefix(data[i:], []byte(crlf)):
			return crlf
		case c == '\r' && (final || i+1 < len(data)):
			return cr
		}
	}
	return ""
}

// closingQuote returns where the quote at open is closed, or len(data).
func (f *Format) closingQuote(data []byte, open int) int {
	for at := open; ; {
		i := bytes.IndexByte(data[at+1:], f.Quote)
		if i < 0 {
			return len(data)
		}
		at += i + 1
		if f.closes(data, open, at) {
			return at
		}
	}
}

// closes reports whether the quote at data[at] closes the one at open. A doubled
// quote counts as closing and opening again.
func (f *Format) closes(data []byte, open, at int) bool {
	return f.Escape == f.Quote || !endsInEscape(data[open+1:at], f.Escape)
}

// endsInEscape reports whether data ends in an escape that is not escaped itself.
func endsInEscape(data []byte, escape byte) bool {
	n := 0
	for n < len(data) && data[len(data)-1-n] == escape {
		n++
	}
	return n%2 == 1
}

// wholeRecords returns how much of data is records with their endings.
func (f *Format) wholeRecords(data []byte, ending lineEnding) int {
	if f.CSV && f.Escape != f.Quote {
		return f.wholeRecordsForwards(data, ending)
	}
	// With doubled quotes, a line break is inside quotes if an odd number come before it.
	quote, quotes := []byte{f.Quote}, 0
	if f.CSV {
		quotes = bytes.Count(data, quote)
	}
	for {
		at := bytes.LastIndexByte(data, ending.last())
		if at < 0 {
			return 0
		}
		if f.CSV {
			quotes -= bytes.Count(data[at:], quote)
		}
		data = data[:at]
		if f.CSV && quotes%2 == 0 || !f.CSV && !endsInEscape(data, '\\') {
			return at + 1
		}
	}
}

func (f *Format) wholeRecordsForwards(data []byte, ending lineEnding) int {
	var last []byte // the last stretch outside quotes that has a line break
	lastStart := 0
	for start := 0; start < len(data); {
		outside, _, quoted := bytes.Cut(data[start:], []byte{f.Quote})
		if bytes.IndexByte(outside, ending.last()) >= 0 {
			last, lastStart = outside, start
		}
		if !quoted {
			break
		}
		start = f.closingQuote(data, start+len(outside)) + 1
	}
	return lastStart + bytes.LastIndexByte(last, ending.last()) + 1
}

// cutEndMarker returns the whole records of data that come before an end marker.
//
// In text the marker ends the data wherever it stands. CSV has no marker, but psql
// before version 18 sends one, so there it counts only as the last line of all.
// On that line its ending is psql's choice, and need not be the data's.
func (f *Format) cutEndMarker(data []byte, ending lineEnding, final bool) (before []byte, found bool) {
	from := 0
	if f.CSV {
		if !final {
			return data, false
		}
		from = max(0, len(data)-len(endMarker)-len(crlf))
	}
	for {
		i := simd.Index(data[from:], []byte(endMarker))
		if i < 0 {
			return data, false
		}
		before, from = data[:from+i], from+i+len(endMarker)
		rest := data[from:]
		lastLine := final && (lineEnding(rest) == lf || lineEnding(rest) == crlf)
		if (lastLine || !f.CSV && bytes.HasPrefix(rest, []byte(ending))) && f.endsRecord(before, ending) {
			return before, true
		}
	}
}

// endsRecord reports whether a record starts right after data.
func (f *Format) endsRecord(data []byte, ending lineEnding) bool {
	last := len(data) - 1
	switch {
	case last < 0:
		return true
	case f.CSV:
		return f.wholeRecords(data, ending) == len(data)
	}
	return data[last] == ending.last() && !endsInEscape(data[:last], '\\')
}
