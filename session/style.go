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

// inStyle returns the columns with the types in which a client is to print them.
func (s *Session) inStyle(columns []Column) []Column {
	if s.settings.Style.IsDefault() {
		return columns
	}
	style, styled := s.Style(), make([]Column, len(columns))
	for i, c := range columns {
		c.Type = c.Type.In(style)
		styled[i] = c
	}
	return styled
}
