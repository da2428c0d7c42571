package connector

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// A path column has a value that a file's path gives to all its rows: the path itself, or what a folder
// named key=value says, as Hive and Spark name partitions.

// partitionsOf returns the keys of the folders in a path, and the values that are not null.
func partitionsOf(file string) (keys []string, values map[string]string) {
	values = map[string]string{}
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		key, value, found := strings.Cut(folder, "=")
		if !found || key == "" || column.CheckUTF8(folder) != nil {
			continue
		}
		key = unescape(key)
		keys = append(keys, key)
		if value == "__HIVE_DEFAULT_PARTITION__" || value == "NULL" || value == "" {
			delete(values, key)
		} else {
			values[key] = unescape(value)
		}
	}
	return keys, values
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil && column.CheckUTF8(plain) == nil {
		return plain
	}
	return s
}

// HasPartition reports whether any of the files lies in a folder with this key.
func (s *FileSet) HasPartition(key string) bool {
	return slices.ContainsFunc(s.Files, func(f File) bool {
		keys, _ := partitionsOf(f.Path)
		return slices.Contains(keys, key)
	})
}

// AddPathColumns adds a field for each key of the folders that the files do not have as a column,
// and then the request's FileColumn.
func (s *FileSet) AddPathColumns() error {
	own := len(s.Fields)
	taken := func(name string) bool {
		return slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Name == name })
	}
	for i := range s.Files {
		keys, values := partitionsOf(s.Files[i].Path)
		s.Files[i].PathValues = values
		for _, key := range keys {
			if !taken(key) {
				s.Fields = append(s.Fields, Field{Name: key, FromPath: true})
			}
		}
	}
	for i := own; i < len(s.Fields); i++ {
		s.Fields[i].Type = s.partitionType(s.Fields[i].Name)
	}
	if name := s.FileColumn; name != "" {
		if taken(name) {
			return sqlerr.New(sqlerr.DuplicateColumn, `"%s" already has a column "%s"`, s.Pattern, name)
		}
		s.Fields = append(s.Fields, Field{Name: name, Type: column.Text.Type(), FromPath: true})
		for _, f := range s.Files {
			f.PathValues[name] = f.Path
		}
	}
	for i := own; i < len(s.Fields); i++ {
		if err := s.boundPathColumn(i); err != nil {
			return err
		}
	}
	return nil
}

// partitionType returns the declared type of a key, or else the first that keeps its values as they are written.
func (s *FileSet) partitionType(key string) column.Type {
	if i := slices.IndexFunc(s.Types, func(c catalog.Column) bool { return c.Name == key }); i >= 0 {
		return s.Types[i].Type
	}
	var texts []string
	for _, f := range s.Files {
		if text, ok := f.PathValues[key]; ok {
			texts = append(texts, text)
		}
	}
	for _, kind := range []column.Kind{column.Int8, column.Numeric, column.Date, column.Timestamp, column.Bool} {
		changes := func(text string) bool {
			value, err := format.ParseValue(kind.Type(), text)
			if kind == column.Bool {
				return text != "true" && text != "false"
			}
			return err != nil || format.ValueText(kind.Type(), value) != text
		}
		if !s.AllText && texts != nil && !slices.ContainsFunc(texts, changes) {
			return kind.Type()
		}
	}
	return column.Text.Type()
}

// boundPathColumn gives the pieces bounds for a path column, so that a condition on it passes over whole files.
func (s *FileSet) boundPathColumn(position int) error {
	field := &s.Fields[position]
	bounds, distinct := make([]Bounds, len(s.Files)), map[column.Value]bool{}
	for i := range s.Files {
		value, err := s.Files[i].pathValue(field)
		if err != nil {
			return err
		}
		bounds[i], distinct[value] = Bounds{Known: !value.Null, Low: value, High: value, NoNulls: !value.Null}, true
	}
	field.Distinct = int64(len(distinct))
	for i := range s.Pieces {
		p := &s.Pieces[i]
		p.Bounds = append(p.Bounds, make([]Bounds, len(s.Fields)-len(p.Bounds))...)
		p.Bounds[position] = bounds[p.File]
	}
	return nil
}

// FillPathColumn makes out so many rows of a path column.
func (f *File) FillPathColumn(out *column.Vector, field *Field, rows int) {
	value, _ := f.pathValue(field) // AddPathColumns has read it
	out.Fill(field.Type, value, rows)
}

func (f *File) pathValue(field *Field) (column.Value, error) {
	text, ok := f.PathValues[field.Name]
	if !ok {
		return column.Null, nil
	}
	value, err := format.ParseValue(field.Type, text)
	if err != nil {
		return value, sqlerr.From(err).Within(`path "%s", column %s`, f.Path, field.Name)
	}
	return value, nil
}
