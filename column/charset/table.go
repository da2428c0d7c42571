package charset

import (
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"
)

// table is a charset of one byte to a character. It is also its own decoder.
type table struct {
	transform.NopResetter
	name    string
	library *charmap.Charmap
	// runes has utf8.RuneError for a byte that the charset lacks.
	runes [256]rune
}

// singleByte makes a charset of a library's table, which follows web browsers, and the
// bytes in which PostgreSQL's differs.
func singleByte(name, aliases string, library *charmap.Charmap, corrections map[byte]rune) *Charset {
	t := &table{name: name, library: library}
	for b := range t.runes {
		t.runes[b] = library.DecodeByte(byte(b))
	}
	for b, r := range corrections {
		t.runes[b] = r
	}
	return &Charset{Name: name, aliases: aliases, table: t}
}

// iso8859 makes a part of ISO 8859, all of which have the C1 controls.
func iso8859(name, aliases string, library *charmap.Charmap) *Charset {
	c := singleByte(name, aliases, library, nil)
	for r := rune(0x80); r < 0xa0; r++ {
		c.table.runes[r] = r
	}
	return c
}

func (t *table) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for i, b := range src {
		switch r := t.runes[b]; {
		case r < utf8.RuneSelf && written < len(dst):
			dst[written] = byte(r)
			written++
		case r == utf8.RuneError:
			return written, i, untranslatable(src[i:i+1], t.name, "UTF8")
		case written+utf8.RuneLen(r) > len(dst):
			return written, i, transform.ErrShortDst
		default:
			written += utf8.EncodeRune(dst[written:], r)
		}
	}
	return written, len(src), nil
}

func (t *table) encode(dst, text []byte) ([]byte, error) {
	for _, r := range string(text) {
		b := byte(r)
		if t.runes[b] != r {
			b, _ = t.library.EncodeRune(r)
		}
		if t.runes[b] != r {
			b = byte(slices.Index(t.runes[:], r))
		}
		if t.runes[b] != r || r == utf8.RuneError {
			return nil, untranslatable([]byte(string(r)), "UTF8", t.name)
		}
		dst = append(dst, b)
	}
	return dst, nil
}
