package flat

import (
	"github.com/zeebo/xxh3"

	"github.com/tutti-sql/tutti/column"
)

const (
	// sampleRows are taken from each batch of an inference.
	sampleRows = 16
	// maxSampled is how many different values a column may show and still have few.
	maxSampled = 512
)

// sample tells how many different values a column has, if they are few.
type sample struct {
	hashes map[uint64]struct{}
	taken  int
}

func (s *sample) isFull() bool { return len(s.hashes) >= maxSampled }

func (s *sample) take(values *column.Vector) {
	for i := 0; i < values.Len() && !s.isFull(); i += values.Len()/sampleRows + 1 {
		s.note(xxh3.Hash(values.Bytes(i)))
		s.taken++
	}
}

func (s *sample) note(hash uint64) {
	if s.hashes == nil {
		s.hashes = map[uint64]struct{}{}
	}
	s.hashes[hash] = struct{}{}
}

func (s *sample) add(other *sample) {
	for hash := range other.hashes {
		s.note(hash)
	}
	s.taken += other.taken
}

// distinct returns the estimate, which is 0 unless the values have come again and again.
func (s *sample) distinct() int64 {
	const repeats = 4
	if s.isFull() || repeats*len(s.hashes) > s.taken {
		return 0
	}
	return int64(len(s.hashes))
}
