package session

import (
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
)

func (c *command) setFunctions(st *bind.SetFunctions) error {
	if err := c.beginWrite(st.Tag); err != nil {
		return err
	}
	for _, message := range st.Notices {
		c.notify(Notice, sqlerr.New(sqlerr.SuccessfulCompletion, "%s", message))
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
