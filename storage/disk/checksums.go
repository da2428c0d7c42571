package disk

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/bits"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// checkedFS checks the large blocks of Pebble's tables before Pebble does. When Pebble finds a
// wrong checksum it searches for a flipped bit, by computing the checksum again for each bit of the
// first 40 KB. For a large chunk that takes minutes, and nothing can interrupt it.
type checkedFS struct{ vfs.FS }

func (c checkedFS) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	f, err := c.FS.Open(name, options...)
	if err != nil || !strings.HasSuffix(name, ".sst") {
		return f, err
	}
	return checkedTable{f, name}, nil
}

type checkedTable struct {
	vfs.File
	name string
}

// ReadAt relies on Pebble reading a local table a block at a time. Only the footer, which is small, is not one.
func (t checkedTable) ReadAt(block []byte, offset int64) (int, error) {
	const leastChecked = 4 << 10
	n, err := t.File.ReadAt(block, offset)
	if n == len(block) && n >= leastChecked && !isIntactBlock(block) {
		return 0, fmt.Errorf(`%w: wrong checksum at offset %d of "%s"`, pebble.ErrCorruption, offset, t.name)
	}
	return n, err
}

// isIntactBlock checks a block's trailer, which ends with LevelDB's masked CRC-32C of all before it.
func isIntactBlock(block []byte) bool {
	const maskRotation, maskDelta = -15, 0xa282ead8
	end := len(block) - crc32.Size
	masked := bits.RotateLeft32(crc32.Checksum(block[:end], castagnoliTable), maskRotation) + maskDelta
	return binary.LittleEndian.Uint32(block[end:]) == masked
}

var castagnoliTable = crc32.MakeTable(crc32.Castagnoli)
