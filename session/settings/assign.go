package settings

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

func invalid(name, value string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for parameter %q: %q", name, value)
}

// refused is for a value that PostgreSQL honours and Tutti does not.
func refused(name, value string) error { return sqlerr.Unsupported("%s %q", name, value) }

func boolean(store func(*Values, bool)) assigner {
	return func(v *Values, name, value string) (string, error) {
		word := strings.ToLower(value)
		begins := func(full string) bool { return word != "" && strings.HasPrefix(full, word) }
		on := begins("true") || begins("yes") || word == "on" || word == "1"
		off := begins("false") || begins("no") || word == "of" || word == "off" || word == "0"
		if !on && !off {
			return "", sqlerr.New(sqlerr.InvalidParameterValue, "parameter %q requires a Boolean value", name)
		}
		if store != nil {
			store(v, on)
		}
		if on {
			return "on", nil
		}
		return "off", nil
	}
}

func alwaysOn(v *Values, name, value string) (string, error) {
	shown, err := boolean(nil)(v, name, value)
	if shown == "off" {
		return "", refused(name, value)
	}
	return shown, err
}

func integer(least, most int, store func(*Values, int)) assigner {
	return func(v *Values, name, value string) (string, error) {
		n, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil {
			return "", invalid(name, value)
		}
		if n < least || n > most {
			return "", sqlerr.New(sqlerr.InvalidParameterValue,
				"%d is outside the valid range for parameter %q (%d .. %d)", n, name, least, most)
		}
		store(v, n)
		return strconv.Itoa(n), nil
	}
}

func floatDigits(v *Values, name, value string) (string, error) {
	var digits int
	shown, err := integer(-15, 3, func(_ *Values, n int) { digits = n })(v, name, value)
	if err == nil && digits < 1 {
		return "", refused(name, value)
	}
	return shown, err
}

// choice stores the position of the value among the options.
func choice(options []string, store func(*Values, int), unsupported ...string) assigner {
	return func(v *Values, name, value string) (string, error) {
		word := strings.ToLower(value)
		if slices.Contains(unsupported, word) {
			return "", refused(name, value)
		}
		i := slices.Index(options, word)
		if i < 0 {
			return "", invalid(name, value).WithHint("Available values: %s.", strings.Join(options, ", "))
		}
		if store != nil {
			store(v, i)
		}
		return word, nil
	}
}

// choices takes any number of the options, with commas between them.
func choices(options []string, store func(*Values, []string)) assigner {
	one := choice(options, nil)
	return func(v *Values, name, value string) (string, error) {
		var chosen []string
		for _, word := range strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' }) {
			word, err := one(v, name, word)
			if err != nil {
				return "", err
			}
			chosen = append(chosen, word)
		}
		store(v, chosen)
		return strings.Join(chosen, ", "), nil
	}
}

func isolation(store func(v *Values, repeatable bool)) assigner {
	levels := []string{"repeatable read", "read committed", "read uncommitted"}
	return choice(levels, func(v *Values, i int) {
		if store != nil {
			store(v, i == 0)
		}
	}, "serializable")
}

var messageLevels = []string{"debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error"}

func hideMessages(v *Values, level int) {
	v.HideNotices = level > slices.Index(messageLevels, "notice")
	v.HideWarnings = level > slices.Index(messageLevels, "warning")
}

type timeUnit struct {
	name string
	size time.Duration
}

var timeUnits = []timeUnit{
	{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute},
	{"s", time.Second}, {"ms", time.Millisecond}, {"us", time.Microsecond},
	{"", time.Millisecond},
}

// duration takes a time in whole milliseconds, and shows it in the largest unit that fits.
func duration(store func(*Values, time.Duration)) assigner {
	return func(v *Values, name, value string) (string, error) {
		text := strings.TrimSpace(value)
		digits := strings.TrimRight(text, "dhimnsu")
		unit := slices.IndexFunc(timeUnits, func(u timeUnit) bool { return u.name == text[len(digits):] })
		number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		if err != nil || unit < 0 || math.IsNaN(number) {
			return "", invalid(name, value)
		}
		ms := math.RoundToEven(number * float64(timeUnits[unit].size) / float64(time.Millisecond))
		if ms < 0 || ms > math.MaxInt32 {
			return "", sqlerr.New(sqlerr.InvalidParameterValue,
				"%.0f ms is outside the valid range for parameter %q (0 ms .. %d ms)", ms, name, math.MaxInt32)
		}
		d := time.Duration(ms) * time.Millisecond
		if store != nil {
			store(v, d)
		}
		if d == 0 {
			return "0", nil
		}
		fits := timeUnits[slices.IndexFunc(timeUnits, func(u timeUnit) bool { return d%u.size == 0 })]
		return fmt.Sprintf("%d%s", d/fits.size, fits.name), nil
	}
}

// seconds is duration for a setting whose bare numbers are seconds.
func seconds(store func(*Values, time.Duration)) assigner {
	return func(v *Values, name, value string) (string, error) {
		if _, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil {
			value += "s"
		}
		return duration(store)(v, name, value)
	}
}

func noTimeout(v *Values, name, value string) (string, error) {
	shown, err := duration(nil)(v, name, value)
	if err == nil && shown != "0" {
		return "", refused(name, value)
	}
	return shown, err
}

// applicationName keeps to printable ASCII and to the length of a name, as PostgreSQL does.
func applicationName(_ *Values, _, value string) (string, error) {
	const maxBytes = 63
	var clean []byte
	for _, b := range []byte(value[:min(len(value), maxBytes)]) {
		if b < ' ' || b > '~' {
			clean = fmt.Appendf(clean, `\x%02x`, b)
		} else {
			clean = append(clean, b)
		}
	}
	return string(clean), nil
}

// clientEncoding accepts the two encodings that need no conversion.
func clientEncoding(_ *Values, name, value string) (string, error) {
	switch strings.NewReplacer("-", "", "_", "", "'", "").Replace(strings.ToLower(value)) {
	case "utf8", "unicode":
		return "UTF8", nil
	case "sqlascii":
		return "SQL_ASCII", nil
	}
	return "", refused(name, value)
}

// listedName matches the first name of a list, and the comma after it.
var listedName = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")*)"|([^\s,"]+))\s*(,|$)`)

func searchPath(v *Values, name, value string) (string, error) {
	v.SearchPath = nil
	for rest, more := value, strings.TrimSpace(value) != ""; more; {
		match := listedName.FindStringSubmatch(rest)
		if match == nil {
			return "", invalid(name, value).WithDetail("List syntax is invalid.")
		}
		v.SearchPath = append(v.SearchPath, strings.ReplaceAll(match[1], `""`, `"`)+lowerASCII(match[2]))
		rest, more = rest[len(match[0]):], match[3] == ","
	}
	return value, nil
}

func lowerASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}
