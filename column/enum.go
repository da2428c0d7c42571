package column

import (
	"cmp"
	"slices"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Label is one value of an enum.
//
// Vectors, tables and stored expressions hold its ID, so adding or renaming a label changes none of
// them. Labels are never removed, and never change their order among each other. So rows that were
// sorted under one version of an enum are sorted under every later one.
type Label struct {
	// ID numbers the labels from 0, in the order in which they were added.
	ID   uint32 `json:"id"`
	Name string `json:"name"`
	// SortOrder is pg_enum.enumsortorder.
	SortOrder float32 `json:"sortOrder"`
}

// Enumeration describes one version of an enum type.
type Enumeration struct {
	Name     string `json:"name"`
	OID      uint32 `json:"oid"`
	ArrayOID uint32 `json:"arrayOID"`
	// Labels are in their sort order. They may be shared, so only the methods below may change them.
	Labels []Label `json:"labels"`
}

// NewLabels returns the labels of a new enum.
func NewLabels(names ...string) []Label {
	labels := make([]Label, len(names))
	for i, name := range names {
		labels[i] = Label{ID: uint32(i), Name: name, SortOrder: float32(i + 1)}
	}
	return labels
}

// Type returns the type that e describes.
func (e Enumeration) Type() Type {
	return Define(Definition{Kind: Enum, Name: e.Name, OID: e.OID, ArrayOID: e.ArrayOID, Labels: e.Labels})
}

// Enumeration describes an enum type, or the elements of an array of one.
func (t Type) Enumeration() Enumeration {
	d := t.Element().definition()
	return Enumeration{Name: d.Name, OID: d.OID, ArrayOID: d.ArrayOID, Labels: d.Labels}
}

// Check refuses labels whose IDs are not each of 0 to their count, as in a damaged record.
func (e Enumeration) Check() error {
	seen := make([]bool, len(e.Labels))
	for _, l := range e.Labels {
		if int(l.ID) >= len(seen) || seen[l.ID] {
			return sqlerr.New(sqlerr.DataCorrupted, "enum %s has a bad label ID %d", e.Name, l.ID)
		}
		seen[l.ID] = true
	}
	return nil
}

// Names returns the labels' names, in order.
func (e Enumeration) Names() []string {
	names := make([]string, len(e.Labels))
	for i, l := range e.Labels {
		names[i] = l.Name
	}
	return names
}

// Position returns where the label with a name is in Labels, or -1.
func (e Enumeration) Position(name string) int {
	return slices.IndexFunc(e.Labels, func(l Label) bool { return l.Name == name })
}

// RenameLabel gives the label at a position another name.
func (e *Enumeration) RenameLabel(position int, name string) {
	e.Labels = slices.Clone(e.Labels)
	e.Labels[position].Name = name
}

// AddLabel inserts a label before the one at a position, or at the end. As in PostgreSQL, its
// SortOrder is halfway between its neighbours', and all are numbered afresh if that leaves no room.
func (e *Enumeration) AddLabel(position int, name string) {
	labels := slices.Clone(e.Labels)
	added := Label{ID: uint32(len(labels)), Name: name}
	switch {
	case len(labels) == 0:
		added.SortOrder = 1
	case position == 0:
		added.SortOrder = labels[0].SortOrder - 1
	case position == len(labels):
		added.SortOrder = labels[position-1].SortOrder + 1
	default:
		before, after := labels[position-1].SortOrder, labels[position].SortOrder
		added.SortOrder = (before + after) / 2
		if added.SortOrder == before || added.SortOrder == after {
			for i := range labels {
				labels[i].SortOrder = float32(i + 1)
			}
			added.SortOrder = float32(position) + 0.5
		}
	}
	e.Labels = slices.Insert(labels, position, added)
}

// labelIndex finds an enum's labels by ID and by name.
type labelIndex struct {
	// names and positions are indexed by ID.
	names     []string
	positions []int64
	ids       map[string]int64
	// inOrder says that each ID is its label's position, as it is until a label is added before another.
	inOrder bool
}

func indexLabels(labels []Label) labelIndex {
	x := labelIndex{inOrder: true}
	if len(labels) == 0 {
		return x
	}
	x.names, x.positions = make([]string, len(labels)), make([]int64, len(labels))
	x.ids = make(map[string]int64, len(labels))
	for position, l := range labels {
		x.names[l.ID], x.positions[l.ID], x.ids[l.Name] = l.Name, int64(position), int64(l.ID)
		x.inOrder = x.inOrder && int(l.ID) == position
	}
	return x
}

func enumIsOwnKey(t Type) bool { return t.Descriptor != nil && t.Descriptor.labels.inOrder }

// position returns where a label is in the sort order. The word of a null row may be anything, and stays as it is.
func (x *labelIndex) position(id int64) int64 {
	if uint64(id) < uint64(len(x.positions)) {
		return x.positions[id]
	}
	return id
}

func enumKeys(_ *Vector, keys, ids []int64, t Type, _ *Vector) {
	labels := labelsOf(t)
	keys = keys[:len(ids)]
	for i, id := range ids {
		keys[i] = labels.position(id)
	}
}

func labelsOf(t Type) *labelIndex {
	if t.Descriptor == nil {
		return new(labelIndex)
	}
	return &t.Descriptor.labels
}

// enumCodec reads and writes the labels' names, which are both the text and the binary form.
func enumCodec(t Type, _ *datetime.Style) Codec {
	labels := labelsOf(t)
	parse := EachWord(func(_ Type, s string) (int64, error) {
		if id, ok := labels.ids[s]; ok {
			return id, nil
		}
		unknown := sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input value for enum %s: "%s"`, t, s)
		return 0, cmp.Or(CheckUTF8(s), error(unknown))
	})
	write := func(dst []byte, v *Vector, row int) []byte {
		if id := uint64(v.Words[row]); id < uint64(len(labels.names)) { // that of a null row may be anything
			return append(dst, labels.names[id]...)
		}
		return dst
	}
	return Codec{parse, parse, write, write}
}
