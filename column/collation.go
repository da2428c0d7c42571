package column

// The values of Type.Collation that are no language's. The default is "", and otherwise as UnicodeCollation.
const (
	// CCollation orders by bytes, and knows only the letters of ASCII.
	CCollation = "C"
	// UnicodeCollation orders by bytes, and changes the case of each character by itself.
	UnicodeCollation = "pg_c_utf8"
	// FullUnicodeCollation orders by bytes, and has Unicode's full case mappings, such as SS for ß.
	FullUnicodeCollation = "pg_unicode_fast"
	// ConflictingCollation is that of a string made from others whose collations differ. What needs one fails on it.
	ConflictingCollation = "?"
)

// OrdersByBytes reports whether a collation needs no sort keys.
func OrdersByBytes(collation string) bool {
	return collation == "" || collation == CCollation || collation == UnicodeCollation ||
		collation == FullUnicodeCollation
}

// NeedsSortKeys reports whether t is a string that is not ordered by its bytes.
func (t Type) NeedsSortKeys() bool { return !t.IsArray() && !OrdersByBytes(t.Collation) }
