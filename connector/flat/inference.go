package flat

import (
	"bytes"
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/delimited"
	"github.com/tutti-sql/tutti/connector/stream"
)

const (
	// headBytes is how much of a file its layout is found in.
	headBytes = 1 << 20
	// blockBytes is how much is read at a time: little enough to stay in the cache.
	blockBytes = 256 << 10
	// profiledRows are looked at together: few enough to stay in the nearest cache.
	profiledRows = 128
	// One block in sampledBlocks is looked at for the number of different values in text.
	sampledBlocks = 8
	// A piece is blocks that make about a part of their file, up to a limit.
	pieceParts, maxPieceBytes = 16, 6 << 20
)

// inference is what one pass over a file finds. It never changes afterwards.
type inference struct {
	connector.File
	request *connector.Request
	// dateLayout is the request's DateFormat, as package time writes it.
	dateLayout string
	// names and profiles are by position in the file. A field without a name has "".
	names    []string
	profiles []profile
	pieces   []connector.Piece
	// headed says that the file has a header, and empty that it has not even that.
	headed, empty bool
	// trailing says that the header has no field for the last one of the records.
	trailing bool
	// careful has blocks cut by reading all their quotes, and not by counting them.
	careful bool
}

// block is whole records, and what they are found to hold.
type block struct {
	data         []byte
	offset, line int64
	length, rows int64
	last         bool
	// names and profiles are those of the keys in a block of JSON.
	names    []string
	profiles []profile
}

func (b *block) lineAt(position int, lineBreak byte) int64 {
	return b.line + int64(bytes.Count(b.data[:position], []byte{lineBreak}))
}

// run infers the schema from the text of a file on so many goroutines.
func (s *inference) run(ctx context.Context, file io.Reader, workers int) error {
	text, err := stream.Open(file, s.request.Encoding)
	if err != nil {
		return err
	}
	s.Streamed = !text.Verbatim
	c := &cutter{text: text, path: s.Path}
	head, err := c.fill(nil, headBytes)
	if err != nil {
		return err
	}
	top := sniffer{inference: s, head: head, partial: !c.ended}
	if err := top.sniff(); err != nil {
		return err
	}
	c.carried, c.offset, c.line, c.lineBreak = head[top.start:], int64(top.start), top.lineAt(top.start), s.Break
	if c.ended && len(head) <= blockBytes {
		workers = 1
	}
	s.profiles = make([]profile, s.Width)
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() error { return s.work(ctx, c) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	s.gather(c.blocks)
	return nil
}

// errMiscut says that the inference must be run again, carefully.
var errMiscut = errors.New("a block was cut inside quotes")

func (s *inference) work(ctx context.Context, c *cutter) (err error) {
	defer sqlerr.Recover(&err)
	var split splitter
	whole := (&lines{lineBreak: s.Break}).Whole
	if s.request.Format != connector.JSON {
		split = newSplitter(s.request, &s.File)
		whole = split.Whole
	}
	loose, guessing := split.(*delimited.Lenient)
	guessing = guessing && !s.careful
	if guessing {
		whole = loose.GuessWhole
	}
	var buffer []byte
	profiles := make([]profile, s.Width)
	defer s.addProfiles(c, profiles)
	for ctx.Err() == nil {
		b, err := c.next(&buffer, whole)
		if b != nil && b.last {
			b.data, err = s.cutFooter(b)
			b.length = int64(len(b.data))
		}
		switch {
		case b == nil || err != nil:
			return err
		case split != nil:
			s.profileFields(b, split, profiles)
			if guessing && !b.last && loose.EndedInQuotes() {
				return errMiscut
			}
		case s.request.Strict:
			b.rows = b.lineAt(len(b.data), s.Break) - b.line
		default:
			profileObjects(b, s.Break, s.dateLayout)
		}
		b.data = nil
	}
	return ctx.Err()
}

// addProfiles adds what one goroutine has found in CSV or fixed fields.
func (s *inference) addProfiles(c *cutter, profiles []profile) {
	c.Lock()
	defer c.Unlock()
	for i := range profiles {
		s.profiles[i].add(&profiles[i])
	}
}

// profileFields adds each field of a block to its profile. Malformed records have no say: the job will meet them.
func (s *inference) profileFields(b *block, split splitter, profiles []profile) {
	r := s.request
	// One word makes a column text, unless it is declared to be something else.
	thorough := r.Columns != nil || r.Types != nil
	split.Reset(b.data)
	var malformed []int
	bad := func(row int, _ *sqlerr.Error) { malformed = append(malformed, row) }
	for rows := split.Split(profiledRows, bad); rows > 0; rows = split.Split(profiledRows, bad) {
		b.rows += int64(rows)
		sampled := b.rows <= column.BatchRows && b.offset/blockBytes%sampledBlocks == 0
		for c := range profiles {
			p := &profiles[c]
			settled := p.traits&classes != 0 && r.AllText && !thorough || p.traits&isText != 0 && !s.isDeclaredValue(c)
			if settled && (!sampled || p.sample.isFull()) {
				continue
			}
			values := markNulls(split.Text(c), r.Null)
			if sampled {
				p.sample.take(values)
			}
			if settled {
				continue
			}
			for _, row := range malformed {
				values.SetNull(row)
			}
			if row := p.observeAll(values, s.dateLayout); row >= 0 {
				start, _ := split.Record(row)
				p.doubt.path, p.doubt.line = s.Path, b.lineAt(start, s.Break)
			}
		}
		malformed = malformed[:0]
	}
}

// isDeclaredValue reports whether the request may give the field at a position a type other than text.
func (s *inference) isDeclaredValue(position int) bool {
	if columns := s.request.Columns; len(columns) == s.Width {
		return classOfType(columns[position].Type) != isText
	}
	return s.request.Columns != nil || s.request.Types != nil
}

// gather makes pieces of the blocks, and adds up their profiles.
func (s *inference) gather(blocks []*block) {
	var found keys
	for _, b := range blocks {
		if n := len(s.pieces); n == 0 || s.isFull(&s.pieces[n-1], blocks[len(blocks)-1].offset) {
			s.pieces = append(s.pieces, connector.Piece{Offset: b.offset})
		}
		piece := &s.pieces[len(s.pieces)-1]
		piece.Length, piece.Rows = piece.Length+b.length, piece.Rows+b.rows
		piece.Blocks = append(piece.Blocks, connector.Block{Length: b.length, Line: b.line})
		for i := range b.profiles {
			field := found.number(b.names[i])
			if field == len(s.profiles) {
				s.names, s.profiles = found.names, append(s.profiles, profile{})
			}
			b.profiles[i].doubt.path = s.Path
			s.profiles[field].add(&b.profiles[i])
		}
	}
}

// isFull reports whether a piece should end. One of long records goes on if it need not be held
// whole, since a load that has few rows of a piece writes them twice.
func (s *inference) isFull(p *connector.Piece, textBytes int64) bool {
	const enoughRows, longer = 20 << 10, 4
	bytes := min(textBytes/pieceParts, maxPieceBytes)
	if p.Rows < enoughRows && bytes > blockBytes && !s.Streamed && !connector.IsRemote(s.Path) {
		bytes *= longer
	}
	return p.Length >= bytes
}
