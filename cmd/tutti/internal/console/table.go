package console

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/session"
)

// pageRows is how many rows are aligned together. A longer result is printed as it
// comes, so that it need not fit in memory, and its columns may widen on the way.
const pageRows = 10_000

// table prints a result in psql's aligned format.
type table struct {
	out     *bufio.Writer
	columns []session.Column
	style   *datetime.Style
	widths  []int
	header  []cell
	page    [][]cell
	printed int
}

// cell is a value's lines.
type cell []string

type alignment uint8

const (
	left alignment = iota
	centre
	right
)

func newTable(out *bufio.Writer, columns []session.Column, style *datetime.Style) *table {
	t := &table{out: out, columns: columns, style: style, widths: make([]int, len(columns))}
	for i, c := range columns {
		t.header = append(t.header, t.measure(i, c.Name))
	}
	return t
}

func (t *table) add(batch *column.Batch) error {
	rows := make([][]cell, batch.Rows)
	var scratch column.Vector
	var text []byte
	for i, c := range t.columns {
		values, appendText := batch.Columns[i].Flat(&scratch), format.Text(c.Type, t.style)
		for row := range rows {
			text = text[:0]
			if !values.IsNull(row) {
				text = appendText(text, values, row)
			}
			rows[row] = append(rows[row], t.measure(i, string(text)))
		}
	}
	t.page = append(t.page, rows...)
	if len(t.page) < pageRows {
		return nil
	}
	t.printPage()
	return t.out.Flush()
}

func (t *table) finish() {
	t.printPage()
	if t.printed == 1 {
		t.print("(1 row)\n\n")
	} else {
		t.print(fmt.Sprintf("(%d rows)\n\n", t.printed))
	}
}

// measure makes a cell, and room for it in column i.
func (t *table) measure(i int, text string) cell {
	lines := strings.Split(text, "\n")
	for n, line := range lines {
		lines[n] = visible(line)
		t.widths[i] = max(t.widths[i], displayWidth(lines[n]))
	}
	return lines
}

func (t *table) printPage() {
	if t.printed == 0 {
		t.printRow(t.header, true)
		rules := make([]string, len(t.widths))
		for i, w := range t.widths {
			rules[i] = strings.Repeat("-", w)
		}
		t.print("-" + strings.Join(rules, "-+-") + "-\n")
	}
	for _, row := range t.page {
		t.printRow(row, false)
	}
	t.printed, t.page = t.printed+len(t.page), t.page[:0]
}

func (t *table) printRow(cells []cell, isHeader bool) {
	height := 0
	for _, c := range cells {
		height = max(height, len(c))
	}
	for n := range height {
		parts := make([]string, len(cells))
		for i, c := range cells {
			align := t.alignment(i, isHeader)
			line, mark := "", " "
			if n < len(c) {
				line = c[n]
			}
			if n+1 < len(c) {
				mark = "+"
			}
			parts[i] = " " + pad(line, t.widths[i], align) + mark
			if i == len(cells)-1 && mark == " " && !isHeader { // no padding ends a line
				parts[i] = " " + line
				if align == right && n < len(c) {
					parts[i] = " " + pad(line, t.widths[i], align)
				}
			}
		}
		t.print(strings.Join(parts, "|") + "\n")
	}
}

func (t *table) alignment(i int, isHeader bool) alignment {
	switch typ := t.columns[i].Type; {
	case isHeader:
		return centre
	case typ.Kind.IsInteger(), typ.Kind.IsFloat(), typ.Kind == column.Numeric:
		return right
	}
	return left
}

func (t *table) print(text string) { _, _ = t.out.WriteString(text) }

func pad(text string, width int, align alignment) string {
	room := width - displayWidth(text)
	before := [...]int{left: 0, centre: room / 2, right: room}[align]
	return strings.Repeat(" ", before) + text + strings.Repeat(" ", room-before)
}

// visible expands tabs and spells out the characters that a terminal would act on.
func visible(line string) string {
	const tabStop = 8
	if !strings.ContainsFunc(line, unicode.IsControl) {
		return line
	}
	var shown strings.Builder
	at := 0
	for _, r := range line {
		text := string(r)
		switch {
		case r == '\t':
			text = strings.Repeat(" ", tabStop-at%tabStop)
		case r == '\r':
			text = `\r`
		case unicode.IsControl(r) && r <= unicode.MaxASCII:
			text = fmt.Sprintf(`\x%02X`, r)
		case unicode.IsControl(r):
			text = fmt.Sprintf(`\u%04X`, r)
		}
		shown.WriteString(text)
		at += displayWidth(text)
	}
	return shown.String()
}

// displayWidth counts the places that text takes on a terminal.
func displayWidth(text string) int {
	places := 0
	for _, r := range text {
		switch {
		case r <= unicode.MaxASCII:
			places++
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case width.LookupRune(r).Kind() == width.EastAsianWide, width.LookupRune(r).Kind() == width.EastAsianFullwidth:
			places += 2
		default:
			places++
		}
	}
	return places
}
