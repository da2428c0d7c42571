package column

// An array's key is its elements' keys, and then its shape's: PostgreSQL looks at the
// dimensions and bounds only if all elements are equal. The shape's key starts with a byte
// that is less than any element's tag, so a prefix sorts before the longer array.
//
// A plain array of integers or strings is its own key, with nothing added, so that the usual case
// copies nothing. The shapes that sort before it then need justBelow.
const (
	tagShape = 0
	// The next byte places a shape beside the plain one of as many elements.
	beforePlain, plainShape, afterPlain = 0, 1, 2
)

var arrayKeys = Keys{
	IsValue: never,
	Write: func(dst *Vector, keys, spans []int64, t Type, from *Vector) {
		element := t.Element().Bare()
		keyer := arrayKeyer{element: element, verbatim: sortsAsElement(element) && IsOwnKey(element)}
		if keyer.verbatim && arePlain(spans, from.Data) {
			dst.ShareData(from.Data)
			copy(keys, spans)
			return
		}
		dst.spanKeys(keys, spans, from.Data, keyer.appendKey)
	},
	Equality: &Keys{
		IsValue: func(t Type) bool {
			element := t.Element().Bare()
			return sortsAsElement(element) && IsOwnEqualityKey(element)
		},
		Write: func(dst *Vector, keys, spans []int64, t Type, from *Vector) {
			dst.spanKeys(keys, spans, from.Data, (&arrayKeyer{element: t.Element().Bare()}).appendEqualityKey)
		},
	},
}

// sortsAsElement reports whether an array's bytes keep the order of a type's words or bytes. The
// other types' elements start with their lengths.
func sortsAsElement(t Type) bool { return t.InWords() || t.isTerminated() }

func arePlain(arrays []int64, data []byte) bool {
	for _, span := range arrays {
		if SpanLength(span) > 0 && data[SpanOffset(span)] == tagHeader {
			return false
		}
	}
	return true
}

type arrayKeyer struct {
	element Type
	// verbatim says that the elements are laid out as their keys.
	verbatim          bool
	elements, scratch Vector
	shape             Shape
}

func (a *arrayKeyer) appendKey(dst, array []byte) []byte {
	header, elements := SplitArray(array)
	dst = a.appendElements(dst, elements)
	a.shape = readShape(a.shape, header, 0)
	switch early := len(a.shape) == 1 && a.shape[0].Lower < 1; {
	case len(header) == 0 && a.verbatim:
	case len(header) == 0:
		dst = append(dst, tagShape, plainShape)
	case early && a.verbatim:
		dst = justBelow(dst)
	case early:
		dst = append(dst, tagShape, beforePlain)
	default:
		dst = append(dst, tagShape, afterPlain, byte(len(a.shape)))
	}
	for _, d := range a.shape {
		dst = appendWordKey(dst, int64(d.Length))
	}
	for _, d := range a.shape {
		dst = appendWordKey(dst, int64(d.Lower))
	}
	return dst
}

// justBelow turns verbatim elements into bytes that are less, but greater than all lesser elements:
// it subtracts one, and adds more bytes of 0xff than a word or a string can have in a row.
func justBelow(elements []byte) []byte {
	for at := len(elements) - 1; ; at-- { // the last element's tag is not zero, so the borrow stops there
		elements[at]--
		if elements[at] != 0xff {
			return append(elements, "\xff\xff\xff\xff\xff\xff\xff\xff\xff"...)
		}
	}
}

// appendEqualityKey adds nothing for a plain shape, since stored rows lie by the hashes of these keys.
func (a *arrayKeyer) appendEqualityKey(dst, array []byte) []byte {
	header, elements := SplitArray(array)
	return a.appendElements(append(dst, header...), elements)
}

func (a *arrayKeyer) appendElements(dst, elements []byte) []byte {
	if a.verbatim {
		return append(dst, elements...)
	}
	readArray(a.element, elements, &a.elements)
	keys := Key(&a.elements, &a.scratch)
	for i := range keys.Words {
		dst = appendPartKey(dst, keys, i)
	}
	return dst
}
