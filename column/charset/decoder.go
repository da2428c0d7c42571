package charset

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

var replacement = []byte(string(utf8.RuneError))

// decoder is a library's decoder of longer characters, but fails where that would write U+FFFD.
type decoder struct {
	transform.Transformer
	*Charset
}

func (d decoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = d.Transformer.Transform(dst, src, atEOF)
	for good, used := 0, 0; ; {
		n := bytes.Index(dst[good:written], replacement)
		if n < 0 {
			return written, read, err
		}
		// Decoding again with no more room than that tells which bytes were replaced.
		_, before, _ := d.Transformer.Transform(dst[good:good+n], src[used:], atEOF)
		good, used = good+n, used+before
		_, size, _ := d.Transformer.Transform(dst[good:good+len(replacement)], src[used:], atEOF)
		own, lacked := d.Encode(nil, replacement)
		if lacked != nil || !bytes.HasPrefix(src[used:], own) {
			return good, used, d.refuse(src[used : used+size])
		}
		good, used = good+len(replacement), used+len(own) // the text itself has U+FFFD
	}
}

func (c *Charset) refuse(character []byte) error {
	if len(character) > 1 && c != UTF16BE && c != UTF16LE {
		return untranslatable(character, c.Name, "UTF8")
	}
	return c.Invalid(character)
}
