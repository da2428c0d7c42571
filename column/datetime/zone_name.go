package datetime

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// maxLoadedZones is more than the database has, and bounds what POSIX names can add.
const maxLoadedZones = 1000

var (
	// loadedZones spares building a table for each row that names a zone. Keys are in lower case.
	loadedZones     sync.Map
	loadedZoneCount atomic.Int32
)

// LoadZone returns the zone that has a name of the tz database, in any case, or a
// POSIX specification such as EST5EDT or UTC+3.
func LoadZone(name string) (*Zone, bool) {
	const maxNameBytes = 255
	if len(name) > maxNameBytes {
		return nil, false
	}
	key := strings.ToLower(name)
	if z, ok := loadedZones.Load(key); ok {
		return z.(*Zone), true
	}
	key = strings.Clone(key)
	z := databaseZone(key)
	if z == nil {
		z = posixZone(strings.ToUpper(key))
	}
	if z != nil && loadedZoneCount.Load() < maxLoadedZones {
		loadedZoneCount.Add(1)
		loadedZones.Store(key, z)
	}
	return z, z != nil
}

const (
	posixName   = `(<[^>]*>|[A-Z]*)`
	posixOffset = `([-+]?\d{1,3}(?::[0-5]?\d){0,2})`
	posixDay    = `,(?:M\d\d?\.[1-5]\.[0-6]|J?\d{1,3})(?:/[-+]?[\d:]+)?`
)

var posixForm = regexp.MustCompile(
	`^` + posixName + posixOffset + `(?:(<[^>]*>|[A-Z]+)` + posixOffset + `?(` + posixDay + posixDay + `)?)?$`)

// posixZone reads a specification, whose offsets count westwards.
func posixZone(spec string) *Zone {
	match := posixForm.FindStringSubmatch(spec)
	if match == nil {
		return nil
	}
	standard, summer := strings.Trim(match[1], "<>"), strings.Trim(match[3], "<>")
	var west int64
	for i, field := range strings.Split(strings.TrimLeft(match[2], "+-"), ":") {
		n, _ := strconv.ParseInt(field, 10, 64) // the form allows only a few digits
		west += n * unitMicros[Hour-Unit(i)]
	}
	if west >= maxZoneOffset {
		return nil
	}
	if match[2][0] == '-' {
		west = -west
	}
	if match[3] == "" {
		return FixedZone(spec, standard, -west)
	}
	// The standard library reads such rules only at the end of a zone file, so this is an empty one.
	header := "TZif2" + strings.Repeat("\x00", 15+4*4) + "\x00\x00\x00\x01\x00\x00\x00\x01" + strings.Repeat("\x00", 7)
	rules := "<" + standard + ">" + match[2] + "<" + summer + ">" + match[4] + cmp.Or(match[5], ",M3.2.0,M11.1.0")
	location, err := time.LoadLocationFromTZData(spec, []byte(header+header+"\n"+rules+"\n"))
	if err != nil {
		return nil
	}
	z := tabulate(spec, location, 2098)
	z.ruled = true
	if z.index == nil { // the rules made no sense
		return nil
	}
	return z
}

const maxZoneOffset = 7 * MicrosPerDay

// OffsetZone returns the zone of a bare offset, under the name that PostgreSQL gives it.
func OffsetZone(offset int64) (*Zone, bool) {
	offset -= offset % MicrosPerSecond
	if magnitude(offset) >= maxZoneOffset {
		return nil, false
	}
	east, sign := string(AppendOffset(nil, offset)), '-'
	if offset < 0 {
		sign = '+'
	}
	return FixedZone(fmt.Sprintf("<%s>%c%s", east, sign, east[1:]), east, offset), true
}

// abbreviated returns what an abbreviation stands for: an offset, or else a place that has meant several
// by it. The style's zone has the first say.
func (s *Style) abbreviated(word string) (offset int64, place *Zone, ok bool) {
	if word == "" || !isLetter(word[0]) {
		return 0, nil, false
	}
	if offset, varies, ok := s.TimeZone().meaning(word); varies {
		return 0, s.TimeZone(), true
	} else if ok {
		return offset, nil, true
	}
	word = strings.ToLower(word)
	if name, follows := placeAbbreviations[word]; follows {
		place, ok = LoadZone(name)
		return 0, place, ok
	}
	minutes, ok := zoneAbbreviations[word]
	return minutes * MicrosPerMinute, nil, ok
}

// NamedZone returns the zone of an abbreviation or a name, as AT TIME ZONE takes them.
func (s *Style) NamedZone(name string) (*Zone, error) {
	switch offset, place, ok := s.abbreviated(name); {
	case place != nil:
		return place.called(name), nil
	case ok:
		return FixedZone("", strings.ToUpper(name), offset), nil
	}
	if z, ok := LoadZone(name); ok {
		return z, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
}
