package scratch

import (
	"errors"
	"log/slog"
	"math"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/storage/disk"
	"github.com/tutti-sql/tutti/storage/keys"
	"github.com/tutti-sql/tutti/storage/parcel"
)

// scratchFileBytes is the size at which a file is ingested and another begun.
const scratchFileBytes = 64 << 20

// Area is one job's part of the scratch space. It is safe for many goroutines.
//
// Batches are written as the values of sorted files, which are ingested when they
// are full or first read, and dropped by range when none of their values is wanted.
type Area struct {
	scratch *Space

	mu    sync.Mutex
	disks []*disk.Disk // nil until the first write
	files map[*scratchFile]struct{}
	idle  []*scratchFile // being written, but by nobody just now
}

// Spilled is where a batch lies in an Area.
type Spilled struct {
	file  *scratchFile
	value int32
	// Bytes is its size there.
	Bytes int32
}

type scratchFile struct {
	disk *disk.Disk
	id   uint64

	mu      sync.Mutex
	writing *scratchWriter // nil once ingested
	failure error
	values  int
	live    int
	bytes   int64
}

type scratchWriter struct {
	file    vfs.File
	table   *sstable.Writer
	encoder parcel.Encoder
	buffer  []byte
}

// NewArea returns an empty area, which costs nothing until it is written to.
func (s *Space) NewArea() *Area { return &Area{scratch: s} }

// Put writes a batch that has rows.
func (a *Area) Put(b *column.Batch) (Spilled, error) {
	return a.put(func(w *scratchWriter) []byte {
		w.buffer = w.encoder.Append(w.buffer[:0], b)
		return w.buffer
	})
}

// PutEncoded writes bytes as they are. Get can read them if they are a parcel.
func (a *Area) PutEncoded(encoded []byte) (Spilled, error) {
	return a.put(func(*scratchWriter) []byte { return encoded })
}

func (a *Area) put(value func(*scratchWriter) []byte) (Spilled, error) {
	f, err := a.lockWritableFile()
	if err != nil {
		return Spilled{}, disk.Error(err)
	}
	at, err := a.write(f, value(f.writing))
	f.mu.Unlock()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.idle = append(a.idle, f)
	return at, disk.Error(err)
}

func (a *Area) lockWritableFile() (*scratchFile, error) {
	for {
		f, err := a.takeFile()
		if err != nil {
			return nil, err
		}
		f.mu.Lock()
		if f.writing != nil {
			return f, nil
		}
		f.mu.Unlock()
	}
}

func (a *Area) takeFile() (f *scratchFile, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if n := len(a.idle); n > 0 {
		f, a.idle = a.idle[n-1], a.idle[:n-1]
		return f, nil
	}
	if a.disks == nil {
		if a.disks, err = a.scratch.acquire(); err != nil {
			return nil, err
		}
		a.files = map[*scratchFile]struct{}{}
	}
	id := a.scratch.lastFile.Add(1)
	f = &scratchFile{disk: a.disks[id%uint64(len(a.disks))], id: id}
	file, err := f.disk.CreateStaged(id)
	if err != nil {
		return nil, err
	}
	f.writing, a.files[f] = &scratchWriter{file: file, table: disk.NewValueTable(file)}, struct{}{}
	return f, nil
}

func (a *Area) write(f *scratchFile, value []byte) (Spilled, error) {
	const checkEvery = 4 << 20
	if size := int64(len(value)); f.bytes == 0 || f.bytes/checkEvery != (f.bytes+size)/checkEvery {
		if err := f.disk.CheckSpace(checkEvery + len(value)); err != nil {
			return Spilled{}, err
		}
	}
	if err := a.scratch.reserve(int64(len(value))); err != nil {
		return Spilled{}, err
	}
	at := Spilled{f, int32(f.values), int32(min(len(value), math.MaxInt32))}
	f.values, f.live, f.bytes = f.values+1, f.live+1, f.bytes+int64(len(value))
	if err := f.writing.table.Set(keys.Group(keys.IngestedPrefix, f.id, int(at.value)), value); err != nil {
		return at, err
	}
	if f.bytes >= scratchFileBytes || f.values == math.MaxUint16 {
		return at, f.ingest()
	}
	return at, nil
}

// ingest makes the file readable. The caller holds its lock.
func (f *scratchFile) ingest() error {
	if w := f.writing; w != nil {
		f.writing = nil
		if f.failure = errors.Join(w.table.Close(), w.file.Close()); f.failure == nil {
			f.failure = f.disk.Ingest(f.id)
		}
	}
	return f.failure
}

// Get reads a batch into one that has its types.
func (a *Area) Get(at Spilled, into *column.Batch) error {
	return a.Read(at, func(value []byte) error {
		parcel.Decode(value, into)
		return nil
	})
}

// Read lends use the bytes that were written.
func (a *Area) Read(at Spilled, use func(value []byte) error) error {
	f := at.file
	f.mu.Lock()
	err := f.ingest()
	f.mu.Unlock()
	if err != nil {
		return disk.Error(err)
	}
	return f.disk.Read(keys.Group(keys.IngestedPrefix, f.id, int(at.value)), use)
}

// Drop says that a batch will not be read again.
func (a *Area) Drop(at Spilled) {
	f := at.file
	f.mu.Lock()
	f.live--
	unwanted := f.live == 0 && f.writing == nil
	f.mu.Unlock()
	if unwanted {
		a.mu.Lock()
		delete(a.files, f)
		a.idle = slices.DeleteFunc(a.idle, func(idle *scratchFile) bool { return idle == f })
		a.mu.Unlock()
		a.discard(f)
	}
}

func (a *Area) discard(f *scratchFile) {
	var err error
	if w := f.writing; w != nil {
		_, _ = w.table.Close(), w.file.Close() // the file is unwanted, whole or not
	}
	if f.writing != nil || f.failure != nil {
		err = f.disk.RemoveStaged(f.id)
	} else {
		err = f.disk.Excise(f.id, f.id+1)
	}
	a.scratch.used.Add(-f.bytes)
	if err != nil {
		slog.Warn("could not drop a scratch file", "error", err)
	}
}

// Close returns all of the area's space. Nothing else may be using it.
func (a *Area) Close() {
	for f := range a.files {
		a.discard(f)
	}
	if a.disks != nil {
		a.scratch.release()
	}
	a.disks, a.files, a.idle = nil, nil, nil
}
