package parquet

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// damaged names the file in an error. One without a SQLSTATE says that the file is not valid.
func damaged(path string, err error) *sqlerr.Error {
	if known := sqlerr.From(err); known.Code != sqlerr.InternalError {
		return known.Within(`file "%s"`, path)
	}
	return connector.BadFormat(`file "%s" is not valid Parquet: %v`, path, err)
}

// Describe returns the file set that the paths make. Their columns are matched by name.
func Describe(
	ctx context.Context, folder connector.Folder, paths []string, r *connector.Request,
) (*connector.FileSet, error) {
	const usualFooterBytes = 1 << 20
	described := connector.NewPrefetcher(ctx, len(paths), connector.PrefetchDepth(r.Pattern, r.PrefetchBytes,
		usualFooterBytes), func(ctx context.Context, i int, d *description) error {
		return d.read(ctx, folder, paths[i], i == 0)
	})
	defer func() { _ = described.Close() }() // it cannot fail
	set := &connector.FileSet{Request: *r}
	for i := range paths {
		d, err := described.Take(i, nil)
		if err == nil {
			err = cmp.Or(d.addTo(set), ctx.Err())
		}
		if err != nil {
			return nil, err
		}
	}
	return set, nil
}

// description is what can be told of a file without reading its rows.
type description struct {
	connector.Version
	*footer
	distinct []int64
	nulls    nullCounts
}

func (d *description) read(ctx context.Context, folder connector.Folder, path string, first bool) (err error) {
	if d.Version, err = folder.Stat(ctx, path); err != nil {
		return err
	}
	file, err := folder.Open(ctx, d.Version)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	if d.footer, err = readFooter(file, d.Size); err != nil {
		return damaged(path, err)
	}
	if err := decode(d.encoded, &d.nulls); err != nil {
		return damaged(path, err)
	}
	d.distinct = make([]int64, len(d.fields))
	if first && !connector.IsRemote(path) { // an estimate is not worth a request for each column
		for i := range d.fields {
			d.distinct[i] = d.fields[i].distinct(file, d.groups)
		}
	}
	return nil
}

func (d *description) addTo(set *connector.FileSet) error {
	own := make([]connector.Field, len(d.fields))
	for i, f := range d.fields {
		own[i] = connector.Field{Name: f.name, Type: f.sqlType(), UnsupportedType: f.unsupportedType}
	}
	if len(set.Files) == 0 {
		set.Fields = slices.Clone(own)
		for i := range own {
			set.Fields[i].Distinct = d.distinct[i]
		}
	}
	places := make([]int, len(set.Fields))
	for i, f := range set.Fields {
		f.Distinct, f.Bytes = 0, 0
		places[i] = i
		if i >= len(own) || own[i] != f {
			places[i] = slices.Index(own, f)
		}
	}
	if len(own) != len(places) || slices.Contains(places, -1) {
		return connector.BadFormat(`the columns of file "%s" differ in name or type from those of "%s"`,
			d.Path, set.Files[0].Path)
	}
	for number, group := range d.groups {
		piece := connector.Piece{File: len(set.Files), Group: number, Rows: group.NumRows}
		for i, place := range places {
			set.Fields[i].Bytes = max(set.Fields[i].Bytes, d.fields[place].memory(&group))
			bounds := d.fields[place].bounds(&group)
			bounds.NoNulls = bounds.Known && d.nulls.noNulls(&d.fields[place], number)
			piece.Bounds = append(piece.Bounds, bounds)
		}
		set.Pieces = append(set.Pieces, piece)
	}
	set.Files = append(set.Files, connector.File{Version: d.Version, FieldPositions: places})
	return nil
}

// memory estimates what reading a field's chunk takes: itself as it is stored, and at most
// all of it decompressed and decoded.
func (f *field) memory(group *format.RowGroup) int64 {
	if f.unsupportedType != "" {
		return 0
	}
	meta, bounded := &group.Columns[f.leaf].MetaData, func(n int64) int64 { return min(max(n, 0), maxPageBytes) }
	return bounded(meta.TotalCompressedSize) + bounded(meta.TotalUncompressedSize) + 8*bounded(meta.NumValues)
}

// bounds reads a chunk's statistics, if the field is of a type whose order is sure.
func (f *field) bounds(group *format.RowGroup) connector.Bounds {
	if f.unsupportedType != "" || f.list || f.misordered || f.element.Type.V == format.Int96 ||
		!f.values.IsOrdinal() && f.values.Kind != column.Text {
		return connector.Bounds{}
	}
	stats := &group.Columns[f.leaf].MetaData.Statistics
	var ends [2]column.Value
	for i, stored := range [2][]byte{stats.MinValue, stats.MaxValue} {
		if stored == nil {
			return connector.Bounds{}
		}
		if f.element.Type.V == format.ByteArray {
			stored = append(binary.LittleEndian.AppendUint32(nil, uint32(len(stored))), stored...)
		}
		var one column.Vector
		if (&decoder{field: f}).decode(&one, plainEncoding, stored, 1) != nil {
			return connector.Bounds{}
		}
		ends[i] = one.Value(0)
	}
	ordered := ends[0].Word <= ends[1].Word && ends[0].Bytes <= ends[1].Bytes
	return connector.Bounds{Known: ordered, Low: ends[0], High: ends[1]}
}
