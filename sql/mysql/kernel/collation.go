package kernel

import (
	"bytes"
	"strings"

	"vitess.io/vitess/go/mysql/collations"
	"vitess.io/vitess/go/mysql/collations/charset"
	"vitess.io/vitess/go/mysql/collations/colldata"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Collation is one of MySQL's ways to compare strings. It is used by one goroutine.
type Collation struct {
	name  string
	rules colldata.Collation
	// space is the weight of a space if trailing ones do not count, and else nil.
	space []byte
	// utf8 says that text needs no conversion to the collation's character set.
	utf8             bool
	encoded, weights []byte
}

// FindCollation returns the collation that has a name.
func FindCollation(name string) (*Collation, error) {
	var rules colldata.Collation
	if id, known := collations.MySQL8().LookupID(name); known {
		rules = colldata.Lookup(id)
	}
	if rules == nil {
		return nil, sqlerr.Unsupported("comparing strings in the collation %s", name).
			WithHint("Choose another with COLLATE, such as utf8mb4_0900_ai_ci.")
	}
	c := &Collation{name: name, rules: rules, utf8: name == "binary" || strings.HasPrefix(name, "utf8mb4_")}
	if name != "binary" && !strings.Contains(name, "_0900_") {
		space, err := c.encode([]byte(" "))
		if err != nil {
			return nil, err
		}
		c.space = rules.WeightString(nil, space, 0)
	}
	return c, nil
}

// DefaultCollation returns the name of a character set's default collation, or "".
func DefaultCollation(characterSet string) string {
	env := collations.MySQL8()
	return env.LookupName(env.DefaultCollationForCharset(characterSet))
}

// use makes c the collation that has a name, which is nearly always the one that it is.
func (c *Collation) use(name string) error {
	if c.rules != nil && c.name == name {
		return nil
	}
	found, err := FindCollation(strings.Clone(name))
	if err == nil {
		*c = *found
	}
	return err
}

// encode returns text in the collation's character set. The next call overwrites it.
func (c *Collation) encode(text []byte) ([]byte, error) {
	if c.utf8 {
		return text, nil
	}
	encoded, err := charset.ConvertFromUTF8(c.encoded[:0], c.rules.Charset(), text)
	if err != nil {
		return nil, sqlerr.New(sqlerr.UntranslatableCharacter,
			"a string has a character that the collation %s lacks", c.name)
	}
	c.encoded = append(c.encoded[:0], encoded...) // the library may return its input
	return c.encoded, nil
}

// weigh returns the weights of all of text's characters. The next call overwrites them.
func (c *Collation) weigh(text []byte) ([]byte, error) {
	encoded, err := c.encode(text)
	c.weights = c.rules.WeightString(c.weights[:0], encoded, 0)
	return c.weights, err
}

// AppendKey appends bytes that compare as text does in the collation.
func (c *Collation) AppendKey(dst, text []byte) ([]byte, error) {
	weights, err := c.weigh(text)
	if len(c.space) == 0 {
		return append(dst, weights...), err
	}
	// The shorter of two strings counts as padded with spaces. So each space is marked with how
	// the character after its run compares to a space, and the key ends in a space that is neutral.
	const neutral = 1
	for size := len(c.space); ; {
		spaces := 0
		for ; bytes.HasPrefix(weights, c.space); spaces++ {
			weights = weights[size:]
		}
		if len(weights) == 0 {
			return append(append(dst, c.space...), neutral), err
		}
		next := weights[:min(size, len(weights))]
		for range spaces {
			dst = append(append(dst, c.space...), byte(neutral+bytes.Compare(next, c.space)))
		}
		dst, weights = append(dst, next...), weights[len(next):]
	}
}
