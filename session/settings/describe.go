package settings

import "strconv"

// Default returns the value that the setting has unless something changes it.
func (s *Setting) Default() string { return s.initial }

// IsFixed reports whether the setting cannot be changed.
func (s *Setting) IsFixed() bool { return s.assign == nil }

// Type returns "bool", "integer" or "string", by the form of the default.
func (s *Setting) Type() string {
	if s.initial == "on" || s.initial == "off" {
		return "bool"
	} else if _, err := strconv.Atoi(s.initial); err == nil {
		return "integer"
	}
	return "string"
}
