package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tutti-sql/tutti/column"
	text "github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

const magic = "PAR1"

// footer is what a file says of itself.
type footer struct {
	fields []field
	groups []format.RowGroup
}

func readFooter(file io.ReaderAt, size int64) (_ *footer, err error) {
	defer sqlerr.Recover(&err)
	var tail [8]byte
	if _, err := file.ReadAt(tail[:], size-8); err != nil || string(tail[4:]) != magic {
		if string(tail[4:]) == "PARE" {
			return nil, sqlerr.Unsupported("an encrypted Parquet file")
		}
		return nil, errors.New("it does not end as a Parquet file does")
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > min(size-8, maxPageBytes) {
		return nil, errors.New("its footer is longer than itself")
	}
	data := make([]byte, length)
	if _, err := file.ReadAt(data, size-8-length); err != nil {
		return nil, err
	}
	var meta format.FileMetaData
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(data)).Decode(&meta); err != nil {
		return nil, err
	}
	fields, leaves, err := fieldsOf(meta.Schema)
	for _, group := range meta.RowGroups {
		if len(group.Columns) != leaves || group.NumRows < 0 {
			return nil, errors.New("a row group does not fit the schema")
		}
	}
	for _, f := range fields {
		if invalid := text.CheckUTF8(f.name); invalid != nil {
			return nil, invalid
		}
	}
	return &footer{fields, meta.RowGroups}, err
}

// damaged names the file in an error. One without a SQLSTATE says that the file is not valid.
func damaged(path string, err error) *sqlerr.Error {
	if known := sqlerr.From(err); known.Code != sqlerr.InternalError {
		return known.Within(`file "%s"`, path)
	}
	return sqlerr.New(sqlerr.BadCopyFileFormat, `file "%s" is not valid Parquet: %v`, path, err)
}

// Describe returns the file set that the paths make. Their columns are matched by name.
func Describe(ctx context.Context, folder connector.Folder, paths []string, r *connector.Request) (*connector.FileSet, error) {
	set := &connector.FileSet{Request: *r}
	for _, path := range paths {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := addFile(set, folder, path); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func addFile(set *connector.FileSet, folder connector.Folder, path string) error {
	file, err := folder.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	version, err := connector.VersionOf(path, file)
	if err != nil {
		return err
	}
	foot, err := readFooter(file, version.Size)
	if err != nil {
		return damaged(path, err)
	}
	own := make([]connector.Field, len(foot.fields))
	for i, f := range foot.fields {
		own[i] = connector.Field{Name: f.name, Type: f.sqlType(), Lacks: f.lacks}
	}
	if len(set.Files) == 0 {
		set.Fields = slices.Clone(own)
		for i := range own {
			set.Fields[i].Distinct = foot.fields[i].distinct(file, foot.groups)
		}
	}
	places := make([]int, len(set.Fields))
	for i, f := range set.Fields {
		f.Distinct = 0
		if places[i] = i; i >= len(own) || own[i] != f {
			places[i] = slices.Index(own, f)
		}
	}
	if len(own) != len(places) || slices.Contains(places, -1) {
		return sqlerr.New(sqlerr.BadCopyFileFormat, `the columns of file "%s" differ in name or type from those of "%s"`, path, set.Files[0].Path)
	}
	for number, group := range foot.groups {
		piece := connector.Piece{File: len(set.Files), Group: number, Rows: group.NumRows}
		for _, place := range places {
			piece.Bounds = append(piece.Bounds, foot.fields[place].bounds(&group))
		}
		set.Pieces = append(set.Pieces, piece)
	}
	set.Files = append(set.Files, connector.File{Version: version, Places: places})
	return nil
}

// bounds reads a chunk's statistics, if the field is of a type whose order is sure.
func (f *field) bounds(group *format.RowGroup) connector.Bounds {
	if f.lacks != "" || f.list || f.element.Type.V == format.Int96 || !f.values.IsOrdinal() && f.values.Kind != column.Text {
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
	return connector.Bounds{Known: true, Low: ends[0], High: ends[1]}
}
