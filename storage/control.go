package storage

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/internal/durable"
)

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
const controlFile = "CONTROL"

// control is a control record.
type control struct {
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

// A control record is the count and then the rest as JSON, each followed by its checksum. The
// count can thus be overwritten alone, within one sector.
const countBytes = 8 + crc32.Size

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

func appendCount(dst []byte, count uint64) []byte {
	return withChecksum(binary.BigEndian.AppendUint64(dst, count))
}

func (c control) encode() []byte {
	body, _ := json.Marshal(c) // it has only plain fields
	return append(appendCount(nil, c.Acknowledged), withChecksum(body)...)
}

func decodeControl(data []byte) (c control, intact bool) {
	if len(data) < countBytes {
		return c, false
	}
	count, countIntact := withoutChecksum(data[:countBytes])
	body, bodyIntact := withoutChecksum(data[countBytes:])
	if !countIntact || !bodyIntact || json.Unmarshal(body, &c) != nil {
		return control{}, false
	}
	c.Acknowledged = binary.BigEndian.Uint64(count)
	return c, true
}

// readControl returns the zero record if there is no file.
func readControl(files vfs.FS, path string) (control, error) {
	data, err := durable.ReadFile(files, path)
	if errors.Is(err, fs.ErrNotExist) {
		return control{}, nil
	} else if err != nil {
		return control{}, err
	}
	c, intact := decodeControl(data)
	if !intact {
		return c, errLoss(`the file "%s" is damaged`, path)
	}
	return c, nil
}

// controlPath returns where the control file of the store in dir lies. That of a store inside another's
// data folder lies outside its own folder, and so shows if that is lost or replaced by an old copy.
func controlPath(files vfs.FS, dataFolder, dir string) string {
	if files.PathJoin(dir) == files.PathJoin(dataFolder) {
		return files.PathJoin(dataFolder, controlFile)
	}
	return files.PathJoin(dataFolder, controlFile+"-"+files.PathBase(dir))
}

const damageHint = "Nothing has been changed. Put back what is missing or damaged, or restore a backup."

// errLoss refuses a store that has lost something, or cannot show that it has not.
func errLoss(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.DataCorrupted, format, args...).
		WithHint(damageHint + ` To go on with what is left, run "tutti salvage".`)
}

// errCopy refuses a store whose resource disk or bucket belongs to another copy of it.
func errCopy(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.ObjectInUse, format, args...).
		WithHint(`Nothing has been changed. Use the other copy, or restore a backup of it to get one that shares nothing. ` +
			`If this copy is to replace the other, and lose what only that one has, run "tutti salvage".`)
}

// knows reports whether a place may hold a start's token. One that was never used has none.
func knows(tokens []string, token string) bool {
	return slices.Contains(tokens, token) || len(tokens) == 0 && token == ""
}

// checkShared checks the control record of a place that copies of the data folder would share.
func (s *Store) checkShared(place string, c control, tokens []string) error {
	if other, err := readControl(s.options.FS, c.Home); c.Home != "" && c.Home != s.home && err == nil &&
		other.Store == c.Store && !sameFile(c.Home, s.home) {
		return errCopy(`data folder "%s" is a copy of "%s", which %s belongs to`, s.dataFolder, s.options.FS.PathDir(c.Home), place)
	}
	if !knows(tokens, c.Start) || c.Acknowledged > s.writes {
		return errCopy(`%s was last used by another copy of data folder "%s"`, place, s.dataFolder)
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// inodeOf tells a folder, even a renamed one, from its copies. It returns 0 if the file system cannot.
func inodeOf(files vfs.FS, path string) uint64 {
	if info, err := files.Stat(path); err == nil {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			return stat.Ino
		}
	}
	return 0
}
