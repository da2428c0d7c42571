package template

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/ascii"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/column/simd"
)

// NumberPrinter prints numbers, and keeps its buffers between them. It is for one goroutine.
type NumberPrinter struct {
	*Number
	buffer []byte

	// digits is the number without its sign, of which next is the first not yet printed.
	digits   []byte
	next     int
	negative bool
	// blanks counts the places that the number does not reach, and place those passed.
	blanks, place int
	// lastShown is the position of the last digit that FM keeps, or -1.
	lastShown int
	// lastPlace is where a sign that follows the digits goes.
	lastPlace           int
	signShown, inNumber bool
}

// AppendDecimal prints an exact number.
func (p *NumberPrinter) AppendDecimal(dst []byte, d decimal.Decimal) []byte {
	switch {
	case p.roman:
		n, _ := d.Int64()
		return p.appendRoman(dst, n)
	case p.scientific:
		return p.appendScientific(dst, d)
	}
	for range p.shift {
		d = d.Mul(decimal.FromInt64(10))
	}
	p.buffer = d.Round(p.after, decimal.HalfAway).AppendText(p.buffer[:0])
	return p.appendPlain(dst, p.after)
}

// AppendFloat prints a float of which so many digits are significant.
func (p *NumberPrinter) AppendFloat(dst []byte, f float64, significant int) []byte {
	switch finite := math.Abs(f) <= math.MaxFloat64; {
	case p.roman:
		return p.appendRoman(dst, int64(math.RoundToEven(min(max(f, 0), maxRoman+1))))
	case !finite && p.scientific:
		return p.AppendDecimal(dst, decimal.FromFloat(f, significant))
	case !finite: // its letters count as digits
		after := max(min(p.after, significant-len(decimal.FromFloat(math.Abs(f), significant).String())), 0)
		p.buffer = decimal.FromFloat(f, significant).AppendText(p.buffer[:0])
		return p.appendPlain(dst, after)
	case p.scientific:
		if !math.Signbit(f) {
			dst = append(dst, ' ')
		}
		return strconv.AppendFloat(dst, f, 'e', p.after, 64)
	}
	f *= math.Pow10(p.shift)
	p.buffer = strconv.AppendFloat(p.buffer[:0], math.Abs(f), 'f', 0, 64)
	after := max(min(p.after, significant-len(p.buffer)), 0)
	p.buffer = strconv.AppendFloat(p.buffer[:0], f, 'f', after, 64)
	return p.appendPlain(dst, after)
}

func (p *NumberPrinter) appendRoman(dst []byte, n int64) []byte {
	const width = 15
	for _, item := range p.items {
		switch start := len(dst); {
		case item.word == "":
			dst = append(dst, item.text...)
		case item.word != "RN":
		case n < 1 || n > maxRoman:
			dst = pad(dst, start, width, '#')
		default:
			dst = appendRoman(dst, n)
			if item.text == "rn" {
				lowerASCII(dst[start:])
			}
			if !p.unpadded {
				dst = pad(dst, start, width, ' ')
			}
		}
	}
	return dst
}

func (p *NumberPrinter) appendScientific(dst []byte, d decimal.Decimal) []byte {
	if !d.IsFinite() {
		return p.appendOverflow(append(dst, ' '), p.before, p.after+len("e+00"))
	}
	p.buffer = d.Abs().AppendText(p.buffer[:0])
	whole, _, _ := bytes.Cut(p.buffer, []byte("."))
	lead := bytes.IndexAny(p.buffer, "123456789")
	exponent := (len(whole) - lead - int(simd.Bit(lead < len(whole)))) * int(simd.Bit(lead >= 0))
	// Digits beyond the one that rounds do not count, and might be more than a numeric has after its point.
	digits := strings.Replace(string(p.buffer[max(lead, 0):]), ".", "", 1)
	if mantissa, err := decimal.Parse(digits[:1] + "." + digits[1:min(len(digits), p.after+2)]); err == nil {
		dst = mantissa.Round(p.after, decimal.HalfAway).AppendText(append(dst, " -"[simd.Bit(d.Sign() < 0)]))
	}
	return appendPadded(append(dst, 'e', "+-"[simd.Bit(exponent < 0)]), int64(max(exponent, -exponent)), 2)
}

func (p *NumberPrinter) appendOverflow(dst []byte, before, after int) []byte {
	dst = append(pad(dst, len(dst), before, '#'), '.')
	return pad(dst, len(dst), after, '#')
}

// appendPlain prints the text in buffer, which has so many digits after its point.
func (p *NumberPrinter) appendPlain(dst []byte, after int) []byte {
	p.begin(after)
	for i := range p.items {
		switch item := &p.items[i]; item.word {
		case "":
			dst = append(dst, item.text...)
		case "9", "0", ".", "D":
			if p.place >= p.blanks && p.next == len(p.digits) && (p.lastShown < 0 || item.word == "0") {
				return dst // a float has run out of digits
			}
			dst = p.appendPlace(p.appendLeadingSign(dst), item.word == "0")
		case ",", "G":
			dst = p.appendIf(dst, p.inNumber, ',')
		case "MI":
			dst = p.appendIf(dst, p.negative, '-')
		case "PL":
			dst = p.appendIf(dst, !p.negative, '+')
		case "SG":
			dst = append(dst, p.sign("+-"))
		case "L":
			dst = append(dst, ' ')
		case "TH":
			if ascii.IsDigit(p.digits[0]) && !p.negative && !p.point {
				dst = appendOrdinal(dst, p.digits, item.text == "TH")
			}
		}
	}
	return dst
}

func (p *NumberPrinter) begin(after int) {
	p.digits, p.negative = bytes.CutPrefix(p.buffer, []byte("-"))
	whole, before := bytes.IndexByte(p.digits, '.'), p.before+p.shift
	if whole < 0 {
		whole = len(p.digits)
	}
	if whole > before {
		p.buffer = p.appendOverflow(p.buffer[:0], before, after)
		p.digits, whole = p.buffer, before
	}
	p.blanks, p.place, p.next, p.inNumber, p.lastShown = before-whole, 0, 0, false, -1
	p.signShown = p.minus || !p.plus && !p.negative && p.unpadded && !p.anchored
	if p.unpadded && p.point && whole < len(p.digits) {
		p.lastShown = max(len(bytes.TrimRight(p.digits, "0"))-1, min(len(p.digits)-1, p.zerosTo-p.blanks))
	}
	p.lastPlace = before + after - 2 + int(simd.Bit(p.blanks > 0 || !p.signShown)+simd.Bit(p.point))
}

func (p *NumberPrinter) sign(pair string) byte { return pair[simd.Bit(p.negative)] }

// appendIf appends c, or else a blank unless the pattern has FM.
func (p *NumberPrinter) appendIf(dst []byte, ok bool, c byte) []byte {
	switch {
	case ok:
		return append(dst, c)
	case p.unpadded:
		return dst
	}
	return append(dst, ' ')
}

// atLoneZero reports whether the next digit is the 0 of 0.5, which is left out.
func (p *NumberPrinter) atLoneZero() bool {
	return !p.zeros && p.next == 0 && p.digits[0] == '0' && p.after != 0
}

// hasNoFraction reports whether FM drops every digit after the point.
func (p *NumberPrinter) hasNoFraction() bool { return p.lastShown >= 0 && p.digits[p.lastShown] == '.' }

func (p *NumberPrinter) appendLeadingSign(dst []byte) []byte {
	reached := p.place >= p.blanks || p.zeros && p.zerosFrom == p.place
	if p.signShown || !reached || p.atLoneZero() && !p.hasNoFraction() || p.anchored && !p.signLeads() {
		return dst
	}
	p.signShown = true
	switch {
	case p.anchored:
		return append(dst, p.sign("+-"))
	case p.brackets:
		return p.appendIf(dst, p.negative, '<')
	}
	return p.appendIf(dst, p.negative, '-')
}

// appendPlace prints one digit or the point, and any sign that follows the last.
func (p *NumberPrinter) appendPlace(dst []byte, forced bool) []byte {
	if p.place < p.blanks {
		p.inNumber = p.zeros && p.zerosFrom <= p.place
		dst = p.appendIf(dst, p.inNumber, '0')
	} else {
		p.inNumber = false
		switch {
		case p.lastShown >= 0 && p.next > p.lastShown && !forced:
		case p.atLoneZero():
			dst = p.appendIf(dst, p.hasNoFraction(), '0')
		default:
			dst, p.inNumber = append(dst, p.digits[p.next]), p.digits[p.next] != '.'
		}
		p.next = min(p.next+1, len(p.digits))
	}
	p.place++
	switch {
	case p.place-1 != p.lastPlace || p.next == p.lastShown:
	case p.brackets && p.signShown:
		dst = p.appendIf(dst, p.negative, '>')
	case p.anchored && !p.signLeads():
		dst = append(dst, p.sign("+-"))
	}
	return dst
}
