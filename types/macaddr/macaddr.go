// Package macaddr is PostgreSQL's type for the hardware addresses of network cards.
package macaddr

import (
	"encoding/binary"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
)

// A value is a word that holds the six bytes, with the first as the most significant.
const (
	size    = 6
	allBits = 1<<(8*size) - 1
	// vendorBits are the first three bytes, which name the manufacturer.
	vendorBits = allBits &^ (1<<24 - 1)
)

var kind column.Kind

func init() {
	kind = column.Register(column.Family{
		Name: "macaddr", SQLName: "macaddr", OID: 829, ArrayOID: 1040,
		Class:    column.Words,
		Codec:    column.FixedCodec(column.EachWord(parse), column.EachWord(receive), appendText, send),
		JSON:     column.QuotedJSON,
		Keys:     column.ValueKeys,
		Category: 'U', Size: size, Align: 'i', Storage: 'p', IOPrefix: "macaddr_",
	})
	function.Extend(functions)
}

// spellings match PostgreSQL's forms of an address. Each captures the six bytes.
var spellings = []*regexp.Regexp{
	spelling("X:X:X:X:X:X"), spelling("X-X-X-X-X-X"),
	spelling("xxx:xxx"), spelling("xxx-xxx"), spelling(`xx\.xx\.xx`), spelling("xx-xx-xx"), spelling("xxxxxx"),
}

// spelling compiles a form in which X is any hexadecimal number, and x is up to two digits.
func spelling(form string) *regexp.Regexp {
	numbers := strings.NewReplacer("X", `\s*([+-]?(?:0x)?[0-9a-f]+)`, "x", `\s*([0-9a-f]{2}|[0-9a-f]\b)`)
	return regexp.MustCompile(`(?i)^` + numbers.Replace(form) + `\s*$`)
}

func parse(_ column.Type, s string) (word int64, _ error) {
	if word, ok := parseUsual(s); ok {
		return word, nil
	}
	for _, form := range spellings {
		match := form.FindStringSubmatch(strings.ToLower(s))
		if match == nil {
			continue
		}
		for _, number := range match[1:] {
			b, err := strconv.ParseInt(strings.Replace(number, "0x", "", 1), 16, 64)
			if err != nil || b < 0 || b > 0xff {
				return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `invalid octet value in "macaddr" value: "%s"`, s)
			}
			word = word<<8 | b
		}
		return word, nil
	}
	return 0, column.SyntaxError(kind, s)
}

// parseUsual reads the form that appendText writes, without allocating.
func parseUsual(s string) (word int64, ok bool) {
	if len(s) != len("08:00:2b:01:02:03") {
		return 0, false
	}
	for at := 0; at < len(s); at += 3 {
		b, err := strconv.ParseUint(s[at:at+2], 16, 8)
		if err != nil || at > 0 && s[at-1] != ':' {
			return 0, false
		}
		word = word<<8 | int64(b)
	}
	return word, true
}

func appendText(dst []byte, v *column.Vector, row int) []byte {
	var room [8]byte
	for i, b := range send(room[:0], v, row) {
		if i > 0 {
			dst = append(dst, ':')
		}
		dst = hex.AppendEncode(dst, []byte{b})
	}
	return dst
}

func receive(_ column.Type, s string) (int64, error) {
	var word [8]byte
	copy(word[len(word)-size:], s)
	return int64(binary.BigEndian.Uint64(word[:])), column.CheckBinarySize(s, size)
}

func send(dst []byte, v *column.Vector, row int) []byte {
	var word [8]byte
	binary.BigEndian.PutUint64(word[:], uint64(v.Words[row]))
	return append(dst, word[len(word)-size:]...)
}

// functions lists those that only this type has. Every family gets comparisons, casts to and from text, and arrays.
func functions() []*function.Scalar {
	address := kind.Type()
	one, two := []column.Type{address}, []column.Type{address, address}
	return []*function.Scalar{
		{
			Name: "trunc", Args: one, Result: address, NeverFails: true, Kernel: trunc,
			Doc: "Sets the last three bytes to zero.",
		},
		{Name: "~", Args: one, Result: address, NeverFails: true, Kernel: not, Doc: "Inverts the bits of an address."},
		{Name: "&", Args: two, Result: address, NeverFails: true, Kernel: and, Doc: "Is the bitwise and of addresses."},
		{Name: "|", Args: two, Result: address, NeverFails: true, Kernel: or, Doc: "Is the bitwise or of addresses."},
	}
}

func trunc(args []*column.Vector, out *column.Vector) error {
	for i, word := range args[0].Words {
		out.Words[i] = word & vendorBits
	}
	return nil
}

func not(args []*column.Vector, out *column.Vector) error {
	for i, word := range args[0].Words {
		out.Words[i] = word ^ allBits
	}
	return nil
}

func and(args []*column.Vector, out *column.Vector) error {
	for i, word := range args[0].Words {
		out.Words[i] = word & args[1].Words[i]
	}
	return nil
}

func or(args []*column.Vector, out *column.Vector) error {
	for i, word := range args[0].Words {
		out.Words[i] = word | args[1].Words[i]
	}
	return nil
}
