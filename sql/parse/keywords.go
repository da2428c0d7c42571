package parse

import (
	"maps"
	"slices"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// Keyword is a word of the grammar. Its Category is PostgreSQL's letter: U for unreserved, R for
// reserved, C if it may name a column but not a type or function, and T for the reverse.
type Keyword struct {
	Word     string
	Category byte
	// BareLabel says that it may name a result column without AS.
	BareLabel bool
}

// Keywords lists the keywords in order.
var Keywords = sync.OnceValue(func() (all []Keyword) {
	for _, token := range slices.Sorted(maps.Keys(pg.Token_value)) {
		word := strings.ToLower(strings.TrimSuffix(token, "_P"))
		scanned, err := pg.Scan(word)
		if err == nil && int32(scanned.Tokens[0].Token) == pg.Token_value[token] && scanned.Tokens[0].KeywordKind != 0 {
			all = append(all, Keyword{word, " UCTR"[scanned.Tokens[0].KeywordKind], isBareLabel(word)})
		}
	}
	slices.SortFunc(all, func(a, b Keyword) int { return strings.Compare(a.Word, b.Word) })
	return all
})

func isBareLabel(word string) bool {
	statements, err := Script("SELECT 1 " + word)
	return err == nil && statements[0].Tree.GetSelectStmt().TargetList[0].GetResTarget().Name == word
}
