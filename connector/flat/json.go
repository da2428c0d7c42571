package flat

import (
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/function"
)

const oneObjectHint = "Each line must hold one whole object. jq -c . turns other JSON into that, " +
	"and jq -c '.[]' an array of objects."

// objects is the part of a splitter whose records are JSON objects, one on each line.
type objects struct {
	lines
	parser document.Parser
	keys
}

// object returns a line of the batch if that is a valid object.
func (o *objects) object(row int) (string, *sqlerr.Error) {
	line := document.View(o.data[o.starts[row]:o.ends[row]])
	if err := column.CheckUTF8(line); err != nil {
		return "", sqlerr.From(err)
	}
	if err := o.parser.Check(line); err != nil {
		return "", sqlerr.From(err).WithHint(oneObjectHint)
	}
	if kind := document.KindOf(line); kind != document.Object {
		return "", connector.BadFormat("line holds a JSON %s, not an object", kind).WithHint(oneObjectHint)
	}
	return line, nil
}

// keys numbers the keys of objects.
type keys struct {
	names   []string
	numbers map[string]int
}

// find returns the number of a quoted key, or -1. It tries the guess first.
func (k *keys) find(quoted string, guess int) int {
	name := quoted[1 : len(quoted)-1]
	if strings.IndexByte(name, '\\') >= 0 {
		name = document.Unquote(quoted)
	}
	if guess < len(k.names) && k.names[guess] == name {
		return guess
	}
	if number, ok := k.numbers[name]; ok {
		return number
	}
	return -1
}

// number returns the number of a name, which it adds if it is new.
func (k *keys) number(name string) int {
	number, ok := k.numbers[name]
	if !ok {
		if k.numbers == nil {
			k.numbers = map[string]int{}
		}
		number, name = len(k.names), strings.Clone(name)
		k.names, k.numbers[name] = append(k.names, name), number
	}
	return number
}

// profileObjects profiles the values of each key in a block.
func profileObjects(b *block, lineBreak byte, layout string) {
	o := objects{lines: lines{lineBreak: lineBreak}}
	o.Reset(b.data)
	for o.cut(1) > 0 && len(o.names) <= maxFields {
		b.rows++
		object, err := o.object(0)
		if err != nil {
			continue // the job will meet it
		}
		field := -1
		for key, value := range document.Items(object) {
			if field = o.find(key, field+1); field < 0 {
				field = o.number(document.Unquote(key))
				b.profiles = append(b.profiles, profile{})
			}
			if p := &b.profiles[field]; p.observeJSON(value, layout) {
				p.doubt.line = b.lineAt(o.starts[0], lineBreak)
			}
		}
	}
	b.names = o.names
}

// observeJSON is observe for a JSON value. A string may be a date, but is never a number.
func (p *profile) observeJSON(value, layout string) bool {
	switch document.KindOf(value) {
	case document.Null:
	case document.Boolean:
		p.traits |= isBool
	case document.Number:
		found := p.number(value) &^ (eitherPoint | needsPoint)
		if found&isNumber == 0 {
			found = isNumber | isWide
		}
		p.traits |= found
	case document.String:
		if p.traits&isText != 0 {
			break
		}
		text := document.Unquote(value)
		if class := classOf(text, layout); class == isDate || class == isTime || class == isMissing {
			return p.observe(text, layout)
		}
		p.traits |= isText
	default:
		p.traits |= isDocument
	}
	return false
}

// members splits objects into the values of the set's fields.
type members struct {
	objects
	set *connector.FileSet
	// labels stand in for absent keys.
	labels map[string]string
	// texts has a vector for each field that is wanted.
	texts []*column.Vector
}

func newMembers(set *connector.FileSet, f *connector.File, wanted []int) *members {
	m := &members{
		objects: objects{lines: lines{lineBreak: f.Break}}, set: set, labels: f.PathValues,
		texts: make([]*column.Vector, len(set.Fields)),
	}
	for _, field := range set.Fields {
		m.number(field.Name)
	}
	for _, i := range wanted {
		if !set.Fields[i].FromPath {
			m.texts[i] = new(column.Vector)
		}
	}
	return m
}

func (m *members) Split(limit int, bad func(int, *sqlerr.Error)) int {
	rows := m.cut(limit)
	for i, v := range m.texts {
		if v == nil {
			continue
		}
		absent := column.Null
		if label, ok := m.labels[m.names[i]]; ok {
			absent = column.TextValue(label)
		}
		v.Fill(column.Text.Type(), absent, rows)
		v.Const = false
		v.EnsureNulls()
	}
	for row := range rows {
		if err := m.splitObject(row); err != nil {
			bad(row, err)
		}
	}
	return rows
}

func (m *members) splitObject(row int) *sqlerr.Error {
	object, fault := m.object(row)
	if fault != nil {
		return fault
	}
	field := -1
	for key, value := range document.Items(object) {
		if field = m.find(key, field+1); field < 0 && m.set.Strict {
			return connector.BadFormat("key %s is not among the columns", connector.Printable([]byte(key), shownBytes))
		}
		if field < 0 || m.texts[field] == nil {
			continue
		}
		v := m.texts[field]
		v.Nulls[row] = value == "null"
		if v.Nulls[row] {
			continue
		}
		data, err := function.AppendJSONInput(v.Data, value, m.set.Fields[field].Type)
		if err != nil {
			return sqlerr.From(err)
		}
		start := len(v.Data)
		v.Data = data
		v.SetTail(row, start)
	}
	return nil
}

func (m *members) Text(field int) *column.Vector { return m.texts[field] }
