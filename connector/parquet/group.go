package parquet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// group is the wanted chunks of a row group, as they are stored.
type group struct {
	// chunks has an entry for each wanted column. That of a path column has no field.
	chunks []storedChunk
	buffer []byte
}

type storedChunk struct {
	field *field
	codec format.CompressionCodec
	extent
}

// extent is a range of a file, and where its bytes go.
type extent struct {
	offset, length int64
	data           []byte
}

// groupLoader reads row groups, for several goroutines.
type groupLoader struct {
	folder  connector.Folder
	set     *connector.FileSet
	wanted  []int
	footers []sharedFooter
}

// sharedFooter is read once, and kept until its file's last piece has been loaded.
type sharedFooter struct {
	sync.Mutex
	*footer
	pieces int
}

func loadGroups(
	ctx context.Context, folder connector.Folder, set *connector.FileSet, wanted []int,
) *connector.Prefetcher[group] {
	l := &groupLoader{folder, set, wanted, make([]sharedFooter, len(set.Files))}
	for _, piece := range set.Pieces {
		l.footers[piece.File].pieces++
	}
	var bytes int64
	for _, position := range wanted {
		bytes += set.Fields[position].Bytes
	}
	return connector.NewPrefetcher(ctx, len(set.Pieces),
		connector.PrefetchDepth(set.Pattern, set.PrefetchBytes, bytes), l.load)
}

func (s *sharedFooter) take(file connector.Content, size int64) (_ *footer, err error) {
	s.Lock()
	defer s.Unlock()
	if s.footer == nil {
		s.footer, err = readFooter(file, size)
	}
	foot := s.footer
	s.pieces--
	if s.pieces == 0 {
		s.footer = nil
	}
	return foot, err
}

func (l *groupLoader) load(ctx context.Context, number int, g *group) error {
	piece := &l.set.Pieces[number]
	of := &l.set.Files[piece.File]
	g.chunks = append(g.chunks[:0], make([]storedChunk, len(l.wanted))...)
	if !slices.ContainsFunc(l.wanted, func(position int) bool { return !l.set.Fields[position].FromPath }) {
		return nil
	}
	file, err := l.folder.Open(ctx, of.Version)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	foot, err := l.footers[piece.File].take(file, of.Size)
	if err != nil {
		return damaged(of.Path, err)
	}
	var extents []*extent
	for i, position := range l.wanted {
		if l.set.Fields[position].FromPath {
			continue
		}
		f := &foot.fields[of.FieldPositions[position]]
		meta := &foot.groups[piece.Group].Columns[f.leaf].MetaData
		c := storedChunk{f, meta.Codec, extent{offset: chunkStart(meta), length: meta.TotalCompressedSize}}
		if c.offset < 0 || c.length < 0 || c.length > of.Size-c.offset {
			return damaged(of.Path, errors.New("a column lies outside the file"))
		}
		g.chunks[i], extents = c, append(extents, &g.chunks[i].extent)
	}
	if err := readExtents(file, joinExtents(extents, &g.buffer), connector.IsRemote(of.Path)); err != nil {
		return connector.ReadError(of.Path, err)
	}
	return nil
}

// joinExtents gives the extents their places in buffer, and returns the fewest reads that fill them.
func joinExtents(extents []*extent, buffer *[]byte) (reads []extent) {
	const maxGap = 4 << 10
	slices.SortFunc(extents, func(a, b *extent) int { return cmp.Compare(a.offset, b.offset) })
	var total int64
	places := make([]int64, len(extents))
	for i, e := range extents {
		if n := len(reads); n == 0 || e.offset > reads[n-1].offset+reads[n-1].length+maxGap {
			reads = append(reads, extent{offset: e.offset})
		}
		last := &reads[len(reads)-1]
		places[i] = total - last.length + e.offset - last.offset
		more := max(e.offset+e.length-last.offset-last.length, 0)
		last.length, total = last.length+more, total+more
	}
	data := connector.Resize(buffer, total)
	for i, e := range extents {
		e.data = data[places[i]:][:e.length:e.length]
	}
	for i := range reads {
		reads[i].data, data = data[:reads[i].length], data[reads[i].length:]
	}
	return reads
}

// readExtents asks for several at once if the file is remote.
func readExtents(file connector.Content, reads []extent, remote bool) error {
	const atOnce = 4
	var requests errgroup.Group
	requests.SetLimit(atOnce)
	for _, e := range reads {
		read := func() (err error) {
			defer sqlerr.Recover(&err)
			_, err = file.ReadAt(e.data, e.offset)
			return err
		}
		if remote {
			requests.Go(read)
		} else if err := read(); err != nil {
			return err
		}
	}
	return requests.Wait()
}
