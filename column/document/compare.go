package document

import (
	"encoding/binary"
	"strings"

	"github.com/tutti-sql/tutti/column/decimal"
)

// NumberOf returns a number of jsonb.
func NumberOf(value string) decimal.Decimal {
	if coefficient, scale, ok := decimal.ParsePlain(value); ok {
		return decimal.FromScaled(coefficient, scale)
	}
	d, _ := decimal.Parse(value) // it was checked on the way in
	return d
}

// AppendKey appends bytes that are equal, and ordered, as jsonb values are.
func AppendKey(dst []byte, value string) []byte {
	// PostgreSQL puts an empty array before all else, but only at the top.
	if value == "" || value == "[]" {
		return dst
	}
	return appendKey(dst, value)
}

func appendKey(dst []byte, value string) []byte {
	kind := KindOf(value)
	dst = append(dst, byte(kind))
	switch kind {
	case Null:
		return dst
	case String:
		dst, _ = AppendUnquoted(dst, value)
		return append(dst, 0)
	case Boolean:
		return append(dst, value[0])
	case Number:
		var room [32]byte
		return AppendTerminated(dst, NumberOf(value).AppendKey(room[:0]))
	}
	countAt, count := len(dst), uint32(0)
	dst = append(dst, 0, 0, 0, 0)
	c := enter(value)
	for key, item := c.next(); item != ""; key, item = c.next() {
		count++
		if key != "" {
			dst = appendKey(dst, key)
		}
		dst = appendKey(dst, item)
	}
	binary.BigEndian.PutUint32(dst[countAt:], count)
	return dst
}

// AppendTerminated appends a key so that what follows it cannot change its order.
func AppendTerminated(dst, key []byte) []byte {
	for _, b := range key {
		dst = append(dst, b)
		if b == 0 {
			dst = append(dst, 1)
		}
	}
	return append(dst, 0, 0)
}

// Contains is jsonb's @>.
func Contains(whole, part string) bool {
	if KindOf(whole) == Array && KindOf(part).IsScalar() {
		return someElementContains(whole, part)
	}
	return contains(whole, part)
}

func contains(whole, part string) bool {
	switch kind := KindOf(part); {
	case kind != KindOf(whole):
		return false
	case kind == Object:
		return containsMembers(whole, part)
	case kind == Array:
		c := enter(part)
		for _, element := c.next(); element != ""; _, element = c.next() {
			if !someElementContains(whole, element) {
				return false
			}
		}
		return true
	case kind == Number:
		return withoutTrailingZeros(whole) == withoutTrailingZeros(part)
	}
	return whole == part
}

func withoutTrailingZeros(number string) string {
	if strings.IndexByte(number, '.') < 0 {
		return number
	}
	return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
}

// containsMembers makes one pass, since both objects have their keys in the same order.
func containsMembers(whole, part string) bool {
	have, want := enter(whole), enter(part)
	for wantedKey, wanted := want.next(); wanted != ""; wantedKey, wanted = want.next() {
		key, value := have.next()
		for value != "" && key != wantedKey {
			key, value = have.next()
		}
		if value == "" || !contains(value, wanted) {
			return false
		}
	}
	return true
}

func someElementContains(array, part string) bool {
	c := enter(array)
	for _, element := c.next(); element != ""; _, element = c.next() {
		if contains(element, part) {
			return true
		}
	}
	return false
}

// Has is jsonb's ?: whether text is a key of an object, an element of an array, or the value itself.
func Has(value, text string) bool {
	switch KindOf(value) {
	case Object:
		return Field(value, text, false) != ""
	case Array:
		for _, element := range Items(value) {
			if element[0] == '"' && StringIs(element, text) {
				return true
			}
		}
	case String:
		return StringIs(value, text)
	}
	return false
}
