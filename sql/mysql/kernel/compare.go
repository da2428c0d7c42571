package kernel

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
)

// collationFunctions are those whose last argument names a collation, and their companions.
func collationFunctions() []*function.Scalar {
	key := declare("key", takes(tText, tText), tBytes, collated(sortKey),
		"Gives bytes that compare as a string does in a collation.")
	key.SafeWith = &function.SafeArgument{Position: 1, Accepts: func(name column.Value) bool {
		c, err := FindCollation(name.Bytes)
		return err == nil && c.utf8
	}}
	const likeDoc = "Matches a pattern, given its escape character and a collation."
	return []*function.Scalar{
		key,
		declare("bytes", takes(tText, tText), tBytes, collated(encoded),
			"Encodes a string in a collation's character set."),
		declare("like", takes(tText, tText, tText, tText), tBool, newLike, likeDoc),
		declare("like", takes(tBytes, tBytes, tText, tText), tBool, newLike, likeDoc),
		declare("locate", takes(tText, tText, tInteger, tText), tInteger, collated(locate),
			"Finds one string in another, from a position."),
		declare("find_in_set", takes(tText, tText, tText), tInteger, collated(findInSet),
			"Finds a string in a list with commas."),
		declare("ranked", takes(tText, tText), tText, collated(ranked),
			"Puts a string's key before it, so that the order of bytes is the collation's."),
		declare("unranked", takes(tText, tText), tText, unranked,
			"Joins concatenated ranked strings with a separator, leaving out repeats."),
	}
}

// collation adds a collation, and room for keys, to a kernel's state.
type collation struct {
	Collation
	wanted, other []byte
}

func collated(k func(c *collation, args []*column.Vector, out *column.Vector, i int) error) func() rowKernel {
	return func() rowKernel {
		var c collation
		return func(args []*column.Vector, out *column.Vector, i int) error {
			if err := c.use(args[len(args)-1].Text(i)); err != nil {
				return err
			}
			return k(&c, args, out, i)
		}
	}
}

func sortKey(c *collation, args []*column.Vector, out *column.Vector, i int) error {
	data, err := c.AppendKey(out.Data, args[0].Bytes(i))
	if err != nil {
		return err
	}
	return setAppended(out, i, data)
}

func encoded(c *collation, args []*column.Vector, out *column.Vector, i int) error {
	data, err := c.encode(args[0].Bytes(i))
	if err != nil {
		return err
	}
	return setAppended(out, i, append(out.Data, data...))
}

func (c *collation) want(text []byte) error {
	weights, err := c.weigh(text)
	c.wanted = append(c.wanted[:0], weights...)
	return err
}

// locate compares as many bytes as the wanted string has at each character, as MySQL does.
func locate(c *collation, args []*column.Vector, out *column.Vector, i int) error {
	wanted, err := c.encode(args[0].Bytes(i))
	if err != nil {
		return err
	}
	c.wanted = append(c.wanted[:0], wanted...)
	text, err := c.encode(args[1].Bytes(i))
	from := args[2].Words[i]
	out.Words[i] = 0
	for position := int64(1); from > 0 && len(text) >= len(c.wanted); position++ {
		if position >= from && c.rules.Collate(text[:len(c.wanted)], c.wanted, false) == 0 {
			out.Words[i] = position
			break
		}
		if len(text) == 0 {
			break
		}
		_, size, _ := c.rules.Charset().DecodeRune(text)
		text = text[min(max(size, 1), len(text)):]
	}
	return err
}

func findInSet(c *collation, args []*column.Vector, out *column.Vector, i int) error {
	list := args[1].Bytes(i)
	out.Words[i] = 0
	if err := c.want(args[0].Bytes(i)); err != nil || len(list) == 0 {
		return err
	}
	position := int64(0)
	for member := range bytes.SplitSeq(list, []byte(",")) {
		position++
		if weights, err := c.weigh(member); err != nil || bytes.Equal(weights, c.wanted) {
			out.Words[i] = position
			return err
		}
	}
	return nil
}

// ranked writes a key in hex, a space, the text's length in ten digits, and the text.
func ranked(c *collation, args []*column.Vector, out *column.Vector, i int) (err error) {
	text := args[0].Bytes(i)
	if c.other, err = c.AppendKey(c.other[:0], text); err != nil {
		return err
	}
	data := append(hex.AppendEncode(out.Data, c.other), ' ')
	data = strconv.AppendInt(data, lengthBase+int64(len(text)), 10)
	return setAppended(out, i, append(data, text...))
}

const lengthBase, lengthDigits = 1_000_000_000, 10

var errNotRanked = sqlerr.New(sqlerr.InvalidParameterValue, "string is not a result of mysql_ranked")

func unranked() rowKernel {
	seen := map[string]bool{}
	return func(args []*column.Vector, out *column.Vector, i int) error {
		clear(seen)
		data := out.Data
		for list := args[0].Text(i); list != ""; {
			key, rest, _ := strings.Cut(list, " ")
			length, err := strconv.Atoi(rest[:min(lengthDigits, len(rest))])
			end := length - lengthBase + lengthDigits
			if err != nil || length < lengthBase || end > len(rest) || !utf8.ValidString(rest[:end]) {
				return errNotRanked
			}
			list = rest[end:]
			if seen[key] {
				continue
			}
			if len(seen) > 0 {
				data = append(data, args[1].Text(i)...)
			}
			seen[key], data = true, append(data, rest[lengthDigits:end]...)
			if len(data)-len(out.Data) > column.MaxValueBytes {
				break // setAppended refuses it
			}
		}
		return setAppended(out, i, data)
	}
}
