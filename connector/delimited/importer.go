package delimited

import (
	"io"
	"slices"
	"sync"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector"
)

// Importer reads rows as COPY FROM does. Players take turns only to read a block
// and find its last record's end; they split and convert their blocks at once.
type Importer struct {
	format  Format
	table   string
	columns []catalog.Column
	file    string
	// counter is set if bad records are passed over.
	counter *connector.RejectCounter

	// reading guards the next two fields. It may be held while waiting for a client.
	reading sync.Mutex
	input   input
	readErr error

	// checking guards the rest. It may be taken while holding reading.
	checking sync.Mutex
	// unfinished has the blocks that are claimed and not yet read to their end, in order.
	unfinished []block
	badData    error
}

// NewImporter returns a source of the rows in r, which have the given columns of a table.
func NewImporter(r io.Reader, format Format, table string, columns []catalog.Column) *Importer {
	im := &Importer{format: format, table: table, columns: columns}
	im.input = newInput(r, &im.format, table)
	im.input.markerIsData = format.CSV && len(columns) == 1 && columns[0].Type.Kind.IsString()
	return im
}

// Pieces implements connector.Source.
func (im *Importer) Pieces() int { return connector.UnknownPieces }

// NewReader returns a reader for one player.
func (im *Importer) NewReader() connector.Reader {
	return &reader{importer: im, parser: newParser(im)}
}

type reader struct {
	importer *Importer
	parser   *parser
	buffer   []byte
	block    block
	claimed  bool
}

func (r *reader) Claim() (piece int, ok bool, err error) {
	im := r.importer
	if err := r.release(); err != nil {
		return 0, false, err
	}
	im.reading.Lock()
	defer im.reading.Unlock()
	if im.readErr == nil {
		r.block, r.claimed, im.readErr = im.input.next(&r.buffer)
	}
	if r.claimed {
		im.checking.Lock()
		defer im.checking.Unlock()
		im.unfinished = append(im.unfinished, r.block)
	}
	return r.block.piece, r.claimed, im.readErr
}

// release frees the reader's buffer for another block, and returns the error that
// some block has been found to have.
func (r *reader) release() error {
	im := r.importer
	im.checking.Lock()
	defer im.checking.Unlock()
	if r.claimed {
		im.unfinished = slices.DeleteFunc(im.unfinished, func(b block) bool { return b.piece == r.block.piece })
		r.claimed = false
	}
	return im.badData
}

func (r *reader) Read(batchRows int, emit func(*column.Batch) error) error {
	var emitErr error
	err := r.parser.parse(r.block, batchRows, func(rows *column.Batch) bool {
		emitErr = emit(rows)
		return emitErr == nil
	})
	switch {
	case err != nil:
		return r.earliest(err)
	case emitErr != nil:
		return emitErr
	}
	return r.release()
}

// earliest returns the first error in the input, given one in the reader's block.
// It checks the earlier blocks that other players are still reading, because
// waiting for those players could mean waiting for ever.
func (r *reader) earliest(err error) error {
	im := r.importer
	im.checking.Lock()
	defer im.checking.Unlock()
	for i := 0; im.badData == nil; i++ {
		// a second look would count records twice
		if b := im.unfinished[i]; b.piece == r.block.piece || im.counter != nil {
			im.badData = err
		} else {
			im.badData = r.parser.parse(b, column.BatchRows, func(*column.Batch) bool { return true })
		}
	}
	return im.badData
}
