package function

import (
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function/jsonpath"
)

func declareJSONPaths(t *table) {
	declarePathFunctions(t, column.JSONPath.Type())
	declarePathFunctions(t, tText)
}

func declarePathFunctions(t *table, path column.Type) {
	all := takes(tJSONB, path, tJSONB, tBool)
	for count := 2; count <= len(all); count++ {
		args := all[:count]
		t.scalar("jsonb_path_exists", args, tBool, nil,
			"Says whether a JSON path finds an item.").stateful(existsKernel(false))
		t.scalar("jsonb_path_match", args, tBool, nil,
			"Returns the outcome of a JSON path predicate.").stateful(pathKernel(pathQuery{}, setMatch, false))
		t.scalar("jsonb_path_query_first", args, tJSONB, nil,
			"Returns the first item that a JSON path finds.").stateful(pathKernel(pathQuery{}, setFirst, false))
		t.scalar("jsonb_path_query_array", args, tJSONB, nil,
			"Collects the items that a JSON path finds.").stateful(pathKernel(pathQuery{}, setArray, false))
		t.setReturning("jsonb_path_query", args, tJSONB, newPathQuery, "Returns the items that a JSON path finds.")
	}
	t.scalar("@?", all[:2], tBool, nil, "Is a silent jsonb_path_exists.").stateful(existsKernel(true))
	t.scalar("@@", all[:2], tBool, nil,
		"Is a silent jsonb_path_match.").stateful(pathKernel(pathQuery{}, setMatch, true))
}

// pathQuery runs a call's path, which it compiles again only when it changes.
type pathQuery struct {
	text           string
	path           *jsonpath.Path
	silent, failed bool
	// probing asks only whether an item is found.
	probing, found bool
	items          []string
}

func (q *pathQuery) run(args []*column.Vector, row int, silent bool) (err error) {
	if text := args[1].Text(row); q.path == nil || text != q.text {
		q.text = strings.Clone(text)
		if q.path, err = jsonpath.Compile(q.text); err != nil {
			q.path = nil
			return err
		}
	}
	variables := textOr(args, 2, row, "{}")
	if document.KindOf(variables) != document.Object {
		return invalidJSONUse(`"vars" argument is not an object`)
	}
	if q.probing {
		q.found, err = q.path.Exists(args[0].Text(row), variables)
	} else {
		q.items, err = q.path.Query(args[0].Text(row), variables)
	}
	q.silent, q.failed = silent || wordOr(args, 3, row, 0) != 0, err != nil
	if q.failed && q.silent && jsonpath.IsDataError(err) {
		return nil
	}
	return err
}

func existsKernel(silent bool) func() Kernel {
	return pathKernel(pathQuery{probing: true}, setExists, silent)
}

func pathKernel(
	initial pathQuery, set func(q *pathQuery, out *column.Vector, row int) error, silent bool,
) func() Kernel {
	return func() Kernel {
		q := initial
		return func(args []*column.Vector, out *column.Vector) (err error) {
			for i := 0; i < out.Len() && err == nil; i++ {
				if err = q.run(args, i, silent); err == nil {
					err = set(&q, out, i)
				}
			}
			return err
		}
	}
}

func setExists(q *pathQuery, out *column.Vector, row int) error {
	out.Words[row] = simd.Bit(q.found)
	if q.failed {
		out.SetNull(row)
	}
	return nil
}

func setMatch(q *pathQuery, out *column.Vector, row int) error {
	switch single := len(q.items) == 1; {
	case single && document.KindOf(q.items[0]) == document.Boolean:
		out.Words[row] = simd.Bit(q.items[0] == "true")
	case single && q.items[0] == "null", q.silent:
		out.SetNull(row)
	default:
		return sqlerr.New(sqlerr.SingletonJSONItemRequired, "single boolean result is expected")
	}
	return nil
}

func setFirst(q *pathQuery, out *column.Vector, row int) error {
	if len(q.items) == 0 {
		return setJSON(out, row, "")
	}
	return setJSON(out, row, q.items[0])
}

func setArray(q *pathQuery, out *column.Vector, row int) error {
	start := len(out.Data)
	out.Data = append(out.Data, '[')
	for _, item := range q.items {
		out.Data = append(separate(out.Data, ", "), item...)
		if err := checkTail(out.Data, start); err != nil {
			return err
		}
	}
	out.Data = append(out.Data, ']')
	out.SetTail(row, start)
	return checkTail(out.Data, start)
}

func newPathQuery() Expander {
	var q pathQuery
	return newLister(1, func(args, lists []*column.Vector, end func(int)) error {
		lists[0].Reset(tJSONB, 0)
		for row := range args[0].Words {
			q.items = nil
			if !anyNull(args, row) {
				if err := q.run(args, row, false); err != nil {
					return err
				}
			}
			for _, item := range q.items {
				pushText(lists[0], item)
				if err := checkTail(lists[0].Data, len(lists[0].Data)-len(item)); err != nil {
					return err
				}
			}
			end(row)
		}
		return nil
	})
}
