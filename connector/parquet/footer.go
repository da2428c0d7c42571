package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

const magic = "PAR1"

// footer is what a file says of itself.
type footer struct {
	fields []field
	groups []format.RowGroup
	// encoded is the footer as it is stored.
	encoded []byte
}

// nullCounts is the part of a footer that counts each chunk's nulls. A writer may leave a count out,
// which format.Statistics would show as 0.
type nullCounts struct {
	Groups []struct {
		Chunks []struct {
			Meta struct {
				Statistics struct {
					Nulls thrift.Null[int64] `thrift:"3,optional"`
				} `thrift:"12,optional"`
			} `thrift:"3,optional"`
		} `thrift:"1"`
	} `thrift:"4"`
}

func decode(data []byte, into any) error {
	return thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(data)).Decode(into)
}

// noNulls reports whether a field is known to have no null in a row group.
func (c *nullCounts) noNulls(f *field, group int) bool {
	count := c.Groups[group].Chunks[f.leaf].Meta.Statistics.Nulls
	return f.defined == 0 || count.Valid && count.V == 0
}

func readFooter(file io.ReaderAt, size int64) (_ *footer, err error) {
	defer sqlerr.Recover(&err)
	data, err := footerBytes(file, size)
	if err != nil {
		return nil, err
	}
	var meta format.FileMetaData
	if err := decode(data, &meta); err != nil {
		return nil, err
	}
	fields, leaves, err := fieldsOf(meta.Schema)
	for _, group := range meta.RowGroups {
		if len(group.Columns) != leaves || group.NumRows < 0 {
			return nil, errors.New("a row group does not fit the schema")
		}
		if slices.ContainsFunc(group.Columns, func(c format.ColumnChunk) bool { return c.FilePath != "" }) {
			return nil, sqlerr.Unsupported("a Parquet file whose columns lie in other files").
				WithHint("Read those files.")
		}
	}
	for i, f := range fields {
		fields[i].misordered = f.unsupportedType == "" && isMisordered(&f, &meta)
		if invalid := column.CheckUTF8(f.name); invalid != nil {
			return nil, invalid
		}
	}
	return &footer{fields, meta.RowGroups, data}, err
}

// oldArrow names the writers that compared the bytes of a decimal wrongly.
var oldArrow = regexp.MustCompile(`^parquet-cpp( |-arrow version [0-3]\.)`)

func isMisordered(f *field, meta *format.FileMetaData) bool {
	if f.leaf < len(meta.ColumnOrders) {
		if _, byType := meta.ColumnOrders[f.leaf].Value.(*format.TypeDefinedOrder); !byType {
			return true
		}
	}
	inBytes := f.element.Type.V == format.ByteArray || f.element.Type.V == format.FixedLenByteArray
	return f.values.Kind == column.Numeric && inBytes && oldArrow.MatchString(meta.CreatedBy)
}

// footerBytes reads the end of a file, and reads again only if the footer is longer than most.
func footerBytes(file io.ReaderAt, size int64) ([]byte, error) {
	const usualBytes, tailBytes = 64 << 10, 8
	data := make([]byte, min(size, usualBytes))
	if _, err := file.ReadAt(data, size-int64(len(data))); err != nil {
		return nil, err
	}
	switch {
	case bytes.HasSuffix(data, []byte("PARE")):
		return nil, sqlerr.Unsupported("an encrypted Parquet file")
	case size < tailBytes || !bytes.HasSuffix(data, []byte(magic)):
		return nil, errors.New("it does not end as a Parquet file does")
	}
	end := int64(len(data)) - tailBytes
	switch length := int64(binary.LittleEndian.Uint32(data[end:])); {
	case length > min(size-tailBytes, maxPageBytes):
		return nil, errors.New("its footer is longer than itself")
	case length <= end:
		return data[end-length : end], nil
	default:
		data = make([]byte, length)
		_, err := file.ReadAt(data, size-tailBytes-length)
		return data, err
	}
}
