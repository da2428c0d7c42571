package migrate

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column"
)

// format1Type is how format 1 spelled a type, wherever one occurs.
type format1Type struct {
	Kind       int
	Array      bool
	Scale      int16
	Length     int32
	Definition format1Definition
	Collation  string
}

// format1OIDs gives the OID of each of format 1's kinds.
var format1OIDs = [...]uint32{
	705, 16, 21, 23, 20, 700, 701, 1700, 25, 1043, 1042, 1082, 1114, 1186, 1184, 1083, 1266, 17, 2950, 114, 3802,
	format1EnumOID, format1RecordOID, 26, 28, 19, 18, 2205, 2206, 24, 2202, 4089, 4096, 22, 30, 1033, 194, 4072,
}

const format1EnumOID, format1RecordOID = 3500, 2249

var errDamagedType = errors.New("a type's definition is damaged")

func (old format1Type) convert() (t column.Type, err error) {
	if old.Kind < 0 || old.Kind >= len(format1OIDs) {
		return t, errDamagedType
	}
	switch oid := format1OIDs[old.Kind]; {
	case oid == format1EnumOID:
		e, err := old.Definition.enum()
		if err != nil {
			return t, err
		}
		t = e.Type()
	case oid == format1RecordOID && old.Definition == "":
		t = column.Record.Type()
	case oid == format1RecordOID:
		t, err = old.Definition.record()
	default:
		t, _ = column.TypeOf(oid)
	}
	t.Scale, t.Length, t.Collation = old.Scale, old.Length, old.Collation
	if old.Array {
		t = column.ArrayOf(t)
	}
	return t, err
}

// format1Definition describes an enum or a record. Each of its parts is a length, a colon and the bytes.
type format1Definition string

func (d format1Definition) parts() (parts []string, _ error) {
	for rest := string(d); rest != ""; {
		digits, after, _ := strings.Cut(rest, ":")
		length, err := strconv.Atoi(digits)
		if err != nil || length < 0 || length > len(after) {
			return nil, errDamagedType
		}
		parts, rest = append(parts, after[:length]), after[length:]
	}
	return parts, nil
}

// enum reads a name, two OIDs and the labels. Format 1's values are their labels' positions,
// which become the labels' IDs, so no row changes.
func (d format1Definition) enum() (e column.Enumeration, _ error) {
	parts, err := d.parts()
	if err != nil || len(parts) < 3 {
		return e, errDamagedType
	}
	oid, oidErr := strconv.ParseUint(parts[1], 10, 32)
	arrayOID, arrayErr := strconv.ParseUint(parts[2], 10, 32)
	e = column.Enumeration{Name: parts[0], OID: uint32(oid), ArrayOID: uint32(arrayOID), Labels: column.NewLabels(parts[3:]...)}
	return e, errors.Join(oidErr, arrayErr)
}

// record reads an empty part, and then a name, kind, array flag and definition for each field.
func (d format1Definition) record() (t column.Type, _ error) {
	parts, err := d.parts()
	if err != nil || len(parts)%4 != 1 {
		return t, errDamagedType
	}
	var fields []column.Field
	for parts = parts[1:]; len(parts) > 0; parts = parts[4:] {
		old := format1Type{Array: parts[2] == "true", Definition: format1Definition(parts[3])}
		if old.Kind, err = strconv.Atoi(parts[1]); err != nil {
			return t, err
		}
		field := column.Field{Name: parts[0]}
		if field.Type, err = old.convert(); err != nil {
			return t, err
		}
		fields = append(fields, field)
	}
	return column.RecordOf(fields...), nil
}

// convertTypes rewrites each enum's record, and each type within the other records, as the JSON of today's types.
func convertTypes(records Records) error {
	for name, record := range records {
		var err error
		switch {
		case strings.HasPrefix(name, "menum/"):
			records[name], err = convertMeta(record, convertEnum)
		case strings.HasPrefix(name, "mfunction/"):
			records[name], err = convertMeta(record, convertTypesIn)
		case !strings.HasPrefix(name, "m") && bytes.Contains(record, []byte(`"Array":`)):
			records[name], err = convertTypesIn(record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// convertMeta converts a meta value, which is stored as a JSON string of base64.
func convertMeta(record []byte, convert func([]byte) ([]byte, error)) ([]byte, error) {
	var value []byte
	err := json.Unmarshal(record, &value)
	if err == nil {
		value, err = convert(value)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

func convertEnum(definition []byte) ([]byte, error) {
	e, err := format1Definition(definition).enum()
	if err != nil {
		return nil, err
	}
	return json.Marshal(e)
}

// convertTypesIn converts the types in a JSON value, which it knows by their keys.
func convertTypesIn(value []byte) (_ []byte, err error) {
	var object map[string]json.RawMessage
	var list []json.RawMessage
	switch {
	case !bytes.Contains(value, []byte(`"Array":`)):
	case json.Unmarshal(value, &list) == nil:
		for i := range list {
			if list[i], err = convertTypesIn(list[i]); err != nil {
				return nil, err
			}
		}
		return json.Marshal(list)
	case json.Unmarshal(value, &object) != nil:
	case object["Kind"] != nil && object["Array"] != nil && object["Length"] != nil:
		var old format1Type
		if err := json.Unmarshal(value, &old); err != nil {
			return nil, err
		}
		t, err := old.convert()
		if err != nil {
			return nil, err
		}
		return json.Marshal(t)
	default:
		for key := range object {
			if object[key], err = convertTypesIn(object[key]); err != nil {
				return nil, err
			}
		}
		return json.Marshal(object)
	}
	return value, nil
}
