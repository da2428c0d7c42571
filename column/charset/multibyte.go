package charset

import (
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// code is a character's bytes, as a big-endian number.
type code uint32

func codeOf(character []byte) (c code) {
	for _, b := range character {
		c = c<<8 | code(b)
	}
	return c
}

func (c code) append(dst []byte) []byte {
	if c > 0xff {
		dst = (c >> 8).append(dst)
	}
	return append(dst, byte(c))
}

// codeRanges lists the first and last codes of some ranges.
type codeRanges [][2]code

func (ranges codeRanges) has(c code) bool {
	return slices.ContainsFunc(ranges, func(r [2]code) bool { return r[0] <= c && c <= r[1] })
}

// departures say where PostgreSQL's table of a Chinese, Japanese or Korean encoding differs from the
// library's, which follows web browsers. With them, a character converts as in PostgreSQL or not at all.
type departures struct {
	// size returns the length of the character that starts with two bytes, of which the first is not ASCII.
	size func(first, second byte) int
	// refuses is true of the codes that PostgreSQL lacks, and of those that it reads
	// otherwise and that are not corrected.
	refuses func(code) bool
	// corrected has PostgreSQL's characters for some codes.
	corrected map[code]rune
	// Some characters have two codes. Where the library writes one of duplicates, PostgreSQL writes one of preferred.
	duplicates, preferred codeRanges
	// unwritable is a range of characters that the library would write otherwise than PostgreSQL does.
	unwritable [2]rune

	once sync.Once
	// alternatives has the preferred and the corrected codes, by character.
	alternatives map[rune]code
}

func twoBytes(_, _ byte) int { return 2 }

var (
	shiftJIS = &departures{
		size: func(first, _ byte) int {
			if first == 0x80 || 0xa1 <= first && first <= 0xdf {
				return 1
			}
			return 2
		},
		refuses: codeRanges{{0x80, 0x80}}.has,
		duplicates: codeRanges{
			{0x8754, 0x875d}, {0x8782, 0x8782}, {0x8784, 0x8784}, {0x878a, 0x878a}, {0xed40, 0xeefc},
		},
		preferred: codeRanges{{0xfa40, 0xfc4b}},
	}
	eucJP = &departures{
		size: func(first, _ byte) int {
			if first == 0x8f {
				return 3
			}
			return 2
		},
		refuses:    codeRanges{{0xf9a1, 0xfcfe}, {0x8fa2b7, 0x8fa2b7}}.has,
		corrected:  map[code]rune{0x8fa2c3: '￤'},
		duplicates: codeRanges{{0xf9a1, 0xfcfe}},
		preferred:  codeRanges{{0x8fb0a1, 0x8fedfe}},
	}
	gbk = &departures{
		size: twoBytes,
		refuses: codeRanges{
			{0x8000, 0x80ff}, {0xa2e3, 0xa2e3}, {0xa3a0, 0xa3a0}, {0xa8bf, 0xa8bf}, {0xa989, 0xa995}, {0xfe50, 0xfefe},
		}.has,
	}
	gb18030 = &departures{
		size: func(_, second byte) int {
			if '0' <= second && second <= '9' {
				return 4
			}
			return 2
		},
		refuses:    func(c code) bool { return c>>8 == 0x80 || c>>24 == 0x80 },
		corrected:  map[code]rune{0xa3a0: '\ue5e5'},
		unwritable: [2]rune{'\ue000', '\ue864'},
	}
	big5 = &departures{
		size: twoBytes,
		refuses: codeRanges{
			{0x8100, 0xa0fe}, {0xa15a, 0xa15a}, {0xa1c3, 0xa1c3}, {0xa1c5, 0xa1c5}, {0xa1fe, 0xa240},
			{0xa2cc, 0xa2cc}, {0xa2ce, 0xa2ce},
			{0xa3c0, 0xa3e1}, {0xc6a1, 0xc8fe}, {0xf9dd, 0xfefe},
		}.has,
		corrected: map[code]rune{
			0xa145: '•', 0xa14e: '､', 0xa1c2: '‾', 0xa1e3: '∼', 0xa1f2: '♁', 0xa1f3: '☉',
			0xa241: '／', 0xa242: '＼', 0xa244: '¥', 0xa246: '¢', 0xa247: '£',
		},
	}
	// The library's table is that of UHC, which has more syllables at lower codes.
	eucKR = &departures{size: twoBytes, refuses: func(c code) bool { return c>>8 < 0xa1 || c&0xff < 0xa1 }}
)

// nextSpecial returns where the first character that is refused or corrected starts and ends.
// If there is none, both are where the whole characters end.
func (d *departures) nextSpecial(src []byte) (from, to int) {
	for from < len(src) {
		if src[from] < utf8.RuneSelf {
			from++
			continue
		}
		var second byte
		if from+1 < len(src) {
			second = src[from+1]
		}
		to = from + d.size(src[from], second)
		if to > len(src) {
			break
		}
		if c := codeOf(src[from:to]); d.refuses(c) || d.corrected[c] != 0 {
			return from, to
		}
		from = to
	}
	return from, from
}

// correctingDecoder applies a charset's departures to the library's decoder.
type correctingDecoder struct{ decoder }

func (d correctingDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for {
		from, to := d.departures.nextSpecial(src[read:])
		n, used, err := d.decoder.Transform(dst[written:], src[read:read+from], true)
		written, read = written+n, read+used
		character := src[read:][:to-from]
		switch r := d.departures.corrected[codeOf(character)]; {
		case err != nil, read == len(src):
			return written, read, err
		case from == to && atEOF:
			return written, read, d.Invalid(src[read:])
		case from == to:
			return written, read, transform.ErrShortSrc
		case r == 0:
			return written, read, d.refuse(character)
		case written+utf8.RuneLen(r) > len(dst):
			return written, read, transform.ErrShortDst
		default:
			written, read = written+utf8.EncodeRune(dst[written:], r), read+len(character)
		}
	}
}

// encode appends text in an encoding, or reports the first character that it lacks.
func (d *departures) encode(library encoding.Encoding, dst, text []byte) (_, lacked []byte) {
	d.once.Do(func() { d.findAlternatives(library) })
	encoder := library.NewEncoder()
	var room [utf8.UTFMax]byte
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		character := text[at : at+size]
		at += size
		if r < utf8.RuneSelf {
			dst = append(dst, character...)
			continue
		}
		n, _, err := encoder.Transform(room[:], character, true)
		c, alternative := codeOf(room[:n]), d.alternatives[r]
		switch {
		case alternative != 0 && (d.corrected[alternative] == r || d.duplicates.has(c)):
			c = alternative
		case err != nil, d.refuses(c), d.corrected[c] != 0, d.unwritable[0] <= r && r <= d.unwritable[1]:
			return nil, character
		}
		dst = c.append(dst)
	}
	return dst, nil
}

func (d *departures) findAlternatives(library encoding.Encoding) {
	d.alternatives = map[rune]code{}
	for _, codes := range d.preferred {
		for c := codes[0]; c <= codes[1]; c++ {
			text, err := library.NewDecoder().Bytes(c.append(nil))
			if r, size := utf8.DecodeRune(text); err == nil && size == len(text) && r != utf8.RuneError {
				d.alternatives[r] = c
			}
		}
	}
	for c, r := range d.corrected {
		d.alternatives[r] = c
	}
}
