package function

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/simd"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// buildSpans sets each row of out to the bytes that write appends. It suits results
// that are at most a few times as long as their arguments.
func buildSpans(out *column.Vector, write func(dst []byte, row int) ([]byte, error)) error {
	for i := range out.Words {
		start := len(out.Data)
		data, err := write(out.Data, i)
		if err == nil {
			err = checkTail(data, start)
		}
		if err != nil {
			return err
		}
		out.Data = data
		out.SetTail(i, start)
	}
	return nil
}

// buildSized is buildSpans for results that may be far longer. It measures them all
// before it allocates.
func buildSized(out *column.Vector, size func(row int) int, write func(dst []byte, row int) []byte) error {
	total := 0
	for i := range out.Words {
		n := size(i)
		if err := column.CheckSize(n, total); err != nil {
			return err
		}
		total += n
	}
	out.Data = slices.Grow(out.Data, total)
	for i := range out.Words {
		start := len(out.Data)
		out.Data = write(out.Data, i)
		out.SetTail(i, start)
	}
	return nil
}

// sliceRows sets each row of out to a part of the same row of in, without copying.
func sliceRows(in, out *column.Vector, part func(s string, row int) (from, to int)) {
	out.ShareData(in.Data)
	for i, span := range in.Words {
		from, to := part(in.Text(i), i)
		out.Words[i] = column.Span(column.SpanOffset(span)+from, to-from)
	}
}

// rewriteText makes a kernel from a function of one string.
func rewriteText(rewrite func(dst []byte, s string) []byte) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		return buildSpans(out, func(dst []byte, i int) ([]byte, error) { return rewrite(dst, args[0].Text(i)), nil })
	}
}

// measureText makes a kernel from a function of one string that gives a word.
func measureText(measure func(s string) int) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		for i := range out.Words {
			out.Words[i] = int64(measure(args[0].Text(i)))
		}
		return nil
	}
}

// textOr returns a row of an optional argument.
func textOr(args []*column.Vector, position, row int, absent string) string {
	if position < len(args) {
		return args[position].Text(row)
	}
	return absent
}

// wordOr is textOr for a word.
func wordOr(args []*column.Vector, position, row int, absent int64) int64 {
	if position < len(args) {
		return args[position].Words[row]
	}
	return absent
}

// buildWords is buildSpans for a result in words.
func buildWords(out *column.Vector, compute func(row int) (int64, error)) (err error) {
	for i := range out.Words {
		if out.Words[i], err = compute(i); err != nil {
			return err
		}
	}
	return nil
}

// checkTail refuses the value that data holds from start on, if it has grown too long.
func checkTail(data []byte, start int) error { return column.CheckSize(len(data)-start, start) }

func nullNotAllowed(message string) error {
	return sqlerr.New(sqlerr.NullValueNotAllowed, "%s", message)
}

// endSpan is SetTail for a value that may have grown too long.
func endSpan(out *column.Vector, row, start int) error {
	out.SetTail(row, start)
	return checkTail(out.Data, start)
}

// patternKernel sets the rows of out from one row up to another, which share a pattern.
type patternKernel[P any] func(pattern P, args []*column.Vector, out *column.Vector, from, to int) error

// byPattern makes a kernel that compiles its second argument only when that changes.
func byPattern[P any](compile func(string) (*P, error), kernel patternKernel[*P]) func() Kernel {
	const maxPatternBytes = 1 << 14
	return func() Kernel {
		var source string
		var pattern *P
		return func(args []*column.Vector, out *column.Vector) (err error) {
			for from, to := 0, 0; from < out.Len() && err == nil; from = to {
				to = endOfRun(args[1], from)
				if text := args[1].Text(from); len(text) > maxPatternBytes {
					return column.ErrTooLarge
				} else if pattern == nil || text != source {
					if pattern, err = compile(text); err != nil {
						return err
					}
					source = strings.Clone(text)
				}
				err = kernel(pattern, args, out, from, to)
			}
			return err
		}
	}
}

func anyNull(args []*column.Vector, row int) bool {
	for _, arg := range args {
		if arg.IsNull(row) {
			return true
		}
	}
	return false
}

// endOfRun returns the first row after from whose span differs.
func endOfRun(v *column.Vector, from int) int {
	if v.Const {
		return v.Len()
	}
	to := from + 1
	for to < v.Len() && v.Text(to) == v.Text(from) {
		to++
	}
	return to
}

func testTexts(test func(a, b string) bool) Kernel {
	return func(args []*column.Vector, out *column.Vector) error {
		for i := range out.Words {
			out.Words[i] = simd.Bit(test(args[0].Text(i), args[1].Text(i)))
		}
		return nil
	}
}

func pushText(list *column.Vector, s string) {
	list.Push(0)
	list.SetText(list.Len()-1, s)
}
