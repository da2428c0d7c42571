package mysql

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/mysql/kernel"
)

// stored converts a value for a column, as MySQL's strict mode does.
func (c *storedColumn) stored(v value) string {
	if v.class == nullClass {
		return "NULL"
	}
	if c.class == jsonClass && v.class.isNumber() {
		c.refuseNumberAsJSON()
	}
	if v.literal != nil {
		return quote(c.storedText(*v.literal))
	}
	switch c.class {
	case booleanClass:
		return v.condition()
	case integerClass, decimalClass, doubleClass:
		refuseIf(c.Rounded || c.Bits != 0 && !v.class.isNumber(),
			"storing a computed value in a FLOAT(M,D), or a string in a BIT,")
		switch {
		case v.class == textClass && v.Members == nil:
			return cast(v.sql, "numeric")
		case c.class == decimalClass:
			return exactNumber(v)
		case v.class == jsonClass && c.class == integerClass && !c.IsYear:
			return v.jsonNumeral(true).leading(integerDigits, "numeric")
		}
		v = v.number()
		if c.IsYear {
			return requiring(expand("($1 NOT BETWEEN 1 AND 99)", v.sql), sqlerr.FeatureNotSupported,
				"storing a computed year of two digits is not supported", v.sql)
		}
		return v.sql
	case textClass:
		return c.storedString(v)
	case binaryClass:
		v = v.binary()
		if c.Padded > 0 {
			return expand("($1 || decode(repeat('00', $2 - length($1)), 'hex'))", v.sql, strconv.Itoa(c.Padded))
		}
	case dateClass, datetimeClass:
		v.strict = true
		if c.Type.Kind == column.TimestampTZ {
			return v.with(v.sql).asInstant(true) // MySQL copies even a TIMESTAMP by its local time
		}
		return v.calendar().sql
	case timeClass:
		return v.time().sql
	case jsonClass:
		return v.document().sql
	}
	return v.sql
}

func (c *storedColumn) storedString(v value) string {
	refuseIf(c.Members != nil && v.class != textClass || c.IsSet && !slices.Equal(c.Members, v.Members),
		"storing a computed number in an ENUM, or a computed value in a SET,")
	v = v.text()
	switch {
	case c.Type.Kind == column.UUID:
		return cast(v.sql, "uuid")
	case c.Trimmed:
		return call("rtrim", v.sql, "' '")
	}
	return v.sql
}

// storedText returns the text form that a literal other than NULL has in the column.
func (c *storedColumn) storedText(l literal) string {
	switch c.class {
	case booleanClass, integerClass, decimalClass, doubleClass:
		return c.storedNumber(l)
	case binaryClass:
		return byteaText(l.text + strings.Repeat("\x00", max(0, min(c.Padded, maxPadded)-len(l.text))))
	case dateClass, datetimeClass:
		m := parseMoment(l.text)
		if !m.Valid() {
			failWith(sqlerr.InvalidDatetimeFormat, "incorrect date value %q for column %q", l.text, c.Name)
		}
		if c.Type.Kind == column.TimestampTZ {
			return string(datetime.AppendTimestamp(nil, must(kernel.Instant(c.zone, m.Timestamp(), true)))) + "+00"
		}
		return momentText(m)
	case jsonClass:
		if l.kind == numberLiteral {
			c.refuseNumberAsJSON()
		}
		return string(must(kernel.AppendJSON(nil, l.text)))
	case timeClass:
		return checkedTime(l.text)
	}
	switch {
	case c.Members != nil:
		return c.storedMembers(l)
	case l.kind == numberLiteral && c.class == textClass:
		refuseIf(strings.ContainsAny(l.text, "eE") || len(l.text) > 1 &&
			strings.IndexByte("0.", strings.TrimPrefix(l.text, "-")[0]) >= 0 && !strings.Contains(l.text, "0."),
			"storing a number with an exponent or leading zeros as a string")
	case c.Trimmed:
		return strings.TrimRight(l.text, " ")
	}
	return l.text
}

func (c *storedColumn) refuseNumberAsJSON() {
	failWith(sqlerr.InvalidTextRepresentation,
		"invalid JSON text for column %q: a number or a truth value needs a cast", c.Name)
}

const maxPadded = 255

func (c *storedColumn) storedNumber(l literal) string {
	if l.kind == bitsLiteral || l.kind != numberLiteral && c.Bits != 0 {
		l = l.asNumber()
	}
	if c.IsYear {
		year, err := strconv.ParseInt(l.text, 10, 64)
		if err == nil && year < 100 && (year > 0 || year == 0 && l.kind != numberLiteral && l.text != "0000") {
			return strconv.FormatInt(kernel.FullYear(year), 10)
		}
	}
	if c.class == integerClass && strings.ContainsAny(l.text, ".eE") || c.Rounded {
		return roundedText(l.text, orDefault(c.Scale, 0))
	}
	return l.text
}

// storedMembers spells an ENUM's or SET's value as its definition does.
func (c *storedColumn) storedMembers(l literal) string {
	if l.kind != numberLiteral && slices.Contains(c.Members, l.text) {
		return l.text
	}
	chosen := make([]bool, len(c.Members))
	switch number, err := strconv.ParseUint(l.text, 10, 64); {
	case l.kind == numberLiteral && err == nil && c.IsSet && number>>len(chosen) == 0:
		for i := range chosen {
			chosen[i] = number>>i&1 != 0
		}
	case l.kind == numberLiteral && err == nil && !c.IsSet && number-1 < uint64(len(chosen)):
		chosen[number-1] = true
	case !c.IsSet:
		chosen[c.findMember(l.text)] = true
	case l.text != "":
		for member := range strings.SplitSeq(l.text, ",") {
			chosen[c.findMember(member)] = true
		}
	}
	var members []string
	for i, member := range c.Members {
		if chosen[i] {
			members = append(members, member)
		}
	}
	return strings.Join(members, ",")
}

func (c *storedColumn) findMember(text string) int {
	text = strings.TrimRight(text, " ")
	if i := slices.Index(c.Members, text); i >= 0 {
		return i
	}
	collation := must(kernel.FindCollation(c.Collation))
	wanted := must(collation.AppendKey(nil, []byte(text)))
	i := slices.IndexFunc(c.Members, func(member string) bool {
		return bytes.Equal(wanted, must(collation.AppendKey(nil, []byte(member))))
	})
	if i < 0 {
		failWith(sqlerr.InvalidTextRepresentation, "invalid value %q for column %q", text, c.Name)
	}
	return i
}

// roundedText rounds a number's text to so many places.
func roundedText(text string, places int) string {
	const maxDigits = 300
	t := column.Type{Kind: column.Numeric, Length: maxDigits, Scale: int16(max(0, min(places, maxScale)))}
	return format.ValueText(t, must(format.ParseValue(t, text)))
}
