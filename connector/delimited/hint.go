package delimited

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// separators are those in common use, each with its name and its spelling in SQL.
var separators = []struct {
	delimiter     byte
	name, literal string
}{
	{',', "commas", "','"}, {';', "semicolons", "';'"}, {'\t', "tabs", `E'\t'`}, {'|', "vertical bars", "'|'"},
}

// hint names the evident cause of a fault in the record at start, if there is one.
// It may move the parser on.
func (p *parser) hint(f *fault, record []byte, start int) string {
	if f.fields == 1 && len(bytes.TrimSpace(record)) == 0 {
		return "The line is empty. Remove it, or load the file through read_csv, which passes over empty lines."
	}
	if hint := p.separatorHint(f, record); hint != "" || p.piece > 0 {
		return hint
	}
	const title = "The first line seems to be a title. Remove all that comes before the header or the first row."
	switch header := p.format.Header != NoHeader; {
	case start > 0:
		if header && namesColumn(f) {
			return title
		}
		if p.format.Header == WithHeader && p.ending.count(p.data[:start]) == 1 && !p.headerMatches() {
			return "The first line does not name the table's columns in their order. " +
				"List the file's columns after the table, or use read_csv."
		}
	case f.fields > 0 && f.fields < p.width:
		if p.wholeRecordFollows(f) && (f.fields == 1 || header) {
			return title
		}
	case header || f.column == nil || f.err.Code == sqlerr.NotNullViolation:
	case namesColumn(f) || !bytes.ContainsAny(record, "0123456789") && p.goodRecordFollows(f):
		return "The first line seems to hold the names of the columns. Use the HEADER option to skip it."
	case bytes.HasPrefix(record, []byte(byteOrderMark)):
		return "The input starts with a byte order mark. Save the file without one."
	}
	return ""
}

// separatorHint looks for a separator that would give the record the right number of fields.
func (p *parser) separatorHint(f *fault, record []byte) string {
	if f.fields == 0 || p.width < 2 {
		return ""
	}
	if f.fields == p.width+1 && bytes.HasSuffix(record, []byte{p.format.Delimiter}) {
		return "The line ends with a delimiter, which starts one more field."
	}
	for _, separator := range separators {
		other := *p.format
		other.Delimiter = separator.delimiter
		trial := splitter{format: &other, width: p.width}
		trial.reset(block{data: record, ending: p.ending})
		if rows, _ := trial.split(1); rows == 0 {
			continue
		}
		if separator.delimiter == ',' && !other.CSV {
			return "The fields seem to be separated by commas. Use FORMAT csv."
		}
		return fmt.Sprintf("The fields seem to be separated by %s. Use DELIMITER %s.", separator.name,
			separator.literal)
	}
	return ""
}

// headerMatches reports whether the block's first line has the columns' names, in any case.
func (p *parser) headerMatches() bool {
	p.reset(p.block)
	rows, _ := p.split(1)
	for c := 0; c < p.width && rows == 1; c++ {
		if !strings.EqualFold(strings.TrimSpace(p.text(c, 1, true, false).Text(0)), p.columns[c].Name) {
			return false
		}
	}
	return rows == 1
}

func namesColumn(f *fault) bool {
	return f.column != nil && strings.EqualFold(strings.Trim(f.value.Bytes, byteOrderMark+` "`), f.column.Name)
}

// skipPast makes the parser's block the records that follow a fault's.
func (p *parser) skipPast(f *fault) {
	rest := p.block
	rest.data = bytes.TrimLeft(rest.data[p.starts[f.row+1]:], string(crlf))
	p.reset(rest)
}

func (p *parser) wholeRecordFollows(f *fault) bool {
	p.skipPast(f)
	rows, _ := p.split(1)
	return rows == 1
}

func (p *parser) goodRecordFollows(f *fault) bool {
	p.skipPast(f)
	return p.readBatch(1) == nil && p.batch.Rows == 1
}
