package delimited

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// From names the importer's file, which is empty for STDIN, and lets it go on past bad
// records as far as counter allows. It must be called before any reader is made.
//
// As in PostgreSQL only a value that its type refuses is passed over, unless rejects
// are kept: then so is a record with the wrong number of fields, bad bytes or a forbidden null.
func (im *Importer) From(file string, counter *connector.RejectCounter) {
	im.file = file
	if counter.Continue {
		im.counter = counter
	}
}

// readRejecting is readBatch that passes over bad records. Its fault is one that it may not pass.
func (p *parser) readRejecting(batchRows int) (*column.Batch, *fault) {
	rows, bad := p.split(batchRows)
	faults := p.faults[:0]
	var fatal *fault
	if bad != nil {
		fatal, _ = p.malformedFault(rows, bad)
		if bad.err == nil && p.counter.Keep {
			for c := bad.fields; c < p.width; c++ {
				p.fields[c*p.stride+rows] = column.Span(p.starts[rows], 0)
			}
			faults, fatal, rows = append(faults, connector.BadRecord{Row: rows, Err: fatal.err}), nil, rows+1
		}
	}
	for c, target := range p.columns {
		text := p.text(c, rows, flagged(p.format.ForceNotNull, c), flagged(p.format.ForceNull, c))
		connector.Convert(target.Type, p.format.Style, text, p.batch.Columns[c], func(row int, err error) {
			faults = append(faults, connector.BadRecord{Row: row, Err: sqlerr.From(err), Field: target.Name})
		})
	}
	for c := range p.columns {
		if target := &p.columns[c]; target.NotNull {
			for row, null := range p.texts[c].Nulls {
				if null {
					faults = append(faults, connector.BadRecord{
						Row: row, Err: p.nullFault(row, target).err, Field: target.Name,
					})
				}
			}
		}
	}
	var err error
	p.batch.Rows = rows
	if p.faults, err = p.filter.Check(p.batch, faults); err != nil {
		return nil, &fault{row: noRow, err: sqlerr.From(err)}
	}
	if refused := p.admit(); refused != nil {
		return nil, refused
	}
	return p.filter.Filter(p.batch, cmp.Or(p.file, "STDIN"), p.faults), fatal
}

// admit counts the batch's bad records and gives them their places.
func (p *parser) admit() *fault {
	for i := range p.faults {
		f := &p.faults[i]
		f.Record = p.record(f.Row)
		p.lines += p.ending.count(p.data[p.counted:p.starts[f.Row]])
		f.Line, p.counted = int64(p.line+p.lines), p.starts[f.Row]
		if !p.counter.Keep && (slices.Contains(neverIgnored, f.Err.Code) || column.CheckUTF8(string(f.Record)) != nil) {
			return &fault{row: f.Row, err: f.Err}
		}
		if err := p.counter.Add(f.Err); err != nil {
			return &fault{row: f.Row, err: err, overLimit: true}
		}
	}
	return nil
}

// noRow is the row of a fault that no one record is known to have.
const noRow = -1

var neverIgnored = []sqlerr.Code{sqlerr.NotNullViolation, sqlerr.CharacterNotInRepertoire}
