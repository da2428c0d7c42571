package function

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/charset"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// declareEncodings declares the functions that convert between bytes and text.
func declareEncodings(t *table) {
	t.scalar("encode", takes(tBytea, tText), tText, nil,
		"Spells bytes in hex, base64 or escape.").stateful(byPattern(findEncoding, recode(true)))
	t.scalar("decode", takes(tText, tText), tBytea, nil,
		"Undoes encode.").stateful(byPattern(findEncoding, recode(false)))
	t.scalar("convert_from", takes(tBytea, tText), tText, nil, "Reads bytes in a character set.").
		stateful(byPattern(findCharacterSet("source"), recode(true)))
	t.scalar("convert_to", takes(tText, tText), tBytea, nil, "Writes text in a character set.").
		stateful(byPattern(findCharacterSet("destination"), recode(false)))
}

// coding converts between bytes and text, appending its result.
type coding struct {
	toText  func(dst, data []byte) ([]byte, error)
	toBytes func(dst []byte, text string) ([]byte, error)
}

func recode(toText bool) patternKernel[*coding] {
	return func(c *coding, args []*column.Vector, out *column.Vector, from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			start := len(out.Data)
			if toText {
				out.Data, err = c.toText(out.Data, args[0].Bytes(i))
			} else {
				out.Data, err = c.toBytes(out.Data, args[0].Text(i))
			}
			if err == nil {
				err = endSpan(out, i, start)
			}
		}
		return err
	}
}

func findEncoding(name string) (*coding, error) {
	switch strings.ToLower(name) {
	case "hex":
		return &coding{
			func(dst, data []byte) ([]byte, error) { return hex.AppendEncode(dst, data), nil }, column.DecodeHex,
		}, nil
	case "base64":
		return &coding{encodeBase64, decodeBase64}, nil
	case "escape":
		return &coding{encodeEscapes, column.DecodeEscapes}, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized encoding: "%s"`, name)
}

func encodeBase64(dst, data []byte) ([]byte, error) {
	const bytesPerLine = 57
	for ; len(data) >= bytesPerLine; data = data[bytesPerLine:] {
		dst = append(base64.StdEncoding.AppendEncode(dst, data[:bytesPerLine]), '\n')
	}
	return base64.StdEncoding.AppendEncode(dst, data), nil
}

var withoutBlanks = strings.NewReplacer(" ", "", "\t", "", "\n", "", "\r", "")

func decodeBase64(dst []byte, text string) ([]byte, error) {
	text = withoutBlanks.Replace(text)
	dst, err := base64.StdEncoding.AppendDecode(dst, []byte(text))
	at, failed := errors.AsType[base64.CorruptInputError](err)
	if !failed {
		return dst, nil
	}
	r, _ := utf8.DecodeRuneInString(text[min(int(at), len(text)):] + "=")
	if r >= utf8.RuneSelf || !strings.ContainsRune(base64Symbols, r) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue,
			`invalid symbol "%c" found while decoding base64 sequence`, r)
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid base64 end sequence")
}

const base64Symbols = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="

func encodeEscapes(dst, data []byte) ([]byte, error) {
	for _, b := range data {
		switch {
		case b == 0 || b >= utf8.RuneSelf:
			dst = append(dst, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		case b == '\\':
			dst = append(dst, b, b)
		default:
			dst = append(dst, b)
		}
	}
	return dst, nil
}

func findCharacterSet(role string) func(string) (*coding, error) {
	return func(name string) (*coding, error) {
		set, ok := charset.Find(name)
		switch {
		case !ok:
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid %s encoding name "%s"`, role, name)
		case set == nil:
			return &coding{
				checkedText, func(dst []byte, text string) ([]byte, error) { return append(dst, text...), nil },
			}, nil
		case !set.IsSingleByte():
			return nil, sqlerr.Unsupported("converting to or from encoding %s", set.Name)
		}
		toText := func(dst, data []byte) ([]byte, error) {
			text, err := set.Decode(dst, data)
			if err == nil && bytes.IndexByte(text[len(dst):], 0) >= 0 {
				err = set.Invalid([]byte{0})
			}
			return text, err
		}
		return &coding{
			toText, func(dst []byte, text string) ([]byte, error) { return set.Encode(dst, []byte(text)) },
		}, nil
	}
}

func checkedText(dst, data []byte) ([]byte, error) {
	return append(dst, data...), column.CheckUTF8(string(data))
}
