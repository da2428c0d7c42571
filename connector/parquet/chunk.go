package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

var (
	errShortChunk = errors.New("a column has fewer rows than its row group")
	errChecksum   = errors.New("a page does not match its checksum")
	errIndex      = errors.New("a value is not in its dictionary")
	errLevels     = errors.New("a page's levels are damaged")
)

// chunk reads one column of a row group, a page at a time.
type chunk struct {
	decoder
	codec format.CompressionCodec
	// rest is the chunk's bytes that have not been read.
	rest       []byte
	dictionary *column.Vector
	// defs and reps are the levels of the last page.
	defs, reps []byte
	buffer     []byte
	// page has the rows that were decoded last, of which so many are used.
	page, lists, window column.Vector
	rows                *column.Vector
	used                int
	// pending is what has not been decoded of the last page.
	pending pending
}

// pending is rows of a page. Their values are codes if coded is set, and else data in the encoding.
type pending struct {
	rows     int
	defs     []byte
	coded    bool
	codes    []int32
	encoding format.Encoding
	data     []byte
}

// chunkStart returns where a chunk's first page is. Writers differ in which offsets they leave 0.
func chunkStart(meta *format.ColumnMetaData) int64 {
	if meta.DictionaryPageOffset > 0 && (meta.DataPageOffset == 0 || meta.DictionaryPageOffset < meta.DataPageOffset) {
		return meta.DictionaryPageOffset
	}
	return meta.DataPageOffset
}

func (c *chunk) start(s storedChunk) {
	c.field, c.codec, c.rest, c.dictionary, c.rows, c.used = s.field, s.codec, s.data, nil, &c.page, 0
	c.page.Reset(c.values.Type, 0)
	c.pending = pending{}
}

// ready returns how many rows can be taken, which is at least one.
func (c *chunk) ready() (rows int, err error) {
	for c.used == c.rows.Len() && err == nil {
		c.used = 0
		switch {
		case c.pending.rows > 0:
			err = c.decodePending()
		case len(c.rest) == 0:
			return 0, errShortChunk
		case c.list:
			err = c.readLists()
		default:
			err = c.readPage()
		}
	}
	return c.rows.Len() - c.used, err
}

func (c *chunk) take(rows int) *column.Vector {
	c.window.View(c.rows, c.used, c.used+rows)
	c.used += rows
	return &c.window
}

// readPage empties page, and makes the next page's rows the pending ones, one for each level. That may be none.
func (c *chunk) readPage() error {
	var header format.PageHeader
	in := new(thrift.CompactProtocol).NewReaderFromBytes(c.rest)
	if err := thrift.NewDecoder(in).Decode(&header); err != nil {
		return err
	}
	data, size := c.rest[in.BytesRead():], int(header.CompressedPageSize)
	if size < 0 || size > len(data) {
		return errPageSize
	}
	data, c.rest = data[:size], data[size:]
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(data) {
		return errChecksum
	}
	c.page.Reset(c.values.Type, 0)
	if header.Type == format.DataPageV2 {
		return c.readSecondVersion(&header, data)
	}
	data, err := decompress(c.codec, &c.buffer, data, int(header.UncompressedPageSize))
	switch {
	case err != nil:
		return err
	case header.Type == format.DataPage:
		return c.readFirstVersion(&header.DataPageHeader.V, data)
	case header.Type != format.DictionaryPage:
		return nil
	}
	n := int(header.DictionaryPageHeader.V.NumValues)
	if n < 0 || n > 8*len(data) {
		return errShortPage
	}
	// A dictionary may be kept by those who are lent it, so it shares no buffer.
	c.dictionary = new(column.Vector)
	return (&decoder{field: c.field}).decode(c.dictionary, plainEncoding, data, n)
}

func (c *chunk) readFirstVersion(h *format.DataPageHeader, data []byte) error {
	var levels [2][]byte
	for i, stored := range [2]bool{c.list, c.defined > 0} {
		if !stored {
			continue
		}
		if e := [2]format.Encoding{h.RepetitionLevelEncoding, h.DefinitionLevelEncoding}[i]; e != format.RLE {
			return sqlerr.Unsupported("Parquet encoding %v for levels", e)
		}
		if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
			return errLevels
		}
		end := 4 + int(binary.LittleEndian.Uint32(data))
		levels[i], data = data[4:end], data[end:]
	}
	return c.readValues(int(h.NumValues), levels[0], levels[1], h.Encoding, data)
}

func (c *chunk) readSecondVersion(header *format.PageHeader, data []byte) (err error) {
	h := &header.DataPageHeaderV2.V
	reps, defs := int(h.RepetitionLevelsByteLength), int(h.DefinitionLevelsByteLength)
	if reps < 0 || defs < 0 || reps+defs > len(data) {
		return errLevels
	}
	values := data[reps+defs:]
	if h.IsCompressed.V || !h.IsCompressed.Valid {
		values, err = decompress(c.codec, &c.buffer, values, int(header.UncompressedPageSize)-reps-defs)
		if err != nil {
			return err
		}
	}
	return c.readValues(int(h.NumValues), data[:reps], data[reps:reps+defs], h.Encoding, values)
}

func readLevels(dst, data []byte, highest uint8, n int) ([]byte, error) {
	dst, err := (&rle.Encoding{BitWidth: bits.Len8(highest)}).DecodeLevels(dst, data)
	if err != nil || len(dst) < n {
		return nil, errLevels
	}
	return dst[:n], nil
}

func (c *chunk) readValues(n int, reps, defs []byte, e format.Encoding, data []byte) (err error) {
	if n < 0 || n > maxPageValues {
		return errPageSize
	}
	values := n
	if c.defined > 0 {
		if c.defs, err = readLevels(c.defs, defs, c.defined, n); err != nil {
			return err
		}
		values = bytes.Count(c.defs, []byte{c.defined})
	}
	if c.list {
		if c.reps, err = readLevels(c.reps, reps, 1, n); err != nil {
			return err
		}
	}
	//nolint:staticcheck // older files use it
	c.pending = pending{
		rows: n, encoding: e, data: data, coded: e == format.RLEDictionary || e == format.PlainDictionary,
	}
	if c.defined > 0 && values < n {
		c.pending.defs = c.defs
	}
	switch {
	case values == 0:
	case c.pending.coded:
		c.int32s, err = indexEncoding.DecodeInt32(c.int32s[:0], data)
		if err != nil || len(c.int32s) < values || c.dictionary == nil {
			return orShort(err)
		}
		c.pending.codes = c.int32s
	case encodings[e] == nil:
		return sqlerr.Unsupported("Parquet encoding %v", e)
	}
	return nil
}

// decodePending makes page the next pending rows: a batch of them, which stays in the cache,
// if their encoding can be cut.
func (c *chunk) decodePending() (err error) {
	p, size := &c.pending, c.plainSize()
	isPlain := p.encoding == format.Plain && (size > 0 || c.element.Type.V == format.ByteArray)
	rows := p.rows
	if !c.list && (p.coded || isPlain) {
		rows = min(rows, column.BatchRows)
	}
	values := rows
	if p.defs != nil {
		values = bytes.Count(p.defs[:rows], []byte{c.defined})
	}
	switch {
	case values == 0:
		c.page.Reset(c.values.Type, 0)
	case p.coded:
		err, p.codes = c.lookUp(p.codes[:values]), p.codes[values:]
	case !isPlain:
		err = c.decode(&c.page, encodings[p.encoding], p.data, values)
	case size == 0:
		p.data, err = c.decodeInPlace(&c.page, p.data, values)
	case values*size > len(p.data):
		err = errShortPage
	default:
		err, p.data = c.decode(&c.page, plainEncoding, p.data[:values*size], values), p.data[values*size:]
	}
	if err != nil {
		return err
	}
	p.rows -= rows
	if p.defs != nil {
		if values < rows {
			c.spread(p.defs[:rows])
		}
		p.defs = p.defs[rows:]
	}
	return nil
}

// lookUp makes page the values that have the codes. Strings stay coded.
func (c *chunk) lookUp(codes []int32) error {
	n := len(codes)
	c.page.Reset(c.values.Type, n)
	c.page.Spans, c.page.Scale = c.dictionary.Spans, c.dictionary.Scale
	words, known := c.page.Words[:n], c.dictionary.Words
	if c.dictionary.Spans {
		c.page.Dict = c.dictionary
		for i, index := range codes {
			words[i] = int64(index)
			if uint(index) >= uint(len(known)) {
				return errIndex
			}
		}
		return nil
	}
	for i, index := range codes {
		if uint(index) >= uint(len(known)) {
			return errIndex
		}
		words[i] = known[index]
	}
	return nil
}

// spread moves the page's values apart, to make room for its nulls.
func (c *chunk) spread(defs []byte) {
	n, values := len(defs), c.page.Len()
	words := slices.Grow(c.page.Words, n-values)[:n]
	c.page.Words = words
	nulls := c.page.EnsureNulls()
	for i, defined := n-1, c.defined; i >= values; i-- {
		present := simd.Bit(defs[i] == defined)
		values -= int(present)
		words[i], nulls[i] = words[values]&-present, present == 0
	}
}

// readLists reads all the pages, because a list may go on from one to the next.
func (c *chunk) readLists() error {
	lists := &c.lists
	lists.Reset(c.sqlType(), 0)
	c.rows = lists
	for start := 0; len(c.rest) > 0; {
		err := c.readPage()
		if err == nil && c.pending.rows > 0 {
			err = c.decodePending()
		}
		if err != nil {
			return err
		}
		for i := range c.page.Words {
			switch {
			case c.reps[i] != 0 && lists.Len() == 0:
				return errLevels
			case c.reps[i] != 0:
			case c.defs[i]+1 < c.present:
				lists.PushNull()
			default:
				start = len(lists.Data)
				lists.Push(0)
			}
			if c.defs[i] >= c.present {
				lists.Data = column.AppendElement(lists.Data, &c.page, i)
				if len(lists.Data)-start > column.MaxValueBytes {
					return errPageSize
				}
				lists.SetTail(lists.Len()-1, start)
			}
		}
	}
	return nil
}
