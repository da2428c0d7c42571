package connector

import (
	"context"
	"io"
)

// RangeBytes is how much of a remote file a stream asks for at once.
const RangeBytes = 8 << 20

// Stream reads a file from its start. Of a remote one it fetches up to ahead bytes early, in several requests at once.
func Stream(ctx context.Context, folder Folder, v Version, ahead int) (io.ReadCloser, error) {
	if !IsRemote(v.Path) {
		file, err := folder.Open(ctx, v)
		if err != nil {
			return nil, err
		}
		return localStream{io.NewSectionReader(file, 0, v.Size), file}, nil
	}
	count := int((v.Size + RangeBytes - 1) / RangeBytes)
	return &remoteStream{Prefetcher: NewPrefetcher(ctx, count, PrefetchDepth(v.Path, ahead, RangeBytes),
		func(ctx context.Context, number int, data *[]byte) error {
			offset := int64(number) * RangeBytes
			return ReadRange(ctx, folder, v, Resize(data, min(RangeBytes, v.Size-offset)), offset)
		})}, nil
}

type localStream struct {
	io.Reader
	io.Closer
}

type remoteStream struct {
	*Prefetcher[[]byte]
	// rest is what has not been read of the last range that was taken.
	last  *[]byte
	rest  []byte
	taken int
	err   error
}

func (s *remoteStream) Read(p []byte) (int, error) {
	if len(s.rest) == 0 && s.err == nil {
		if s.taken == s.count {
			return 0, io.EOF
		}
		s.last, s.err = s.Take(s.taken, s.last)
		s.rest, s.taken = *s.last, s.taken+1
	}
	if s.err != nil {
		return 0, s.err
	}
	n := copy(p, s.rest)
	s.rest = s.rest[n:]
	return n, nil
}
