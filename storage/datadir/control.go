package datadir

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io/fs"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/internal/durable"
)

// ControlFile is the name of a place's control record.
const ControlFile = "CONTROL"

// Control is a control record, which guards against two kinds of silent loss.
//
// Pebble takes a damaged or missing end of its log for a crash, and opens without it. A copy of a
// data folder opens as well as the original. Either would then take newer row groups for garbage.
//
// So every place that holds a store's data (the data folder, each resource disk, the bucket) has a
// control record outside Pebble. It names the last start that used the place, and counts the
// synced writes that the store has acknowledged. A store opens only if its catalog remembers that
// start, and has at least that many writes.
//
// A start first adds its token to the root record, and then writes the control records. So
// whenever it is interrupted, the root has the token that each place holds.
type Control struct {
	// Acknowledged may lag behind the truth, but never runs ahead of the synced log.
	Acknowledged uint64 `json:"-"`
	Store        string
	// Start is the token of a start. It is empty until the store has been opened.
	Start string `json:",omitzero"`
	// Creating says that the store is being made, and has nothing yet.
	Creating bool `json:",omitzero"`
	// Home is the absolute path of the control file in the data folder.
	Home string `json:",omitzero"`
	// Running, in the bucket, says that the store has not been closed. Inode is then that of its catalog's folder.
	Running bool   `json:",omitzero"`
	Inode   uint64 `json:",omitzero"`
}

// CountBytes is the length of the count with its checksum. The rest of a control record follows as
// JSON, with a checksum of its own. The count can thus be overwritten alone, within one sector.
const CountBytes = 8 + crc32.Size

func withChecksum(data []byte) []byte {
	return binary.BigEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

func withoutChecksum(data []byte) (_ []byte, intact bool) {
	end := len(data) - crc32.Size
	if end < 0 {
		return nil, false
	}
	return data[:end], binary.BigEndian.Uint32(data[end:]) == crc32.Checksum(data[:end], castagnoli)
}

// AppendCount appends the first part of a control record.
func AppendCount(dst []byte, count uint64) []byte {
	return withChecksum(binary.BigEndian.AppendUint64(dst, count))
}

// Encode returns the stored form.
func (c Control) Encode() []byte {
	body, _ := json.Marshal(c) // it has only plain fields
	return append(AppendCount(nil, c.Acknowledged), withChecksum(body)...)
}

// DecodeControl undoes encode.
func DecodeControl(data []byte) (c Control, intact bool) {
	if len(data) < CountBytes {
		return c, false
	}
	count, countIntact := withoutChecksum(data[:CountBytes])
	body, bodyIntact := withoutChecksum(data[CountBytes:])
	if !countIntact || !bodyIntact || json.Unmarshal(body, &c) != nil {
		return Control{}, false
	}
	c.Acknowledged = binary.BigEndian.Uint64(count)
	return c, true
}

// ReadControl returns the zero record if there is no file.
func ReadControl(files vfs.FS, path string) (Control, error) {
	data, err := durable.ReadFile(files, path)
	if errors.Is(err, fs.ErrNotExist) {
		return Control{}, nil
	} else if err != nil {
		return Control{}, err
	}
	c, intact := DecodeControl(data)
	if !intact {
		return c, ErrLoss(`the file "%s" is damaged`, path)
	}
	return c, nil
}

// ControlPath returns where the control file of the store in dir lies. That of a store inside another's
// data folder lies outside its own folder, and so shows if that is lost or replaced by an old copy.
func ControlPath(files vfs.FS, dataFolder, dir string) string {
	if files.PathJoin(dir) == files.PathJoin(dataFolder) {
		return files.PathJoin(dataFolder, ControlFile)
	}
	return files.PathJoin(dataFolder, ControlFile+"-"+files.PathBase(dir))
}

// DamageHint ends the refusal of a damaged store.
const DamageHint = "Nothing has been changed. Put back what is missing or damaged, or restore a backup."

// ErrLoss refuses a store that has lost something, or cannot show that it has not.
func ErrLoss(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.DataCorrupted, format, args...).
		WithHint(DamageHint + ` To go on with what is left, run "tutti salvage".`)
}

// InodeOf tells a folder, even a renamed one, from its copies. It returns 0 if the file system cannot.
func InodeOf(files vfs.FS, path string) uint64 {
	if info, err := files.Stat(path); err == nil {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			return stat.Ino
		}
	}
	return 0
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)
