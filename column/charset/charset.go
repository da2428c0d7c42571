// Package charset converts text from one encoding to another, by way of UTF-8. It fails where a
// character would otherwise be replaced.
package charset

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	utf16 "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Charset is an encoding other than UTF-8. Any number of goroutines may use it.
type Charset struct {
	// Name is PostgreSQL's, if that has one.
	Name string
	// aliases are its other names, as keyOf writes them.
	aliases string
	// One of these is set.
	table    *table
	encoding encoding.Encoding
	// departures is set if PostgreSQL's table differs from that of encoding.
	departures *departures
}

// The two orders of UTF-16, in which a byte order mark is a character like any other.
var (
	UTF16BE = &Charset{Name: "UTF-16BE", aliases: "utf16", encoding: utf16.UTF16(utf16.BigEndian, utf16.IgnoreBOM)}
	UTF16LE = &Charset{Name: "UTF-16LE", encoding: utf16.UTF16(utf16.LittleEndian, utf16.IgnoreBOM)}
)

var known = []*Charset{
	iso8859("LATIN1", "iso88591", charmap.ISO8859_1),
	iso8859("LATIN2", "iso88592", charmap.ISO8859_2),
	iso8859("LATIN3", "iso88593", charmap.ISO8859_3),
	iso8859("LATIN4", "iso88594", charmap.ISO8859_4),
	iso8859("LATIN5", "iso88599", charmap.ISO8859_9),
	iso8859("LATIN6", "iso885910", charmap.ISO8859_10),
	iso8859("LATIN7", "iso885913", charmap.ISO8859_13),
	iso8859("LATIN8", "iso885914", charmap.ISO8859_14),
	iso8859("LATIN9", "iso885915", charmap.ISO8859_15),
	iso8859("LATIN10", "iso885916", charmap.ISO8859_16),
	iso8859("ISO_8859_5", "", charmap.ISO8859_5),
	iso8859("ISO_8859_6", "", charmap.ISO8859_6),
	iso8859("ISO_8859_7", "", charmap.ISO8859_7),
	iso8859("ISO_8859_8", "", charmap.ISO8859_8),
	singleByte("KOI8R", "koi8", charmap.KOI8R, nil),
	singleByte("KOI8U", "", charmap.KOI8U, map[byte]rune{0xae: '╝', 0xbe: '╬'}),
	singleByte("WIN866", "alt", charmap.CodePage866, nil),
	singleByte("WIN874", "", charmap.Windows874, nil),
	singleByte("WIN1250", "", charmap.Windows1250, nil),
	singleByte("WIN1251", "win", charmap.Windows1251, nil),
	singleByte("WIN1252", "", charmap.Windows1252, nil),
	singleByte("WIN1253", "", charmap.Windows1253, nil),
	singleByte("WIN1254", "", charmap.Windows1254, nil),
	singleByte("WIN1255", "", charmap.Windows1255, map[byte]rune{0xca: utf8.RuneError}),
	singleByte("WIN1256", "", charmap.Windows1256, nil),
	singleByte("WIN1257", "", charmap.Windows1257, nil),
	singleByte("WIN1258", "", charmap.Windows1258, nil),
	{Name: "SJIS", aliases: "shiftjis mskanji win932", encoding: japanese.ShiftJIS, departures: shiftJIS},
	{Name: "EUC_JP", encoding: japanese.EUCJP, departures: eucJP},
	{Name: "GBK", aliases: "win936", encoding: simplifiedchinese.GBK, departures: gbk},
	{Name: "GB18030", encoding: simplifiedchinese.GB18030, departures: gb18030},
	{Name: "BIG5", aliases: "win950", encoding: traditionalchinese.Big5, departures: big5},
	{Name: "UHC", aliases: "win949", encoding: korean.EUCKR},
	{Name: "EUC_KR", encoding: korean.EUCKR, departures: eucKR},
	UTF16BE, UTF16LE,
}

var byKey = func() map[string]*Charset {
	all := map[string]*Charset{"utf8": nil, "unicode": nil, "sqlascii": nil}
	for _, c := range known {
		for _, key := range append(strings.Fields(c.aliases), keyOf(c.Name)) {
			all[key] = c
		}
	}
	return all
}()

var codePages = strings.NewReplacer("windows", "win", "cp", "win")

// keyOf drops the case and punctuation of a name.
func keyOf(name string) string {
	return codePages.Replace(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name))
}

// Find returns the charset that has a name in PostgreSQL or at IANA. It is nil for UTF-8.
func Find(name string) (_ *Charset, ok bool) {
	if c, ok := byKey[keyOf(name)]; ok {
		return c, true
	}
	e, err := ianaindex.IANA.Encoding(name)
	if e == nil || err != nil {
		return nil, false
	}
	if e == utf16.UTF8 {
		return nil, true
	}
	if library, ok := e.(*charmap.Charmap); ok {
		return singleByte(strings.ToUpper(name), "", library, nil), true
	}
	return &Charset{Name: strings.ToUpper(name), encoding: e}, true
}

// IsSingleByte reports whether each character is one byte. Only then are the tables exactly PostgreSQL's.
func (c *Charset) IsSingleByte() bool { return c.table != nil }

// Encode appends UTF-8 text to dst in the charset.
func (c *Charset) Encode(dst, text []byte) ([]byte, error) {
	if c.table != nil {
		return c.table.encode(dst, text)
	}
	if c.departures != nil {
		dst, lacked := c.departures.encode(c.encoding, dst, text)
		if lacked != nil {
			return nil, untranslatable(lacked, "UTF8", c.Name)
		}
		return dst, nil
	}
	dst, done, err := transform.Append(c.encoding.NewEncoder(), dst, text)
	if err != nil {
		_, size := utf8.DecodeRune(text[done:])
		return nil, untranslatable(text[done:done+size], "UTF8", c.Name)
	}
	return dst, nil
}

// NewDecoder returns a transformer from the charset to UTF-8, for one goroutine.
func (c *Charset) NewDecoder() transform.Transformer {
	if c.table != nil {
		return c.table
	}
	d := decoder{c.encoding.NewDecoder(), c}
	if c.departures != nil {
		return correctingDecoder{d}
	}
	return d
}

// Decode appends text in the charset to dst as UTF-8.
func (c *Charset) Decode(dst, text []byte) ([]byte, error) {
	const usualGrowth = 3
	dst, _, err := transform.Append(c.NewDecoder(), slices.Grow(dst, usualGrowth*len(text)), text)
	return dst, err
}

func untranslatable(character []byte, from, to string) error {
	return sqlerr.New(sqlerr.UntranslatableCharacter,
		`character with byte sequence %s in encoding "%s" has no equivalent in encoding "%s"`,
		spell(character), from, to)
}

// Invalid is the error for bytes that are no character of the charset.
func (c *Charset) Invalid(bytes []byte) error {
	return sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s": %s`,
		c.Name, spell(bytes))
}

func spell(bytes []byte) string { return fmt.Sprintf("% #x", bytes) }
