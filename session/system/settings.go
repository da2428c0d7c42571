package system

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/session/settings"
)

// setting is a row of pg_settings.
type setting struct {
	*settings.Setting
	value, reset string
}

func settingTable(c *Catalog) table {
	var all []setting
	for s, value := range c.Settings.All() {
		reset, _ := c.Initial.Get(s.Name)
		all = append(all, setting{s, value, reset})
	}
	return tableOf(all, fields[setting]{
		"name":       func(s *setting) column.Value { return text(s.Name) },
		"setting":    func(s *setting) column.Value { return text(s.InUnit(s.value)) },
		"unit":       func(s *setting) column.Value { return onlyIf(s.Unit != "", text(s.Unit)) },
		"short_desc": func(s *setting) column.Value { return text(s.Description) },
		"context":    func(s *setting) column.Value { return text(either(s.IsFixed(), "internal", "user")) },
		"vartype":    func(s *setting) column.Value { return text(s.Type()) },
		"source": func(s *setting) column.Value {
			return text(either(s.value != s.reset, "session", either(s.reset != s.Default(), "client", "default")))
		},
		"boot_val":  func(s *setting) column.Value { return text(s.InUnit(s.Default())) },
		"reset_val": func(s *setting) column.Value { return text(s.InUnit(s.reset)) },
	}).with(map[string]column.Value{"pending_restart": boolean(false)})
}

func declareSettings(t *functionTable) {
	t.scalar("current_setting", takes(tText), tText, (*Catalog).currentSetting)
	t.scalar("current_setting", takes(tText, tBool), tText, (*Catalog).currentSetting)
	set := t.scalar("set_config", takes(tText, tText, tBool), tText, (*Catalog).setConfig)
	set.seesNulls, set.volatile = true, true
}

func (c *Catalog) currentSetting(args []column.Value) (column.Value, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, found := c.configured.Get(args[0].Bytes)
	if found || flagAt(args, 1) {
		return onlyIf(found, text(value)), nil
	}
	_, err := settings.Find(args[0].Bytes)
	return column.Null, err
}

// setConfig takes a null value for the one to which RESET returns.
func (c *Catalog) setConfig(args []column.Value) (column.Value, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	name, value := args[0].Bytes, args[1].Bytes
	if args[1].Null {
		value, _ = c.Initial.Get(name)
	}
	changed, err := c.With(c.configured, name, value)
	if err != nil {
		return column.Null, err
	}
	c.configured = changed
	c.Set(name, value, flagAt(args, 2))
	value, _ = changed.Get(name)
	return text(value), nil
}
