package flat

import (
	"slices"
	"strconv"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// union puts files together. Their columns are matched by name.
type union struct {
	set      *connector.FileSet
	names    keys
	profiles []profile
	// first is the path of the file that gave the columns.
	first string
}

func (u *union) add(s *inference) error {
	if s.empty {
		return nil
	}
	names, places, err := s.fields()
	if err != nil {
		return err
	}
	if u.first == "" {
		u.first = s.Path
	} else if u.set.Format != connector.JSON &&
		!slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(u.names.names))) {
		return connector.BadFormat(`the columns are not those of file "%s"`, u.first).
			WithDetail("They are %q, and there %q.", names, u.names.names)
	}
	file := s.File
	file.FieldPositions = make([]int, len(names))
	for i, name := range names {
		field := u.names.number(name)
		if field == len(u.profiles) {
			u.profiles = append(u.profiles, profile{})
		}
		if places[i] >= 0 {
			u.profiles[field].add(&s.profiles[places[i]])
		}
		if u.set.Format != connector.JSON {
			file.FieldPositions[field] = places[i]
		}
	}
	if u.set.Format == connector.JSON {
		file.FieldPositions = nil
	}
	for _, piece := range s.pieces {
		piece.File = len(u.set.Files)
		u.set.Pieces = append(u.set.Pieces, piece)
	}
	u.set.Files = append(u.set.Files, file)
	return nil
}

// fields returns the names of a file's columns, and the position of each in its records.
func (s *inference) fields() (names []string, places []int, err error) {
	declared := s.request.Columns
	if s.request.Format == connector.JSON {
		names = s.names
		if declared != nil {
			names = catalog.ColumnNames(declared)
		}
		for _, name := range names {
			places = append(places, slices.Index(s.names, name))
		}
		return names, places, nil
	}
	var taken keys
	for i, name := range s.names {
		hollow := name == "" && s.profiles[i].traits&(classes|isMissing) == 0
		if s.trailing && i == s.Width-1 && !hollow {
			return nil, nil, connector.BadFormat("the header has %d fields, and the records have %d", i, s.Width).
				WithHint("Read it with skip => 1 and header => false.")
		}
		if hollow && s.headed && len(declared) != s.Width {
			continue
		}
		if name == "" {
			name = "column" + strconv.Itoa(i+1)
		}
		for n, base := 2, name; taken.number(name) != len(places); n++ {
			name = base + "_" + strconv.Itoa(n)
		}
		places = append(places, i)
	}
	if declared == nil {
		return taken.names, places, nil
	}
	if len(declared) != len(places) {
		return nil, nil, connector.BadFormat("the file has %d columns, and %d are declared", len(places), len(declared))
	}
	return catalog.ColumnNames(declared), places, nil
}

// inferFields gives the set its fields.
func (u *union) inferFields() error {
	set := u.set
	if u.first == "" {
		for _, c := range set.Request.Columns {
			u.names.number(c.Name)
			u.profiles = append(u.profiles, profile{})
		}
	}
	switch n := len(u.profiles); {
	case n > maxFields:
		return sqlerr.New(sqlerr.TooManyColumns, `"%s" has more than %d columns`, set.Pattern, maxFields)
	case n == 0 && set.Rows() == 0:
		return connector.BadFormat(`"%s" is empty, so its columns are not known`, set.Pattern).
			WithHint("Declare them, as in AS t (id bigint, name text).")
	}
	e := evidence{
		Request: &set.Request,
		commas:  !slices.ContainsFunc(set.Files, func(f connector.File) bool { return f.Delimiter != ',' }),
	}
	for i := range u.profiles {
		if p := &u.profiles[i]; p.class() != isText {
			e.traits |= p.traits
		}
	}
	set.Fields = make([]connector.Field, len(u.profiles))
	for _, c := range slices.Concat(set.Request.Columns, set.Types) {
		i, ok := u.names.numbers[c.Name]
		if !ok && set.HasPartition(c.Name) {
			continue
		}
		if !ok {
			return sqlerr.New(sqlerr.UndefinedColumn, `"%s" has no column "%s"`, set.Pattern, c.Name).
				WithDetail("Its columns are %q.", u.names.names)
		}
		set.Fields[i].Type, set.Fields[i].NotNull = c.Type, c.NotNull
	}
	for i, name := range u.names.names {
		f := &set.Fields[i]
		f.Name = name
		if set.AllText && f.Type.Kind == column.Unknown {
			f.Type = column.Text.Type()
		}
		if err := e.inferType(f, &u.profiles[i]); err != nil {
			return err
		}
	}
	return nil
}
