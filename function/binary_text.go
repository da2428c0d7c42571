package function

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// declareEncodings declares the functions that convert between bytes and text.
func declareEncodings(t *table) {
	t.scalar("encode", takes(tBytea, tText), tText, nil, "Spells bytes in hex, base64 or escape.").stateful(byPattern(findEncoding, recode(true)))
	t.scalar("decode", takes(tText, tText), tBytea, nil, "Undoes encode.").stateful(byPattern(findEncoding, recode(false)))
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
		return &coding{func(dst, data []byte) ([]byte, error) { return hex.AppendEncode(dst, data), nil }, format.DecodeHex}, nil
	case "base64":
		return &coding{encodeBase64, decodeBase64}, nil
	case "escape":
		return &coding{encodeEscapes, format.DecodeEscapes}, nil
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
	if r, _ := utf8.DecodeRuneInString(text[min(int(at), len(text)):] + "="); r >= utf8.RuneSelf || !strings.ContainsRune(base64Symbols, r) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid symbol "%c" found while decoding base64 sequence`, r)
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

// characterSets has the sets of one byte to a character, by their names without punctuation.
var characterSets = map[string]*charmap.Charmap{
	"LATIN1": charmap.ISO8859_1, "ISO88591": charmap.ISO8859_1, "LATIN2": charmap.ISO8859_2, "ISO88592": charmap.ISO8859_2,
	"LATIN9": charmap.ISO8859_15, "ISO885915": charmap.ISO8859_15, "ISO88595": charmap.ISO8859_5, "KOI8R": charmap.KOI8R,
	"WIN1250": charmap.Windows1250, "WIN1251": charmap.Windows1251, "WIN1252": charmap.Windows1252, "WINDOWS1252": charmap.Windows1252,
}

func findCharacterSet(role string) func(string) (*coding, error) {
	return func(name string) (*coding, error) {
		key := strings.NewReplacer("-", "", "_", "").Replace(strings.ToUpper(name))
		switch set := characterSets[key]; {
		case key == "UTF8", key == "UNICODE", key == "SQLASCII":
			return &coding{checkedText, func(dst []byte, text string) ([]byte, error) { return append(dst, text...), nil }}, nil
		case set != nil:
			return singleBytes{key, set}.coding(), nil
		}
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid %s encoding name "%s"`, role, name)
	}
}

func checkedText(dst, data []byte) ([]byte, error) {
	return append(dst, data...), format.CheckUTF8(string(data))
}

type singleBytes struct {
	name string
	set  *charmap.Charmap
}

func (s singleBytes) coding() *coding { return &coding{s.toText, s.toBytes} }

func (s singleBytes) toText(dst, data []byte) ([]byte, error) {
	for _, b := range data {
		switch r := s.set.DecodeByte(b); r {
		case 0:
			return nil, sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s": 0x00`, s.name)
		case utf8.RuneError:
			return nil, untranslatable(string([]byte{b}), s.name, "UTF8")
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst, nil
}

func (s singleBytes) toBytes(dst []byte, text string) ([]byte, error) {
	for _, r := range text {
		b, ok := s.set.EncodeRune(r)
		if !ok {
			return nil, untranslatable(string(r), "UTF8", s.name)
		}
		dst = append(dst, b)
	}
	return dst, nil
}

func untranslatable(character, from, to string) error {
	return sqlerr.New(sqlerr.UntranslatableCharacter,
		`character with byte sequence % #x in encoding "%s" has no equivalent in encoding "%s"`, character, from, to)
}
