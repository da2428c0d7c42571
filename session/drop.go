package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/storage"
)

func (c *command) drop(st *bind.Drop) (string, error) {
	tag := "DROP " + strings.ToUpper(string(st.Kind))
	if err := c.beginWrite(tag); err != nil {
		return "", err
	}
	c.informOfSkipped(st.Notices)
	also, err := c.dropObjects(st)
	if err == nil && len(also) > 0 {
		c.notify(Notice, c.cascadeNotice(also))
	}
	return tag, err
}

// dropObjects returns the relations that went with those named.
func (c *command) dropObjects(st *bind.Drop) (also []storage.Dropped, err error) {
	var ids []catalog.ID
	for _, object := range st.Objects {
		switch {
		case object.Schema == systemSchema:
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist,
				"cannot drop %s %s because it is required by the database system", st.Kind, cmp.Or(object.Name.Name, object.Schema))
		case st.Kind == catalog.SchemaKind:
			if err := c.dropSchemaEnums(object.Schema, st.Cascade); err != nil {
				return nil, err
			}
			contents, err := c.txn.DropSchema(object.Schema, st.Cascade)
			if err != nil {
				return nil, err
			}
			also = append(also, contents...)
		default:
			ids = append(ids, object.ID)
		}
	}
	if ids == nil {
		return also, nil
	}
	return c.txn.DropAll(ids, st.Cascade)
}

func (c *command) cascadeNotice(also []storage.Dropped) *sqlerr.Error {
	var objects []string
	for _, dropped := range also {
		name := format.Identifier(dropped.Name.Name)
		if !slices.Contains(c.settings.SearchPath, dropped.Name.Schema) && !dropped.Name.IsTemporary() {
			name = format.Identifier(dropped.Name.Schema) + "." + name
		}
		objects = append(objects, dropped.Called(name))
	}
	return sqlerr.DropCascades(objects)
}
