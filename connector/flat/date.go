package flat

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

var (
	namedDate = regexp.MustCompile(`^(\d{1,2}[ -][A-Za-z]{3,9}[ -]|[A-Za-z]{3,9} \d{1,2},? )\d{4}`)
	zoneForm  = regexp.MustCompile(`^ ?(Z|UTC|[+-]\d\d(:?\d\d)?)$`)
)

// momentTraits returns the traits of a date, a timestamp or a time of day, and else isText.
func momentTraits(s string) traits {
	found, rest := dateTraits(s)
	if found == 0 && len(s) >= len("1 May 2000") {
		if date := namedDate.FindString(s); date != "" {
			if _, err := datetime.ParseDate(date); err == nil {
				found, rest = isDate, s[len(date):]
			}
		}
	}
	switch {
	case found == 0:
		if rest, ok := cutClock(s); ok && rest == "" && strings.Count(s, ":") == 2 {
			return isTime
		}
		return isText
	case rest == "":
		return found
	case rest[0] != ' ' && (rest[0] != 'T' || leadingDigits(s) != 4):
		return isText
	}
	rest, ok := cutClock(rest[1:])
	switch {
	case !ok:
	case rest == "":
		return found | hasClock | lacksZone
	case rest == "Z" || zoneForm.MatchString(rest):
		if _, _, err := (*datetime.Style)(nil).ParseTime("time", "00:00"+rest); err == nil {
			return found | hasClock | hasZone
		}
	}
	return isText
}

// dateTraits reads three numbers, of which the first or last is a year of four digits.
func dateTraits(s string) (found traits, rest string) {
	var parts [3]int64
	var lengths [3]int
	var separator byte
	for i := range parts {
		if lengths[i] = leadingDigits(s); lengths[i] == 0 || lengths[i] > 4 {
			return 0, ""
		}
		parts[i], _ = strconv.ParseInt(s[:lengths[i]], 10, 64) // they are digits
		s = s[lengths[i]:]
		if i == 2 {
			break
		}
		if s == "" || s[0] < '-' || s[0] > '/' || i == 1 && s[0] != separator {
			return 0, ""
		}
		separator, s = s[0], s[1:]
	}
	a, b, c := parts[0], parts[1], parts[2]
	if lengths[0] == 4 && lengths[1] <= 2 && lengths[2] <= 2 && a > 0 && datetime.IsDay(a, b, c) {
		return isDate, s
	}
	if lengths[0] > 2 || lengths[1] > 2 || lengths[2] != 4 || c == 0 {
		return 0, ""
	}
	switch dmy, mdy := datetime.IsDay(c, b, a), datetime.IsDay(c, a, b); {
	case dmy && a == b:
		return isDate | sameFirst, s
	case dmy && (!mdy || separator == '.'): // no custom puts the month first with points
		return isDate | dayFirst, s
	case dmy:
		return isDate | eitherFirst, s
	case mdy:
		return isDate | monthFirst, s
	}
	return 0, ""
}

// cutClock cuts H:MM off s, with seconds, up to nine digits more and AM or PM if it has them.
func cutClock(s string) (rest string, ok bool) {
	n := leadingDigits(s)
	hour, _ := strconv.Atoi(s[:min(n, 2)]) // the count is checked below
	s, fields := s[n:], 0
	for ; fields < 2 && len(s) >= 3 && s[0] == ':' && leadingDigits(s[1:]) == 2 && s[1] < '6'; fields++ {
		s = s[3:]
	}
	if fields == 2 && strings.HasPrefix(s, ".") {
		digits := leadingDigits(s[1:])
		if digits == 0 || len(strings.TrimRight(s[1:1+digits], "0")) > 9 {
			return "", false
		}
		s = s[1+digits:]
	}
	if strings.EqualFold(s, " AM") || strings.EqualFold(s, " PM") {
		s, hour = "", hour+11
	}
	return s, n >= 1 && n <= 2 && hour < 24 && fields > 0
}

var (
	// Fields that touch each other must have all their digits.
	formatFields = regexp.MustCompile(
		`(?i)YYYYMMDD|DDMMYYYY|MMDDYYYY|YYMMDD|YYYY|YY|MONTH|MON|MM|DD|HH24|HH12|HH|MI|SS|AM|PM|[^-/.,: T]`)
	layoutFields = map[string]string{
		"YYYYMMDD": "20060102", "DDMMYYYY": "02012006", "MMDDYYYY": "01022006", "YYMMDD": "060102",
		"YYYY": "2006", "YY": "06", "MONTH": "January", "MON": "Jan", "MM": "1", "DD": "2",
		"HH24": "15", "HH12": "3", "HH": "3", "MI": "04", "SS": "05", "AM": "PM", "PM": "PM",
	}
)

// layoutOf turns a date format, written as for to_date, into a layout of package time,
// which unlike to_date takes no value that does not fit it.
func layoutOf(format string) (layout string, err error) {
	layout = formatFields.ReplaceAllStringFunc(format, func(field string) string {
		known, ok := layoutFields[strings.ToUpper(field)]
		if !ok {
			err = sqlerr.New(sqlerr.InvalidParameterValue, `invalid date_format "%s"`, format).
				WithHint("Write it with YYYY, YY, MM, Mon, Month, DD, HH24, HH12, MI, SS and AM, as in 'DD/MM/YYYY'.")
		}
		return known
	})
	return layout, err
}

func layoutTraits(layout string) traits {
	if strings.Contains(layout, "04") {
		return isDate | hasClock | lacksZone
	}
	return isDate
}

// orderOf returns the order of day and month in a date format.
func orderOf(format string) datetime.Order {
	if upper := strings.ToUpper(format); strings.Index(upper, "DD") < strings.Index(upper, "M") {
		return datetime.DMY
	}
	return datetime.MDY
}

// appendMoment appends s in ISO form if it fits the layout, and else as it is.
func appendMoment(dst []byte, s, layout string) []byte {
	if layout != "" {
		if t, err := time.Parse(layout, s); err == nil {
			return t.AppendFormat(dst, "2006-01-02 15:04:05.999999999")
		}
	}
	return append(dst, s...)
}
