package column

import (
	"encoding/binary"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// The codecs of the types that the system catalogs use.
var (
	oidCodec       = FixedCodec(EachWord(parseOID), EachWord(receiveOID), appendInteger, sendInt32)
	letterCodec    = FixedCodec(EachWord(parseLetter), EachWord(receiveLetter), appendLetter, sendByte)
	referenceCodec = FixedCodec(EachSpan(parseReference), EachSpan(receiveReference), appendReference, sendReference)
	aclItemCodec   = FixedCodec(EachSpan(parseACLItem), EachSpan(parseACLItem), appendRaw, appendRaw)
	nodeTreeCodec  = FixedCodec(EachSpan(refuseInput), EachSpan(refuseInput), appendRaw, appendRaw)
)

// parseOID takes negative numbers too, as their 32 bits.
func parseOID(t Type, s string) (int64, error) {
	n, err := parseInteger(t.Kind, s, math.MaxUint32)
	if err == nil && n < math.MinInt32 {
		err = sqlerr.New(sqlerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, s, t.Kind)
	}
	return int64(uint32(n)), err
}

func receiveOID(t Type, s string) (int64, error) {
	n, err := receiveInteger(t, s)
	return int64(uint32(n)), err
}

func parseLetter(_ Type, s string) (int64, error) {
	if s == "" {
		return 0, nil
	}
	if len(s) == 4 && s[0] == '\\' {
		if n, err := strconv.ParseUint(s[1:], 8, 8); err == nil {
			return int64(n), nil
		}
	}
	return int64(s[0]), nil
}

func receiveLetter(t Type, s string) (int64, error) {
	n, err := receiveInteger(t, s)
	return int64(byte(n)), err
}

func appendLetter(dst []byte, v *Vector, row int) []byte {
	switch c := byte(v.Words[row]); {
	case c == 0:
		return dst
	case c >= utf8.RuneSelf:
		return strconv.AppendInt(append(dst, '\\'), int64(c), 8)
	default:
		return append(dst, c)
	}
}

func parseReference(dst []byte, _ Type, s string) ([]byte, error) {
	switch {
	case s == "-":
		return Reference{}.Append(dst), nil
	case s == "":
		return nil, sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
	case strings.Trim(s, "0123456789") == "":
		oid, err := parseOID(OID.Type(), s)
		return Reference{OID: uint32(oid)}.Append(dst), err
	}
	return Reference{Name: s}.Append(dst), CheckUTF8(s)
}

func receiveReference(dst []byte, _ Type, s string) ([]byte, error) {
	return append(dst, s...), CheckBinarySize(s, 4)
}

func appendReference(dst []byte, v *Vector, row int) []byte {
	switch r := ReferenceIn(v.Text(row)); {
	case r.Name != "":
		return append(dst, r.Name...)
	case r.OID == 0:
		return append(dst, '-')
	default:
		return strconv.AppendUint(dst, uint64(r.OID), 10)
	}
}

func sendReference(dst []byte, v *Vector, row int) []byte {
	return binary.BigEndian.AppendUint32(dst, ReferenceIn(v.Text(row)).OID)
}

// ACLItemForm matches an aclitem, and captures its grantee, privileges and grantor.
var ACLItemForm = regexp.MustCompile(`^((?:"[^"]*")+|[^"=]*)=((?:[arwdDxtXUCTcsAm]\*?)*)/(.+)$`)

func parseACLItem(dst []byte, t Type, s string) ([]byte, error) {
	if !ACLItemForm.MatchString(s) {
		return nil, SyntaxError(t.Kind, s)
	}
	return append(dst, s...), CheckUTF8(s)
}

func refuseInput(_ []byte, t Type, _ string) ([]byte, error) {
	return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot accept a value of type %s", t.Kind)
}

// vectorCodec is for int2vector and oidvector, whose text is numbers with spaces
// between, and whose binary form is that of an array that starts at 0.
func vectorCodec(t Type, _ *datetime.Style) Codec {
	const lowerBoundAt = 16
	element := t.AsArray().Element()
	a := &arrays{element: element, codec: element.Codec(nil)}
	parse := func(dst []byte, _ Type, s string) ([]byte, error) {
		a.fields.Reset(Text.Type(), 0)
		for field := range strings.FieldsSeq(s) {
			start := len(a.fields.Data)
			a.fields.Data = append(a.fields.Data, field...)
			a.addField(start, false)
		}
		return a.finish(dst, a.codec.ParseText)
	}
	receive := func(dst []byte, t Type, s string) ([]byte, error) {
		if len(s) >= lowerBoundAt+4 {
			s = s[:lowerBoundAt] + "\x00\x00\x00\x01" + s[lowerBoundAt+4:]
		}
		return a.parseBinary(dst, t, s)
	}
	write := func(dst []byte, v *Vector, row int) []byte {
		ReadArray(element.Kind, v.Bytes(row), &a.elements)
		for i := range a.elements.Words {
			if i > 0 {
				dst = append(dst, ' ')
			}
			dst = appendInteger(dst, &a.elements, i)
		}
		return dst
	}
	send := func(dst []byte, v *Vector, row int) []byte {
		at := len(dst) + lowerBoundAt
		if dst = a.appendBinary(dst, v, row); len(dst) > at {
			clear(dst[at : at+4])
		}
		return dst
	}
	return Codec{EachSpan(parse), EachSpan(receive), write, send}
}

// cutNames shortens spans of in to the whole characters that a name has room for.
func cutNames(in *Vector, words []int64) {
	for i, span := range words {
		if end := MaxNameBytes; SpanLength(span) > end {
			for end > 0 && !utf8.RuneStart(in.Bytes(i)[end]) {
				end--
			}
			words[i] = Span(SpanOffset(span), end)
		}
	}
}
