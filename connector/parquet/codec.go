package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/stream"
)

// Limits on one page, which keep a damaged header from taking all memory.
const maxPageBytes, maxPageValues = 1 << 30, 1 << 26

var (
	plainEncoding = &plain.Encoding{}
	indexEncoding = &rle.DictionaryEncoding{}

	encodings = map[format.Encoding]encoding.Encoding{
		format.Plain:                plainEncoding,
		format.RLE:                  &rle.Encoding{BitWidth: 1},
		format.DeltaBinaryPacked:    &delta.BinaryPackedEncoding{},
		format.DeltaLengthByteArray: &delta.LengthByteArrayEncoding{},
		format.DeltaByteArray:       &delta.ByteArrayEncoding{},
		format.ByteStreamSplit:      &bytestreamsplit.Encoding{},
	}

	zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
	})

	errPageSize = errors.New("a page does not have the size that it claims")
)

// decompress returns the size bytes that data stands for. It may use and replace buffer.
func decompress(codec format.CompressionCodec, buffer *[]byte, data []byte, size int) (out []byte, err error) {
	switch {
	case codec == format.Uncompressed:
		return data, nil
	case size < 0 || size > maxPageBytes:
		return nil, errPageSize
	case size == 0:
		return nil, nil
	}
	out, n := connector.Resize(buffer, int64(size)), size
	switch codec {
	case format.Snappy:
		n, err = s2.DecodedLen(data)
		if n == size {
			_, err = s2.Decode(out, data)
		}
	case format.Zstd:
		var d *zstd.Decoder
		if d, err = zstdDecoder(); err == nil {
			out, err = d.DecodeAll(data, out[:0])
			n = len(out)
		}
	case format.Gzip:
		var r *gzip.Reader
		if r, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			_, err = io.ReadFull(r, out)
		}
	case format.Brotli:
		_, err = io.ReadFull(brotli.NewReader(bytes.NewReader(data)), out)
	case format.Lz4, format.Lz4Raw:
		if codec == format.Lz4Raw || !fromHadoopFrames(out, data) {
			n, err = lz4.UncompressBlock(data, out)
		}
	default:
		return nil, sqlerr.Unsupported("Parquet compression %v", codec)
	}
	if err == nil && n != size {
		err = errPageSize
	}
	return out, err
}

// fromHadoopFrames fills out from LZ4 blocks that each follow their two sizes, if data is that.
func fromHadoopFrames(out, data []byte) bool {
	for len(data) >= 8 {
		size, stored := int(binary.BigEndian.Uint32(data)), int(binary.BigEndian.Uint32(data[4:]))
		if size > len(out) || stored > len(data)-8 {
			return false
		}
		if n, err := lz4.UncompressBlock(data[8:8+stored], out[:size]); err != nil || n != size {
			return false
		}
		out, data = out[size:], data[8+stored:]
	}
	return len(data) == 0 && len(out) == 0
}

func newCompressor(codec format.CompressionCodec) (func(dst, page []byte) ([]byte, error), error) {
	switch codec {
	case format.Snappy:
		return func(dst, page []byte) ([]byte, error) { return s2.EncodeSnappy(dst[:cap(dst)], page), nil }, nil
	case format.Gzip:
		return stream.Gzip.NewCompressor()
	case format.Zstd:
		return stream.Zstd.NewCompressor()
	}
	return func(dst, page []byte) ([]byte, error) { return append(dst, page...), nil }, nil
}
