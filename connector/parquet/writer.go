package parquet

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// widePrecision is that of a numeric without one. It is the most that other engines read.
const widePrecision = 38

// Codecs has the compressions that can be written, by name.
var Codecs = map[string]format.CompressionCodec{
	"none": format.Uncompressed, "snappy": format.Snappy, "gzip": format.Gzip, "zstd": format.Zstd,
}

// Writer writes a file. Each part of the rows becomes a row group.
type Writer struct {
	// GroupBytes ends a row group whose rows take that much memory. It may be lowered before the first.
	GroupBytes int

	out     io.Writer
	codec   format.CompressionCodec
	names   []string
	types   []column.Type
	fields  []field
	footer  format.FileMetaData
	written int64
}

// NewWriter returns a writer of columns that have the names and types.
func NewWriter(out io.Writer, names []string, types []column.Type, codec format.CompressionCodec) (*Writer, error) {
	for i, t := range types {
		if slices.Contains(names[:i], names[i]) {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, names[i])
		}
		kind := t.Element().Kind
		if kind == column.Record || kind == column.TimeTZ ||
			kind == column.Numeric && (t.Length > widePrecision || t.Scale < 0 || int32(t.Scale) > t.Length) {
			return nil, sqlerr.Unsupported(`writing type %s of column "%s" to Parquet`, t, names[i]).
				WithHint("Cast it to text.")
		}
	}
	if len(types) == 0 {
		return nil, sqlerr.Unsupported("a Parquet file without columns")
	}
	return &Writer{GroupBytes: 32 << 20, out: out, codec: codec, names: names, types: types}, nil
}

// PartSize implements connector.Target.
func (w *Writer) PartSize() (rows, bytes int) { return 120 << 10, w.GroupBytes }

// Begin implements connector.Target. The first rows give a numeric without a scale its scale.
func (w *Writer) Begin(first *column.Batch) (err error) {
	w.footer = format.FileMetaData{Version: 2, CreatedBy: "Tutti"}
	w.footer.Schema = append(w.footer.Schema,
		format.SchemaElement{Name: "schema", NumChildren: thrift.New(int32(len(w.types)))})
	optional, one := thrift.New(format.Optional), thrift.New[int32](1)
	for i, t := range w.types {
		if t.Element().Kind == column.Numeric && t.Length == 0 {
			t.Length, t.Scale = widePrecision, greatestScale(first.Columns[i])
		}
		leaf := elementOf(t.Element())
		leaf.Name, leaf.RepetitionType = w.names[i], optional
		if t.IsArray() {
			list := format.SchemaElement{Name: leaf.Name, RepetitionType: optional, NumChildren: one}
			annotate(&list, &format.ListType{}, deprecated.List)
			w.footer.Schema = append(w.footer.Schema, list,
				format.SchemaElement{Name: "list", RepetitionType: thrift.New(format.Repeated), NumChildren: one})
			leaf.Name = "element"
		}
		w.footer.Schema = append(w.footer.Schema, leaf)
		w.footer.ColumnOrders = append(w.footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	if w.fields, _, err = fieldsOf(w.footer.Schema); err != nil {
		return err
	}
	return w.write([]byte(magic))
}

func greatestScale(v *column.Vector) (scale int16) {
	if v = v.Flat(new(column.Vector)); v.Type.IsArray() {
		v = elementsOf(v, new(column.Vector), func(int, int) {})
	}
	for i := range v.Words {
		if !v.IsNull(i) {
			scale = max(scale, int16(min(v.Numeric(i).Scale(), widePrecision)))
		}
	}
	return scale
}

// elementsOf makes out the elements of all the arrays. It tells each where each array's elements start.
func elementsOf(arrays, out *column.Vector, each func(row, start int)) *column.Vector {
	out.ResetElements(arrays)
	for row := range arrays.Words {
		start := out.Len()
		if !arrays.IsNull(row) {
			out.PushElements(arrays, row)
		}
		each(row, start)
	}
	return out
}

func annotate(e *format.SchemaElement, logical format.LogicalTypeValue, old deprecated.ConvertedType) {
	e.LogicalType.Value, e.ConvertedType = logical, thrift.New(old)
}

// elementOf returns the leaf that stores the values of a type that is not an array.
func elementOf(t column.Type) (e format.SchemaElement) {
	stored := format.ByteArray
	switch t.Kind {
	case column.Bool:
		stored = format.Boolean
	case column.Int2:
		stored = format.Int32
		annotate(&e, &format.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)
	case column.Int4:
		stored = format.Int32
	case column.Int8, column.OID:
		stored = format.Int64
	case column.Float4:
		stored = format.Float
	case column.Float8:
		stored = format.Double
	case column.Numeric:
		stored = format.Int64
		if t.Length > column.MaxWordDigits {
			stored, e.TypeLength = format.FixedLenByteArray, thrift.New[int32](16)
		}
		annotate(&e, &format.DecimalType{Scale: int32(t.Scale), Precision: t.Length}, deprecated.Decimal)
		e.Scale, e.Precision = thrift.New(int32(t.Scale)), thrift.New(t.Length)
	case column.Date:
		stored = format.Int32
		annotate(&e, &format.DateType{}, deprecated.Date)
	case column.Time:
		stored = format.Int64
		annotate(&e, &format.TimeType{Unit: micros}, deprecated.TimeMicros)
	case column.Timestamp, column.TimestampTZ:
		stored = format.Int64
		annotate(&e, &format.TimestampType{Unit: micros, IsAdjustedToUTC: t.Kind == column.TimestampTZ},
			deprecated.TimestampMicros)
	case column.Interval:
		stored, e.TypeLength, e.ConvertedType = format.FixedLenByteArray, thrift.New[int32](12),
			thrift.New(deprecated.Interval)
	case column.UUID:
		stored, e.TypeLength, e.LogicalType.Value = format.FixedLenByteArray, thrift.New[int32](16), &format.UUIDType{}
	case column.JSON, column.JSONB:
		annotate(&e, &format.JsonType{}, deprecated.Json)
	case column.Bytea:
	default:
		annotate(&e, &format.StringType{}, deprecated.UTF8)
	}
	e.Type = thrift.New(stored)
	return e
}

func (w *Writer) write(data []byte) error {
	w.written += int64(len(data))
	_, err := w.out.Write(data)
	return err
}

// End implements connector.Target.
func (w *Writer) End() error {
	data, err := thrift.Marshal(new(thrift.CompactProtocol), &w.footer)
	if err != nil {
		return err
	}
	return w.write(append(binary.LittleEndian.AppendUint32(data, uint32(len(data))), magic...))
}

// NewEncoder implements connector.Target.
func (w *Writer) NewEncoder() (connector.Encoder, error) {
	compress, err := newCompressor(w.codec)
	return &groupEncoder{Writer: w, chunkEncoder: chunkEncoder{compress: compress}}, err
}

// groupEncoder makes row groups, whose offsets count from their own start until they are written.
type groupEncoder struct {
	*Writer
	chunkEncoder
	group format.RowGroup
}

func (g *groupEncoder) Encode(rows *column.Batch) error {
	g.data, g.group = g.data[:0], format.RowGroup{NumRows: int64(rows.Rows)}
	for i, v := range rows.Columns {
		meta, err := g.encode(&g.fields[i], v)
		if err != nil {
			return sqlerr.From(err).Within("column %s", g.names[i])
		}
		meta.Codec = g.codec
		g.group.Columns = append(g.group.Columns, format.ColumnChunk{MetaData: meta})
		g.group.TotalByteSize += meta.TotalUncompressedSize
	}
	return nil
}

func (g *groupEncoder) Write() error {
	for i := range g.group.Columns {
		meta := &g.group.Columns[i].MetaData
		meta.DataPageOffset += g.written
		if slices.Contains(meta.Encoding, format.RLEDictionary) {
			meta.DictionaryPageOffset += g.written
		}
	}
	g.group.FileOffset, g.group.TotalCompressedSize, g.group.Ordinal = g.written, int64(len(g.data)),
		int16(len(g.footer.RowGroups))
	g.footer.RowGroups, g.footer.NumRows = append(g.footer.RowGroups, g.group), g.footer.NumRows+g.group.NumRows
	return g.write(g.data)
}
