package session

import "github.com/tutti-sql/tutti/column/datetime"

// Style returns what the session now adds to the meaning of dates and times.
func (s *Session) Style() *datetime.Style {
	style := s.settings.Style
	if s.txn != nil {
		style.Now = datetime.FromTime(s.txn.began)
	}
	return &style
}
