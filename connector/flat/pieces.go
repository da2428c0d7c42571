package flat

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/stream"
)

// pieces deals out the bytes of a file set to its readers.
type pieces struct {
	ctx    context.Context
	folder connector.Folder
	set    *connector.FileSet
	// fetched has the pieces of remote files that are not streamed.
	fetched *connector.Prefetcher[[]byte]
	// apart gives each reader a file of its own while there are enough, so that all can decompress at once.
	apart bool

	mu sync.Mutex
	// runs has a run for each file. Those before first have no piece left, and those from fresh on have all.
	runs                  []run
	first, fresh, claimed int
	readers               int
}

// run is the pieces of one file that have not been claimed.
type run struct {
	next, end int
	// turn is closed when the last claimed piece of a streamed file has been read. That guards the rest.
	turn     chan struct{}
	file     io.Closer
	text     io.Reader
	position int64
	err      error
}

// lease is what one reader holds.
type lease struct {
	run   *run
	piece *connector.Piece
	// whole has the piece's bytes, unless it can be read a block at a time.
	whole, fetched *[]byte
	buffer         []byte
}

func newPieces(ctx context.Context, folder connector.Folder, set *connector.FileSet) *pieces {
	p := &pieces{ctx: ctx, folder: folder, set: set}
	var longest int64
	for i, piece := range set.Pieces {
		if i == 0 || piece.File != set.Pieces[i-1].File {
			p.runs = append(p.runs, run{next: i})
		}
		p.runs[len(p.runs)-1].end, longest = i+1, max(longest, piece.Length)
	}
	p.fetched = connector.NewPrefetcher(ctx, len(set.Pieces),
		connector.PrefetchDepth(set.Pattern, set.PrefetchBytes, longest), p.fetch)
	return p
}

func (p *pieces) fetch(ctx context.Context, number int, data *[]byte) error {
	piece := &p.set.Pieces[number]
	if f := &p.set.Files[piece.File]; !f.Streamed {
		return connector.ReadRange(ctx, p.folder, f.Version, connector.Resize(data, piece.Length), piece.Offset)
	}
	return nil
}

// Shuffle implements connector.Shuffler.
func (p *pieces) Shuffle() {
	p.apart = !slices.ContainsFunc(p.set.Files, func(f connector.File) bool { return !f.Streamed })
}

// Close ends the reading of the files that were not read to their ends.
func (p *pieces) Close() error {
	for i := range p.runs {
		p.runs[i].close()
	}
	return p.fetched.Close()
}

func (r *run) close() {
	if r.file != nil {
		_ = r.file.Close() // it was only read
	}
	r.file, r.text = nil, nil
}

// claim is connector.Reader's Claim.
func (p *pieces) claim(h *lease) (index int, ok bool, err error) {
	p.mu.Lock()
	if p.claimed == len(p.set.Pieces) {
		p.mu.Unlock()
		return 0, false, nil
	}
	if h.run == nil {
		p.readers++
	}
	h.run = p.runFor(h)
	index, before, after, ahead := h.run.next, h.run.turn, make(chan struct{}), p.set.PrefetchBytes
	if p.apart {
		ahead /= max(p.readers, 2)
	}
	h.piece, h.whole = &p.set.Pieces[index], nil
	h.run.next, h.run.turn, p.claimed = index+1, after, p.claimed+1
	p.mu.Unlock()

	defer close(after)
	switch f := &p.set.Files[h.piece.File]; {
	case f.Streamed:
		if before != nil {
			<-before
		}
		h.whole = &h.buffer
		if h.run.err == nil {
			h.run.err = inFile(f.Path, p.readStream(h, ahead))
		}
		err = h.run.err
		if index+1 == h.run.end {
			h.run.close()
		}
	case connector.IsRemote(f.Path):
		h.fetched, err = p.fetched.Take(index, h.fetched)
		h.whole = h.fetched
	}
	return index, err == nil, err
}

// runFor returns the run that a reader's next piece comes from. There is one.
func (p *pieces) runFor(h *lease) *run {
	switch {
	case !p.apart:
	case h.run != nil && h.run.next < h.run.end:
		return h.run
	case p.fresh < len(p.runs):
		p.fresh++
		return &p.runs[p.fresh-1]
	}
	for p.runs[p.first].next == p.runs[p.first].end {
		p.first++
	}
	return &p.runs[p.first]
}

// readStream reads a piece of a file that can only be read from its start.
func (p *pieces) readStream(h *lease, ahead int) (err error) {
	defer sqlerr.Recover(&err)
	r := h.run
	if r.file == nil {
		file, err := connector.Stream(p.ctx, p.folder, p.set.Files[h.piece.File].Version, ahead)
		if err != nil {
			return err
		}
		r.file = file
		if r.text, err = stream.Open(file, p.set.Encoding); err != nil {
			return err
		}
	}
	if _, err = io.CopyN(io.Discard, r.text, h.piece.Offset-r.position); err == nil {
		_, err = io.ReadFull(r.text, connector.Resize(h.whole, h.piece.Length))
	}
	r.position = h.piece.Offset + h.piece.Length
	return err
}

// eachBlock lends read each block of the claimed piece, with the number of its first line.
func (p *pieces) eachBlock(h *lease, read func(data []byte, line int64) error) (err error) {
	var file connector.Content
	version := p.set.Files[h.piece.File].Version
	if h.whole == nil {
		if file, err = p.folder.Open(p.ctx, version); err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // it was only read
	}
	var at int64
	for _, b := range h.piece.Blocks {
		var data []byte
		if file == nil {
			data = (*h.whole)[at : at+b.Length]
		} else {
			data = connector.Resize(&h.buffer, b.Length)
			if _, err := file.ReadAt(data, h.piece.Offset+at); err != nil {
				return connector.ReadError(version.Path, err)
			}
		}
		if err := read(data, b.Line); err != nil {
			return err
		}
		at += b.Length
	}
	return nil
}
