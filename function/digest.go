package function

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"hash/crc32"

	"github.com/tutti-sql/tutti/column"
)

func declareDigests(t *table) {
	one := takes(tBytea)
	t.scalar("md5", one, tText, rewriteText(appendMD5), "Returns the MD5 hash in hexadecimal.").neverFails()
	for i, newHash := range []func() hash.Hash{sha256.New224, sha256.New, sha512.New384, sha512.New} {
		size := [...]string{"224", "256", "384", "512"}[i]
		t.scalar("sha"+size, one, tBytea, nil,
			"Returns the SHA-"+size+" hash.").stateful(newDigest(newHash)).neverFails()
	}
	t.scalar("crc32", one, tInt8, checksum(crc32.IEEE), "Returns the CRC-32 checksum.").neverFails()
	t.scalar("crc32c", one, tInt8, checksum(crc32.Castagnoli), "Returns the CRC-32C checksum.").neverFails()
}

func newDigest(newHash func() hash.Hash) func() Kernel {
	return func() Kernel {
		h := newHash()
		return func(args []*column.Vector, out *column.Vector) error {
			return buildSpans(out, func(dst []byte, i int) ([]byte, error) {
				h.Reset()
				_, err := h.Write(args[0].Bytes(i))
				return h.Sum(dst), err
			})
		}
	}
}

func checksum(polynomial uint32) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		table := crc32.MakeTable(polynomial)
		return buildWords(out, func(i int) (int64, error) {
			return int64(crc32.Checksum(args[0].Bytes(i), table)), nil
		})
	}
}

func appendMD5(dst []byte, s string) []byte {
	sum := md5.Sum(append(dst, s...)[len(dst):])
	return hex.AppendEncode(dst, sum[:])
}
