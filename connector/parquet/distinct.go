package parquet

import (
	"bufio"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// distinct estimates how many different values a field has, from the dictionary of its
// first row group. It returns 0 unless that is small.
func (f *field) distinct(file io.ReaderAt, groups []format.RowGroup) int64 {
	const repeats, headerBytes = 20, 64
	if f.unsupportedType != "" || f.list || len(groups) == 0 {
		return 0
	}
	var header format.PageHeader
	page := io.NewSectionReader(file, chunkStart(&groups[0].Columns[f.leaf].MetaData), headerBytes)
	if thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(bufio.NewReaderSize(page, headerBytes))).
		Decode(&header) != nil {
		return 0
	}
	values := int64(header.DictionaryPageHeader.V.NumValues)
	if values <= 0 || repeats*values > groups[0].NumRows {
		return 0
	}
	// If the file is in the field's order, each row group has values of its own.
	first, last := f.bounds(&groups[0]), f.bounds(&groups[len(groups)-1])
	if first.Known && last.Known && first.High != last.High && first.Low != last.Low {
		return values * int64(len(groups))
	}
	return values
}
