package eval

import "github.com/tutti-sql/tutti/column"

// dictionaryMemo computes a call of one variable once for each entry of that
// variable's dictionary, in place of once for each row.
type dictionaryMemo struct {
	slot int
	dict *column.Vector
	// served counts the rows that came with dict while there were no results.
	served int
	// failed says that some entry raises an error, though perhaps no row has it.
	failed bool
	// results has a row for each entry. It never changes, so it can be a dictionary.
	results *column.Vector

	entries, out column.Vector
	union        nullUnion
	words        []int64
	nulls        []bool
}

// lookUp returns c's result for arg, or nil if it must be computed row by row.
func (m *dictionaryMemo) lookUp(c *call, arg *column.Vector) *column.Vector {
	if arg.Dict == nil || c.seesNulls && arg.Nulls != nil {
		return nil
	}
	if arg.Dict != m.dict {
		m.dict, m.served, m.failed, m.results = arg.Dict, 0, false, nil
	}
	if m.results == nil {
		// A large dictionary has to earn its keep: a selective scan may use little of it.
		m.served += arg.Len()
		if m.failed || m.dict.Len() > 2*m.served {
			return nil
		}
		m.failed = m.computeEntries(c) != nil
		if m.failed {
			return nil
		}
	}
	return m.translate(arg)
}

func (m *dictionaryMemo) computeEntries(c *call) error {
	m.entries.View(m.dict, 0, m.dict.Len()) // with its nulls, whose spans need not hold a value
	for i := range c.args {
		c.args[i] = &m.entries // compute replaces those that are constants
	}
	results, err := c.compute(m.dict.Len())
	if err != nil {
		return err
	}
	m.results = column.NewVector(c.typ)
	m.results.Append(results)
	return nil
}

// translate returns the results for arg's codes: spans stay coded, words do not.
func (m *dictionaryMemo) translate(arg *column.Vector) *column.Vector {
	m.out.View(m.results, 0, 0)
	if m.results.Spans {
		m.out.Words, m.out.Dict, m.out.Data = arg.Words, m.results, nil
	} else {
		m.words = pick(m.words, m.results.Words, arg.Words)
		m.out.Words = m.words
	}
	m.out.Nulls = arg.Nulls
	if m.results.Nulls != nil {
		m.nulls = pick(m.nulls, m.results.Nulls, arg.Words)
		m.out.Nulls = m.union.add(m.nulls, arg.Nulls)
	}
	return &m.out
}

func pick[T any](dst, entries []T, codes []int64) []T {
	dst = column.Resize(dst, len(codes))
	for i, code := range codes {
		dst[i] = entries[code]
	}
	return dst
}
