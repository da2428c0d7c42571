package settings

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Default returns the value that the setting has unless something changes it.
func (s *Setting) Default() string { return s.initial }

// IsFixed reports whether the setting cannot be changed.
func (s *Setting) IsFixed() bool { return s.assign == nil }

// Type returns "bool", "integer", "real" or "string", by the unit or the form of the default.
func (s *Setting) Type() string {
	if s.Unit == "s" {
		return "real"
	}
	if s.initial == "on" || s.initial == "off" {
		return "bool"
	} else if _, err := strconv.Atoi(s.initial); err == nil {
		return "integer"
	}
	return "string"
}

// InUnit turns a value as SHOW prints it into a number of the setting's Unit, if it has one.
func (s *Setting) InUnit(shown string) string {
	if s.Unit == "" {
		return shown
	}
	size := func(name string) time.Duration {
		return timeUnits[slices.IndexFunc(timeUnits, func(u timeUnit) bool { return u.name == name })].size
	}
	unit := strings.TrimLeft(shown, "0123456789")
	count, _ := strconv.Atoi(strings.TrimSuffix(shown, unit)) // duration has printed it
	return strconv.FormatFloat(float64(time.Duration(count)*size(unit))/float64(size(s.Unit)), 'f', -1, 64)
}
