// Package keys lays out the keys of a store's Pebble databases.
package keys

import (
	"encoding/binary"

	"github.com/tutti-sql/tutti/catalog"
)

// Each key starts with one of these. The comments say what follows. Ingested keys sort before all
// that go through the memtable, so no flush overlaps them and Pebble never rewrites them.
const (
	IngestedPrefix     = 'a' // row group, value number
	LoggedPrefix       = 'b' // the same, for a small row group
	RootPrefix         = 'c'
	DefinitionPrefix   = 'd' // object ID
	ChangePrefix       = 'l' // commit number
	MetaPrefix         = 'm' // name
	CounterPrefix      = 'p' // counter ID
	SubscriptionPrefix = 's' // name
	SegmentPrefix      = 'u' // table ID, position
	DeletedPrefix      = 'x' // table ID, row group
)

// The keys of a store's own records. Root is the first key that is not a row group's.
var (
	Root       = []byte{RootPrefix}
	LastCommit = []byte{RootPrefix, 'c'}
	LastID     = []byte{RootPrefix, 'i'}
	WriteCount = []byte{RootPrefix, 'w'}
)

// Group returns the key of one of a row group's values.
func Group(prefix byte, group uint64, value int) []byte {
	key := append(make([]byte, 0, 11), prefix)
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64(key, group), uint16(value))
}

// GroupOf returns the row group of a key that Group made.
func GroupOf(key []byte) uint64 { return binary.BigEndian.Uint64(key[1:]) }

func withID(prefix byte, id catalog.ID) []byte {
	return binary.BigEndian.AppendUint32([]byte{prefix}, uint32(id))
}

// IDOf returns the ID that follows a key's prefix.
func IDOf(key []byte) catalog.ID { return catalog.ID(binary.BigEndian.Uint32(key[1:])) }

// Definition returns the key of an object's record.
func Definition(id catalog.ID) []byte { return withID(DefinitionPrefix, id) }

// Counter returns the key of a sequence's position.
func Counter(id catalog.ID) []byte { return withID(CounterPrefix, id) }

// Segment returns the key of one of a table's segments.
func Segment(table catalog.ID, position int) []byte {
	return binary.BigEndian.AppendUint32(withID(SegmentPrefix, table), uint32(position))
}

// Deleted returns the key of a row group's deleted rows.
func Deleted(table catalog.ID, group uint64) []byte {
	return binary.BigEndian.AppendUint64(withID(DeletedPrefix, table), group)
}

// DeletedGroupOf returns the row group of a key that Deleted made.
func DeletedGroupOf(key []byte) uint64 { return binary.BigEndian.Uint64(key[5:]) }

// Meta returns the key of a named value.
func Meta(name string) []byte { return append([]byte{MetaPrefix}, name...) }

// Change returns the key of a commit's entry in the change log.
func Change(commit uint64) []byte { return binary.BigEndian.AppendUint64([]byte{ChangePrefix}, commit) }

// Subscription returns the key of a subscription's position.
func Subscription(name string) []byte { return append([]byte{SubscriptionPrefix}, name...) }

// InChangeLog reports whether a key is one of the change log's.
func InChangeLog(key []byte) bool { return key[0] == ChangePrefix || key[0] == SubscriptionPrefix }
