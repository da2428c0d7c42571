package flat

import (
	"strings"
	"time"

	"github.com/tutti-sql/tutti/column"
)

// traits are what can be told from how values are written. A column has those of all its values.
type traits uint32

const (
	isText traits = 1 << iota
	isBool
	isNumber
	isDate
	isTime
	isDocument
	// isMissing marks a word such as NA, which is null among values of one class and else text.
	isMissing
	// isCode is no class of columns. It tells a field such as an address from a name in a header.
	isCode

	// A number with a mark in it reads only with a decimal point, only with a
	// decimal comma, or with either, as 1.234 and 1,234 do.
	needsPoint
	needsComma
	eitherPoint
	eitherComma
	// provesComma marks a number with a decimal comma that is unlikely to be a list or a code, as 0,5 is.
	provesComma
	// isWide marks a number that no scaled word holds.
	isWide
	// isGrouped marks a number that SQL cannot read as it stands, and isOdd one that is written
	// (5), 5- or as an IP address. That is no number unless its column has an ordinary one.
	isGrouped
	isOdd
	isOrdinary

	dayFirst
	monthFirst
	eitherFirst
	// sameFirst marks a date such as 05/05/2024.
	sameFirst
	hasClock
	hasZone
	lacksZone

	// isUntidy marks a blank, or spaces around a value.
	isUntidy

	classes = isText | isBool | isNumber | isDate | isTime | isDocument
)

// profile sums up the values of a column.
type profile struct {
	traits traits
	// whole and scale are the most digits before and after the decimal mark, if that
	// is a point and if it is a comma.
	whole, scale [2]int
	// doubt is the first value that has two readings.
	doubt  place
	sample sample
}

// place is a value and where it stands.
type place struct {
	value, path string
	line        int64
}

func (p *profile) add(other *profile) {
	p.traits |= other.traits
	p.sample.add(&other.sample)
	for i := range p.whole {
		p.whole[i], p.scale[i] = max(p.whole[i], other.whole[i]), max(p.scale[i], other.scale[i])
	}
	if p.doubt.value == "" ||
		other.doubt.path == p.doubt.path && other.doubt.value != "" && other.doubt.line < p.doubt.line {
		p.doubt = other.doubt
	}
}

// observeAll takes in a batch of values, and returns the row that became the doubt, or -1.
func (p *profile) observeAll(values *column.Vector, layout string) (doubt int) {
	doubt = -1
	for i := 0; i < values.Len(); i++ {
		if layout == "" {
			if i = p.skipUsual(values, i); i == values.Len() {
				break
			}
		}
		if !values.IsNull(i) && p.observe(values.Text(i), layout) {
			doubt = i
		}
	}
	return doubt
}

// observe takes in one value, and reports whether that became the doubt.
func (p *profile) observe(value, layout string) bool {
	s := trim(value)
	var found traits
	if s != "" {
		found = p.classify(s, layout)
	}
	if len(s) != len(value) || s == "" {
		found |= isUntidy
	}
	p.traits |= found
	if found&(eitherPoint|eitherComma|eitherFirst|needsComma) == 0 || p.doubt.value != "" {
		return false
	}
	p.doubt.value = strings.Clone(s)
	return true
}

func trim(s string) string {
	if s != "" && s[0]-'!' < 94 && s[len(s)-1]-'!' < 94 {
		return s
	}
	return strings.TrimSpace(s)
}

func (p *profile) classify(s, layout string) traits {
	if layout != "" {
		if _, err := time.Parse(layout, s); err == nil {
			return layoutTraits(layout)
		}
	}
	if found := p.anyNumber(s); found != 0 {
		return found
	}
	switch {
	case s == "t", s == "f", strings.EqualFold(s, "true"), strings.EqualFold(s, "false"):
		return isBool
	case s == "NaN", isInfinity(s):
		return isNumber | isWide
	case isMissingWord(s):
		return isMissing
	}
	return momentTraits(s)
}

func isInfinity(s string) bool {
	s = strings.TrimPrefix(s, "-")
	return s == "Infinity" || s == "Inf" || s == "inf"
}

// classOf returns which of the classes one value is of, or isMissing, or 0 if it is blank.
func classOf(value, layout string) traits {
	var p profile
	p.observe(value, layout)
	return p.traits & (classes | isMissing)
}
