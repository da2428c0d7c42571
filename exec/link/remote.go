package link

import (
	"encoding/binary"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/physical"
	encoding "github.com/tutti-sql/tutti/storage/parcel"
)

// A link between processes is two links. The producers' sends each queue's rows as frames,
// and the consumers' is filled with blocks of those. A frame is the number of a queue, a
// length, and a parcel of that length. One without a parcel ends its queue.
const frameHeader = 8

// Inlet describes the consumers' side of a link between processes.
type Inlet struct {
	// Consumers counts those that are here, and Owns tells their pieces from the others'.
	Consumers int
	Owns      func(piece int) bool
}

// framer is one producer's means of sending rows to other processes.
type framer struct {
	link    *Link
	counts  *physical.Counts
	encoder encoding.Encoder
	frame   []byte
}

// send sends a batch that has rows, or with nil the end of the queue.
func (f *framer) send(queue int, b *column.Batch) error {
	f.frame = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(f.frame[:0], uint32(queue)), 0)
	if b != nil {
		f.frame = f.encoder.Append(f.frame, b)
		binary.LittleEndian.PutUint32(f.frame[4:], uint32(len(f.frame)-frameHeader))
	}
	f.counts.BytesMoved += int64(len(f.frame))
	return f.link.Send(queue, f.frame)
}

// Fill queues a block of frames, which it keeps. Each queue's frames must come in the order
// that they were sent in. Whoever fills the link is its one producer.
func (l *Link) Fill(block []byte) error {
	held := l.hold(len(block))
	for len(block) > 0 {
		queue, end := int(binary.LittleEndian.Uint32(block)), frameHeader+int(binary.LittleEndian.Uint32(block[4:]))
		if err := l.fill(queue, block[frameHeader:end], held); err != nil {
			return err
		}
		block = block[end:]
	}
	return nil
}

func (l *Link) fill(queue int, encoded []byte, held bool) (err error) {
	if len(encoded) == 0 {
		l.closeQueue(queue)
		return nil
	}
	p := parcel{encoded: encoded, to: encoding.Rows(encoded)}
	if !held {
		p.encoded = nil
		if p.spilled, err = l.Scratch.PutEncoded(encoded); err != nil {
			return err
		}
	}
	_, err = l.send(queue, p)
	return err
}

// isForeign reports whether there is such a piece, and another process reads it.
func (l *Link) isForeign(piece int) bool {
	return l.Inlet != nil && l.Inlet.Owns != nil && (piece < l.Pieces() || l.Pieces() == UnknownPieces) && !l.Inlet.Owns(piece)
}

// load makes a batch of a parcel that is encoded or spilled.
func (l *Link) load(p parcel, into *column.Batch) error {
	if p.encoded != nil {
		encoding.Decode(p.encoded, into)
		return nil
	}
	err := l.Scratch.Get(p.spilled, into)
	l.Scratch.Drop(p.spilled)
	return err
}
