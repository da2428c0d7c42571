package session

import (
	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/bind"
)

func (c *command) setFunctions(st *bind.SetFunctions) error {
	if err := c.beginWrite(st.Tag); err != nil {
		return err
	}
	c.informOfSkipped(st.Notices)
	if f := st.New; f != nil {
		if err := c.own(&f.About, catalog.FunctionKind, f.Schema); err != nil {
			return err
		}
	}
	for name, overloads := range st.Overloads {
		if err := checkUserSchema(name); err != nil {
			return err
		}
		if err := c.txn.SetFunctions(name, overloads); err != nil {
			return err
		}
	}
	return nil
}
