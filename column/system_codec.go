package column

import (
	"encoding/binary"
	"math"
	"regexp"
	"slices"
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
	element := t.AsArray().Element()
	a := &arrays{element: element, codec: element.Codec(nil)}
	parse := func(dst []byte, _ Type, s string) ([]byte, error) {
		a.fields.Reset(Text.Type(), 0)
		for field := range strings.FieldsSeq(s) {
			start := len(a.fields.Data)
			a.fields.Data = append(a.fields.Data, field...)
			a.fields.pushField(start, false)
		}
		a.Shape = nil // a vector's span is that of a plain array
		return a.finish(dst, a.codec.ParseText)
	}
	receive := func(dst []byte, _ Type, s string) ([]byte, error) {
		if err := a.receive(s); err != nil {
			return nil, err
		}
		if len(a.Shape) > 1 || slices.Contains(a.fields.Nulls, true) {
			return nil, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid %s data", t)
		}
		a.Shape = nil
		return a.finish(dst, a.codec.ParseBinary)
	}
	write := func(dst []byte, v *Vector, row int) []byte {
		a.read(element, v.Bytes(row))
		for i := range a.Elements.Words {
			if i > 0 {
				dst = append(dst, ' ')
			}
			dst = appendInteger(dst, &a.Elements, i)
		}
		return dst
	}
	send := func(dst []byte, v *Vector, row int) []byte {
		a.read(element, v.Bytes(row))
		if len(a.Shape) > 0 {
			a.Shape[0].Lower = 0
		}
		return a.send(dst)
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
