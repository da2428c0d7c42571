package record

import (
	"encoding/json"

	"github.com/tutti-sql/tutti/column"
)

func (d decoder) decodeType(data []byte, into *column.Type) (err error) {
	var stored column.StoredType
	if err := unmarshalStrictly(data, &stored); err != nil {
		return err
	}
	*into, err = stored.Load(d.known.FindType)
	return err
}

// enumDefinition is an enum's descriptor in the record of the enum itself. All other records only name it.
type enumDefinition column.Type

func (t *enumDefinition) MarshalJSON() ([]byte, error) {
	return json.Marshal(column.Type(*t).Enumeration())
}

func (t *enumDefinition) UnmarshalJSON(data []byte) error {
	var e column.Enumeration
	if err := unmarshalStrictly(data, &e); err != nil {
		return err
	}
	if err := e.Check(); err != nil {
		return err
	}
	*t = enumDefinition(e.Type())
	return nil
}
