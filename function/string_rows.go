package function

import (
	"slices"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
)

// buildSpans sets each row of out to the bytes that write appends. It suits results
// that are at most a few times as long as their arguments.
func buildSpans(out *column.Vector, write func(dst []byte, row int) ([]byte, error)) error {
	for i := range out.Words {
		start := len(out.Data)
		data, err := write(out.Data, i)
		if err == nil {
			err = format.CheckSize(len(data)-start, start)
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
		if err := format.CheckSize(n, total); err != nil {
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
