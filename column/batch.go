package column

// BatchRows is the usual number of rows in a batch: few enough for an
// expression's temporaries to stay in the nearest caches.
const BatchRows = 2048

// Batch is some rows, held by column. It is lent as its vectors are.
type Batch struct {
	// Rows is the length of every column. A batch may have rows but no columns.
	Rows    int
	Columns []*Vector
}

// NewBatch returns an empty batch that owns a vector for each type.
func NewBatch(types []Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(types))}
	vectors := make([]Vector, len(types))
	for i, t := range types {
		vectors[i].Reset(t, 0)
		b.Columns[i] = &vectors[i]
	}
	return b
}

// NewUntypedBatch returns an empty batch whose vectors take their types from what is put in them.
func NewUntypedBatch(columns int) *Batch { return NewBatch(make([]Type, columns)) }

// Clear empties a batch that owns its vectors, and keeps their buffers.
func (b *Batch) Clear() {
	b.Rows = 0
	for _, v := range b.Columns {
		v.Reset(v.Type, 0)
	}
}

// Append copies all rows of src to the end of b.
func (b *Batch) Append(src *Batch) {
	b.Rows += src.Rows
	for i, v := range b.Columns {
		v.Append(src.Columns[i])
	}
}

// AppendRows copies the given rows of src to the end of b.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	b.Rows += len(rows)
	for i, v := range b.Columns {
		v.AppendRows(src.Columns[i], rows)
	}
}

// Gather makes b the given rows of src, valid as long as src is.
func (b *Batch) Gather(src *Batch, rows []int32) {
	b.Rows = len(rows)
	for i, v := range b.Columns {
		v.Gather(src.Columns[i], rows)
	}
}

// Widen makes b the columns of src and then some more, without copying any.
func (b *Batch) Widen(src *Batch, more ...*Vector) {
	b.Rows, b.Columns = src.Rows, append(append(b.Columns[:0], src.Columns...), more...)
}

// View makes b a window on rows from to to of src.
func (b *Batch) View(src *Batch, from, to int) {
	b.Rows = to - from
	for i, v := range b.Columns {
		v.View(src.Columns[i], from, to)
	}
}

// Size returns about how many bytes the rows take.
func (b *Batch) Size() int {
	size := 0
	for _, v := range b.Columns {
		size += v.Size()
	}
	return size
}

// Windows calls each for consecutive ranges of at most size that cover 0 to n.
func Windows(n, size int, each func(from, to int) error) error {
	for from := 0; from < n; from += size {
		if err := each(from, min(from+size, n)); err != nil {
			return err
		}
	}
	return nil
}
