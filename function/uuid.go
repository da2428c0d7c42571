package function

import (
	"crypto/rand"
	"encoding/binary"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
)

func declareUUIDs(t *table) {
	for _, name := range []string{"gen_random_uuid", "uuidv4"} {
		t.scalar(name, nil, tUUID, randomUUIDs, "Returns a random UUID.").volatile().neverFails()
	}
	t.scalar("uuidv7", nil, tUUID, orderedUUIDs, "Returns a UUID that starts with the time.").volatile().neverFails()
	t.scalar("uuid_extract_version", takes(tUUID), tInt2, fromUUIDs(uuidVersion), "Returns the version.").neverFails()
	t.scalar("uuid_extract_timestamp", takes(tUUID), tTimestampTZ, fromUUIDs(uuidTime),
		"Returns the time of version 1 or 7.").neverFails()
}

func randomUUIDs(_ []*column.Vector, out *column.Vector) error {
	size := out.Len() * column.UUIDBytes
	out.Data = slices.Grow(out.Data, size)[:size]
	_, err := rand.Read(out.Data)
	for i := range out.Words {
		out.Words[i] = column.Span(i*column.UUIDBytes, column.UUIDBytes)
		id := out.Bytes(i)
		id[6], id[8] = 0x40|id[6]&0x0f, 0x80|id[8]&0x3f
	}
	return err
}

// lastTick is the latest time given to a UUID, in 4096ths of a millisecond. It keeps them ascending.
var lastTick atomic.Int64

func orderedUUIDs(args []*column.Vector, out *column.Vector) error {
	now, n := time.Now(), int64(out.Len())
	tick := now.UnixMilli()<<12 | int64(now.Nanosecond()%1e6)<<12/1e6
	for {
		last := lastTick.Load()
		if tick = max(tick, last+1); lastTick.CompareAndSwap(last, tick+n-1) {
			break
		}
	}
	err := randomUUIDs(args, out)
	for i := range out.Words {
		binary.BigEndian.PutUint64(out.Bytes(i), uint64(tick>>12<<16|7<<12|tick&0xfff))
		tick++
	}
	return err
}

// fromUUIDs makes a kernel that reads the first half of UUIDs of the standard variant.
func fromUUIDs(read func(half uint64) (int64, bool)) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		for i := range out.Words {
			id, ok := args[0].Bytes(i), false
			if out.Words[i], ok = read(binary.BigEndian.Uint64(id)); !ok || id[8]>>6 != 2 {
				out.SetNull(i)
			}
		}
		return nil
	}
}

func uuidVersion(half uint64) (int64, bool) { return int64(half >> 12 & 0xf), true }

func uuidTime(half uint64) (int64, bool) {
	version, _ := uuidVersion(half)
	if version == 1 {
		ticks := half&0xfff<<48 | half>>16&0xffff<<32 | half>>32
		return int64(ticks/10) + datetime.Date(1582, 10, 15)*datetime.MicrosPerDay, true
	}
	return int64(half>>16)*1000 + datetime.UnixEpoch*datetime.MicrosPerDay, version == 7
}
