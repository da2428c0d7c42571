package link

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/physical"
	encoding "github.com/tutti-sql/tutti/storage/parcel"
)

// A link between processes is two links. The producers' sends each queue's rows as frames,
// and the consumers' is filled with blocks of those. A frame is three numbers, for its queue, its
// rows and its length, and then a parcel. One without rows ends its queue.
//
// Parcels are compressed, as a byte costs a bucket and a network far more than it costs S2.
const frameHeader = 12

// Inlet describes the consumers' side of a link between processes.
type Inlet struct {
	// Consumers counts those that are here, and Owns tells their pieces from the others'.
	Consumers int
	Owns      func(piece int) bool
}

// framer is one producer's means of sending rows to other processes.
type framer struct {
	link         *Link
	counts       *physical.Counts
	encoder      encoding.Encoder
	plain, frame []byte
}

// send sends a batch that has rows, or with nil the end of the queue.
func (f *framer) send(queue int, b *column.Batch) error {
	var rows, length int
	f.frame = slices.Grow(f.frame[:0], frameHeader)[:frameHeader]
	if b != nil {
		f.plain = f.encoder.Append(f.plain[:0], b)
		f.frame = slices.Grow(f.frame, s2.MaxEncodedLen(len(f.plain)))
		//nolint:staticcheck // storage uses S2 too, so this adds no dependency
		rows, length = b.Rows, len(s2.Encode(f.frame[frameHeader:cap(f.frame)], f.plain))
	}
	f.frame = f.frame[:frameHeader+length]
	for i, number := range [...]int{queue, rows, length} {
		binary.LittleEndian.PutUint32(f.frame[4*i:], uint32(number))
	}
	f.counts.BytesMoved += int64(len(f.frame))
	return f.link.Send(queue, f.frame)
}

// Fill queues a block of frames, which it keeps. Each queue's frames must come in the order
// that they were sent in. Whoever fills the link is its one producer.
func (l *Link) Fill(block []byte) error {
	held := l.hold(len(block))
	for len(block) > 0 {
		number := func(i int) int { return int(binary.LittleEndian.Uint32(block[4*i:])) }
		end := frameHeader + number(2)
		if err := l.fill(number(0), parcel{encoded: block[frameHeader:end], to: number(1)}, held); err != nil {
			return err
		}
		block = block[end:]
	}
	return nil
}

func (l *Link) fill(queue int, p parcel, held bool) (err error) {
	if p.to == 0 {
		l.closeQueue(queue)
		return nil
	}
	if !held {
		plain, err := s2.Decode(nil, p.encoded)
		if err == nil {
			p.spilled, err = l.Scratch.PutEncoded(plain)
		}
		p.encoded = nil
		if err != nil {
			return err
		}
	}
	_, err = l.send(queue, p)
	return err
}

// isReadElsewhere reports whether there is such a piece, and another process reads it.
func (l *Link) isReadElsewhere(piece int) bool {
	return l.Inlet != nil && l.Inlet.Owns != nil && (piece < l.Pieces() || l.Pieces() == UnknownPieces) &&
		!l.Inlet.Owns(piece)
}

// loader makes batches of the parcels that are encoded or spilled.
type loader struct{ plain []byte }

func (d *loader) load(l *Link, p parcel, into *column.Batch) (err error) {
	if p.encoded == nil {
		defer l.Scratch.Drop(p.spilled)
		return l.Scratch.Get(p.spilled, into)
	}
	if d.plain, err = s2.Decode(d.plain[:cap(d.plain)], p.encoded); err == nil {
		encoding.Decode(d.plain, into)
	}
	return err
}
