package session

import (
	"github.com/tutti-sql/tutti/session/settings"
	"github.com/tutti-sql/tutti/sql/bind"
)

func (c *command) set(st *bind.Set) (string, error) {
	tag := "SET"
	if st.Reset {
		tag = "RESET"
	}
	if st.Name == "" {
		c.resetAll()
		return tag, nil
	}
	setting, err := settings.Find(st.Name)
	if err != nil {
		return "", err
	}
	value, _ := c.initial.Get(st.Name)
	if len(st.Values) > 0 {
		if value, err = setting.Join(st.Values); err != nil {
			return "", err
		}
	}
	if st.Local && !c.inBlock() {
		c.notify(Warning, errNeedsBlock("SET LOCAL"))
	}
	return tag, c.assign(st.Name, value, st.Local || setting.PerTransaction)
}

// assign changes a setting until the transaction ends if local, and else beyond a commit.
func (s *Session) assign(name, value string, local bool) error {
	changed, err := s.with(s.settings, name, value)
	if err != nil {
		return err
	}
	if err := s.checkModes(changed); err != nil {
		return err
	}
	s.settings = changed
	if !local {
		s.txn.onCommit, err = s.with(s.txn.onCommit, name, value)
	}
	return err
}

// resetAll leaves the role as it is.
func (s *Session) resetAll() {
	s.settings, s.txn.onCommit = s.initial.WithModesOf(s.settings, "").
		WithRolesOf(s.settings), s.initial.WithRolesOf(s.txn.onCommit)
}

func showColumns(st *bind.Show) ([]Column, error) {
	if st.Name == "all" {
		return textColumns("name", "setting", "description"), nil
	}
	setting, err := settings.Find(st.Name)
	if err != nil {
		return nil, err
	}
	return textColumns(setting.Name), nil
}

func (c *command) show(st *bind.Show) error {
	columns, err := showColumns(st)
	if err != nil {
		return err
	}
	if value, found := c.settings.Get(st.Name); found {
		return sendText(c.client, columns, []string{value})
	}
	var names, values, descriptions []string
	for setting, value := range c.settings.All() {
		names = append(names, setting.Name)
		values = append(values, value)
		descriptions = append(descriptions, setting.Description)
	}
	return sendText(c.client, columns, names, values, descriptions)
}

// discard has no work for PLANS, as none are kept.
func (c *command) discard(st *bind.Discard) error {
	switch st.Target {
	case "PLANS":
		return nil
	case "SEQUENCES":
		c.drawn.forget()
		return nil
	case "TEMP":
		return c.discardTemporary()
	}
	if err := c.outsideBlock("DISCARD ALL"); err != nil {
		return err
	}
	c.settings, c.txn.onCommit = c.initial.WithModesOf(c.settings, ""), c.initial
	c.closeCursors(everyCursor)
	c.deallocateAll()
	c.drawn.forget()
	return c.discardTemporary()
}
