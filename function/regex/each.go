package regex

import "unicode/utf8"

// Each visits the matches that start at from or later and do not overlap, for as long as visit returns true.
func (re *Regexp) Each(s string, from int, visit func(match []int) bool) error {
	if err := re.check(s); err != nil {
		return err
	}
	for from <= len(s) {
		match, err := re.Find(s, from)
		if match == nil || err != nil || !visit(match) {
			return err
		}
		if from = match[1]; match[0] == match[1] {
			_, size := utf8.DecodeRuneInString(s[from:])
			from += max(size, 1)
		}
	}
	return nil
}
