package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// The builders here write loose text, whose keys the parser then sorts and makes distinct.
func declareJSONEdits(t *table) {
	edit := func(name string, build jsonBuilder, doc string, args ...column.Type) {
		t.scalar(name, append(takes(tJSONB), args...), tJSONB, nil, doc).styled(build.new)
	}
	path := arrayOf(tText)
	edit("||", concatenateJSON, "Merges two objects, or joins two arrays.", tJSONB)
	edit("-", deleteKeys, "Drops a key, or string elements.", tText)
	edit("-", deleteKeys, "Drops keys, or string elements.", path)
	edit("-", deleteElement, "Drops an element.", tInt4)
	edit("#-", editPath(deleteAt, deleteAt), "Drops the value at a path.", path)
	for _, args := range [][]column.Type{takes(path, tJSONB), takes(path, tJSONB, tBool)} {
		edit("jsonb_set", editPath(createAt, replaceAt),
			"Replaces, or unless told otherwise adds, the value at a path.", args...)
		edit("jsonb_insert", editPath(insertBefore, insertAfter),
			"Inserts a value before, or after, the one at a path.", args...)
	}
}

func concatenateJSON(_ *jsonWriter, dst []byte, args []*column.Vector, row int) ([]byte, error) {
	sides, brackets := [2]string{args[0].Text(row), args[1].Text(row)}, "[]"
	if sides[0][0] == '{' && sides[1][0] == '{' {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for _, side := range sides {
		if side[0] == brackets[0] {
			side = side[1 : len(side)-1]
		}
		if side != "" {
			dst = append(separate(dst, ","), side...)
		}
	}
	return append(dst, brackets[1]), nil
}

// appendWithout appends a container without the items for which drop holds.
func appendWithout(dst []byte, value string, drop func(index int, key, item string) bool) ([]byte, error) {
	if document.KindOf(value).IsScalar() {
		return nil, invalidJSONUse("cannot delete from scalar")
	}
	dst = append(dst, value[0])
	index := 0
	for key, item := range document.Items(value) {
		if !drop(index, key, item) {
			dst = append(startItem(dst, key), item...)
		}
		index++
	}
	return append(dst, value[len(value)-1]), nil
}

func deleteKeys(w *jsonWriter, dst []byte, args []*column.Vector, row int) ([]byte, error) {
	names := &w.lists[0].Elements
	if !args[1].Type.IsArray() {
		names.View(args[1], row, row+1)
	} else if err := readList(args[1], row, &w.lists[0]); err != nil {
		return nil, err
	}
	return appendWithout(dst, args[0].Text(row), func(_ int, key, item string) bool {
		if key == "" {
			key = item
		}
		for k := range names.Words {
			if key[0] == '"' && !names.IsNull(k) && document.StringIs(key, names.Text(k)) {
				return true
			}
		}
		return false
	})
}

func deleteElement(_ *jsonWriter, dst []byte, args []*column.Vector, row int) ([]byte, error) {
	value, target := args[0].Text(row), int(args[1].Words[row])
	if value[0] == '{' {
		return nil, invalidJSONUse("cannot delete from object using integer index")
	}
	if target < 0 && value[0] == '[' {
		target += document.Length(value)
	}
	return appendWithout(dst, value, func(index int, _, _ string) bool { return index == target })
}

// pathAction is what happens at the end of a path.
type pathAction uint8

const (
	deleteAt pathAction = iota
	replaceAt
	createAt
	insertBefore
	insertAfter
)

type pathEdit struct {
	action pathAction
	steps  *column.Vector
	value  string
}

// editPath takes the usual action, or the other if a fourth argument differs from its default.
func editPath(usual, other pathAction) jsonBuilder {
	return func(w *jsonWriter, dst []byte, args []*column.Vector, row int) ([]byte, error) {
		e := pathEdit{usual, &w.lists[0].Elements, textOr(args, 2, row, "")}
		if byDefault := simd.Bit(usual == createAt); wordOr(args, 3, row, byDefault) != byDefault {
			e.action = other
		}
		if err := readList(args[1], row, &w.lists[0]); err != nil {
			return nil, err
		}
		switch value := args[0].Text(row); {
		case document.KindOf(value).IsScalar() && usual == deleteAt:
			return nil, invalidJSONUse("cannot delete path in scalar")
		case document.KindOf(value).IsScalar():
			return nil, invalidJSONUse("cannot set path in scalar")
		case e.steps.Len() == 0, len(value) == 2 && e.action <= replaceAt:
			return append(dst, value...), nil
		default:
			return e.append(dst, value, 0)
		}
	}
}

// append appends a value with the edit made at the rest of the path.
func (e *pathEdit) append(dst []byte, value string, level int) ([]byte, error) {
	if e.steps.IsNull(level) {
		return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "path element at position %d is null", level+1)
	}
	if document.KindOf(value).IsScalar() {
		return append(dst, value...), nil
	}
	step, target, err := e.steps.Text(level), 0, error(nil)
	if value[0] == '[' {
		var ok bool
		if target, ok = stepIndex(step); !ok {
			return nil, sqlerr.New(sqlerr.InvalidTextRepresentation,
				`path element at position %d is not an integer: "%s"`, level+1, step)
		} else if target < 0 {
			target += document.Length(value)
		}
	}
	missing := level == e.steps.Len()-1 && e.action >= createAt
	dst = append(dst, value[0])
	if missing && target < 0 {
		dst, missing = append(dst, e.value...), false
	}
	index := 0
	for key, item := range document.Items(value) {
		if key == "" && index == target || key != "" && document.StringIs(key, step) {
			if dst, err = e.appendFound(dst, key, item, level); err != nil {
				return nil, err
			}
			missing = false
		} else {
			dst = append(startItem(dst, key), item...)
		}
		index++
	}
	if missing {
		dst = separate(dst, ",")
		if value[0] == '{' {
			dst = append(document.AppendString(dst, step), ':')
		}
		dst = append(dst, e.value...)
	}
	return append(dst, value[len(value)-1]), nil
}

func (e *pathEdit) appendFound(dst []byte, key, item string, level int) ([]byte, error) {
	first, second := e.value, item
	switch {
	case level < e.steps.Len()-1:
		return e.append(startItem(dst, key), item, level+1)
	case e.action == deleteAt:
		return dst, nil
	case e.action < insertBefore:
		return append(startItem(dst, key), e.value...), nil
	case key != "":
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "cannot replace existing key").
			WithHint("Try using the function jsonb_set to replace key value.")
	case e.action == insertAfter:
		first, second = item, e.value
	}
	return append(append(append(separate(dst, ","), first...), ','), second...), nil
}
