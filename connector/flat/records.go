// Package flat reads files of text records whose layout it finds for itself. They may be CSV, fixed
// width or JSON lines.
//
// Schema inference reads a file once, on all nodes. It cuts the file into pieces at the ends of
// records, and takes a profile of every value. A job then reads the pieces in any order (R9).
package flat

import (
	"bytes"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/delimited"
)

// splitter cuts text into records and fields. delimited.Lenient describes its methods.
type splitter interface {
	Whole(data []byte) int
	Reset(data []byte)
	Split(limit int, bad func(row int, err *sqlerr.Error)) (rows int)
	Text(field int) *column.Vector
	Record(row int) (start, end int)
}

// newSplitter returns a splitter for a file of CSV or of fixed width.
func newSplitter(r *connector.Request, f *connector.File) splitter {
	if r.Format == connector.Fixed {
		return &fixed{
			lines: lines{lineBreak: f.Break, keepEmpty: r.KeepEmptyRows}, widths: r.Widths,
			texts: make([]column.Vector, len(r.Widths)),
		}
	}
	if f.LongDelimiter != "" {
		return &separated{lines{lineBreak: f.Break}, []byte(f.LongDelimiter), f.Quote, make([]column.Vector, f.Width)}
	}
	return delimited.NewLenient(f, r.KeepEmptyRows)
}

// markNulls makes null the values that are written as the marker.
func markNulls(values *column.Vector, marker string) *column.Vector {
	for i := 0; marker != "" && i < values.Len(); i++ {
		if values.Text(i) == marker {
			values.EnsureNulls()[i] = true
		}
	}
	return values
}

// lines is the part of a splitter whose records are lines.
type lines struct {
	lineBreak    byte
	keepEmpty    bool
	data         []byte
	position     int
	starts, ends []int
}

func (l *lines) Whole(data []byte) int { return bytes.LastIndexByte(data, l.lineBreak) + 1 }

func (l *lines) Reset(data []byte) { l.data, l.position = data, 0 }

func (l *lines) Record(row int) (start, end int) { return l.starts[row], l.ends[row] }

// cut makes the batch the next lines, up to limit, and counts them.
func (l *lines) cut(limit int) int {
	l.starts, l.ends = l.starts[:0], l.ends[:0]
	for len(l.starts) < limit && l.position < len(l.data) {
		line, _, _ := bytes.Cut(l.data[l.position:], []byte{l.lineBreak})
		if l.keepEmpty || len(bytes.TrimSpace(line)) > 0 {
			l.starts, l.ends = append(l.starts, l.position),
				append(l.ends, l.position+len(bytes.TrimSuffix(line, []byte("\r"))))
		}
		l.position += len(line) + 1
	}
	return len(l.starts)
}

// cutInto is cut that also resets texts to be spans of the batch, which it returns.
func (l *lines) cutInto(texts []column.Vector, limit int) (rows int, batch []byte) {
	if rows = l.cut(limit); rows == 0 {
		return 0, nil
	}
	batch = l.data[l.starts[0]:l.ends[rows-1]]
	for c := range texts {
		texts[c].Reset(column.Text.Type(), rows)
		texts[c].ShareData(batch)
	}
	return rows, batch
}

// fixed splits lines into fields of so many characters, without the spaces that pad them.
type fixed struct {
	lines
	widths []int
	texts  []column.Vector
}

func (f *fixed) Split(limit int, bad func(int, *sqlerr.Error)) int {
	rows, batch := f.cutInto(f.texts, limit)
	for row := range rows {
		at, end := f.starts[row]-f.starts[0], f.ends[row]-f.starts[0]
		narrow := utf8.RuneCount(batch[at:end]) == end-at
		for c, width := range f.widths {
			next := min(at+width, end)
			if !narrow {
				next = at + runeBytes(batch[at:end], width)
			}
			value := bytes.TrimLeft(batch[at:next], " ")
			f.texts[c].Words[row] = column.Span(next-len(value), len(bytes.TrimRight(value, " ")))
			if len(value) == 0 {
				f.texts[c].SetNull(row)
			}
			at = next
		}
		if len(bytes.TrimSpace(batch[at:end])) > 0 {
			bad(row, connector.BadFormat("line is longer than the sum of the widths"))
		}
	}
	return rows
}

func (f *fixed) Text(field int) *column.Vector { return &f.texts[field] }

// runeBytes returns the length of the first n characters of s.
func runeBytes(s []byte, n int) (length int) {
	for ; n > 0 && length < len(s); n-- {
		_, size := utf8.DecodeRune(s[length:])
		length += size
	}
	return length
}
