package storage

import (
	"encoding/binary"

	"github.com/tutti-sql/tutti/catalog"
)

// Keys start with one of these. Ingested keys sort before all that go through the
// memtable, so no flush overlaps them and no compaction rewrites them.
const (
	prefixIngested = 'a' // row group, value number
	prefixLogged   = 'b' // the same, for a small row group
	prefixRoot     = 'c'
	prefixMeta     = 'm' // key
	prefixSchema   = 'n' // name
	prefixAbout    = 'o' // a schema's ID
	prefixCounter  = 'p' // ID
	prefixSequence = 'q' // ID
	prefixTable    = 't' // ID
	prefixSegment  = 'u' // table ID, position
	prefixView     = 'v' // ID
	prefixDeleted  = 'x' // table ID, row group
)

func groupKey(prefix byte, group uint64, value int) []byte {
	key := append(make([]byte, 0, 11), prefix)
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64(key, group), uint16(value))
}

var (
	rootKey       = []byte{prefixRoot}
	lastIDKey     = []byte{prefixRoot, 'i'}
	writeCountKey = []byte{prefixRoot, 'w'}
)

func idKey(prefix byte, id catalog.ID) []byte {
	return binary.BigEndian.AppendUint32([]byte{prefix}, uint32(id))
}

func keyID(key []byte) catalog.ID { return catalog.ID(binary.BigEndian.Uint32(key[1:])) }

func segmentKey(table catalog.ID, position int) []byte {
	return binary.BigEndian.AppendUint32(idKey(prefixSegment, table), uint32(position))
}

func nameKey(prefix byte, name string) []byte { return append([]byte{prefix}, name...) }
