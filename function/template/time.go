package template

import (
	"strings"
)

// field is what a keyword of a date's pattern stands for.
type field uint8

const (
	literalField field = iota
	hour12
	hour24
	minute
	second
	secondOfDay
	fraction
	meridiem
	year
	yearWithComma
	isoYear
	month
	romanMonth
	dayOfYear
	isoDayOfYear
	day
	weekOfMonth
	week
	isoWeek
	century
	julianDay
	quarter

	// An interval has none of these.
	era
	monthName
	weekdayName
	weekday
	isoWeekday
	zoneName
	zoneHours
	zoneMinutes
	zoneOffset
)

// keyword is a word of a date's pattern. Its width is that of a padded value.
type keyword struct {
	name  string
	field field
	width int
}

// keywords has each word before those that it starts with.
var keywords = []keyword{
	{"A.D.", era, 4}, {"A.M.", meridiem, 4}, {"AD", era, 2}, {"AM", meridiem, 2}, {"B.C.", era, 4}, {"BC", era, 2},
	{"CC", century, 2}, {"DAY", weekdayName, 9}, {"DDD", dayOfYear, 3}, {"DD", day, 2}, {"DY", weekdayName, 3},
	{"D", weekday, 1},
	{"FF1", fraction, 1}, {"FF2", fraction, 2}, {"FF3", fraction, 3}, {"FF4", fraction, 4}, {"FF5", fraction, 5},
	{"FF6", fraction, 6},
	{"HH24", hour24, 2}, {"HH12", hour12, 2}, {"HH", hour12, 2},
	{"IDDD", isoDayOfYear, 3}, {"ID", isoWeekday, 1}, {"IW", isoWeek, 2},
	{"IYYY", isoYear, 4}, {"IYY", isoYear, 3}, {"IY", isoYear, 2}, {"I", isoYear, 1}, {"J", julianDay, 1},
	{"MI", minute, 2}, {"MM", month, 2}, {"MONTH", monthName, 9}, {"MON", monthName, 3}, {"MS", fraction, 3},
	{"OF", zoneOffset, 2}, {"P.M.", meridiem, 4}, {"PM", meridiem, 2}, {"Q", quarter, 1}, {"RM", romanMonth, 4},
	{"SSSSS", secondOfDay, 1}, {"SSSS", secondOfDay, 1}, {"SS", second, 2},
	{"TZH", zoneHours, 2}, {"TZM", zoneMinutes, 2}, {"TZ", zoneName, 0}, {"US", fraction, 6}, {"WW", week, 2},
	{"W", weekOfMonth, 1},
	{"Y,YYY", yearWithComma, 5}, {"YYYY", year, 4}, {"YYY", year, 3}, {"YY", year, 2}, {"Y", year, 1},
}

var (
	monthNames = []string{
		"JANUARY", "FEBRUARY", "MARCH", "APRIL", "MAY", "JUNE", "JULY", "AUGUST", "SEPTEMBER", "OCTOBER",
		"NOVEMBER", "DECEMBER",
	}
	weekdayNames = []string{"SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY"}
	// pairs has the two words of an era or a meridiem by their width.
	pairs = map[field]map[int][]string{
		era:      {2: {"AD", "BC"}, 4: {"A.D.", "B.C."}},
		meridiem: {2: {"AM", "PM"}, 4: {"A.M.", "P.M."}},
	}
)

// timeItem is a keyword with its modifiers, or a literal.
type timeItem struct {
	keyword
	// text is the literal, or the keyword as it was written.
	text   string
	quoted bool
	// words are those that the field chooses from, if it is not a number.
	words []string
	// capitals is how many letters of a word are in upper case.
	capitals int
	unpadded bool
	// translated is TM, which in the C locale only leaves names unpadded.
	translated bool
	ordinal    string // "TH", "th" or none
}

// Time is a compiled pattern for dates, times and intervals. It never changes.
type Time struct {
	items []timeItem
	// exactFrom is the first item after FX.
	exactFrom int
}

// CompileTime compiles a pattern. Whatever is not a keyword stands for itself.
func CompileTime(pattern string) *Time {
	pattern = strings.Clone(pattern)
	t := &Time{exactFrom: len(pattern)}
	for pattern != "" {
		var item timeItem
		if pattern, item.unpadded = cutWord(pattern, "FM"); !item.unpadded {
			pattern, item.translated = cutWord(pattern, "TM")
		}
		if rest, ok := cutWord(pattern, "FX"); ok || pattern == "" {
			pattern = rest
			if ok {
				t.exactFrom = min(t.exactFrom, len(t.items))
			}
			continue
		}
		if rest, ok := item.cutKeyword(pattern); ok {
			pattern = rest
		} else {
			item.text, pattern, item.quoted = cutLiteral(pattern)
		}
		t.items = append(t.items, item)
	}
	return t
}

func (item *timeItem) cutKeyword(pattern string) (rest string, ok bool) {
	for _, k := range keywords {
		if !hasPrefixFold(pattern, k.name) {
			continue
		}
		switch written, lower := pattern[:len(k.name)], strings.ToLower(k.name); {
		case written == k.name:
			item.capitals = len("SEPTEMBER")
		case written == k.name[:1]+lower[1:] && (k.field == monthName || k.field == weekdayName):
			item.capitals = 1
		case written != lower:
			continue
		}
		item.keyword, item.text, item.words = k, pattern[:len(k.name)], pairs[k.field][k.width]
		switch k.field {
		case monthName:
			item.words = monthNames
		case weekdayName:
			item.words = weekdayNames
		}
		pattern = pattern[len(k.name):]
		if rest, ok = cutWord(pattern, "TH"); ok {
			item.ordinal = pattern[:2]
			return rest, true
		}
		return strings.TrimPrefix(pattern, "SP"), true
	}
	return pattern, false
}
