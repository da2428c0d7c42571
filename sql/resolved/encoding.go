// Package resolved is the stored form of an expression: a syntax tree that names objects by ID.
//
// The binder makes such a tree when a view, default, constraint, index or function is defined. It is
// PostgreSQL's parse tree, changed as follows:
//
//   - A relation, user function or user type is named by its ID (see Name).
//   - A relation in FROM has a number, and lists the columns that the query uses (see Range).
//     A reference to one of those is the range's number and the column's ID.
//   - A constant of an enum, regclass or regtype holds IDs (see Literal), and is cast to its type.
//   - A constant of a date or time type is in ISO form, so no setting changes its value.
//   - Stars and NATURAL are expanded, every result column has a name, and a key of ORDER BY or
//     GROUP BY that names a result column is that column's number.
//
// Any other name in the tree is the query's own, such as an alias, or is built in.
//
// The encoding is a version followed by the tree as JSON, with fields and enumerations by name and
// without locations. So it holds nothing that is private to one build, such as a Go type or a position
// in the function table. testdata/version1.txt pins it: if a new parser changes a node's shape, add a
// version, and convert the old shape in decode.
package resolved

import (
	"runtime"
	"strings"
	"sync"
	"weak"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

const version1 = "1:"

// maxNesting allows for the several messages that make up each level of an expression.
const maxNesting = 16 * parse.MaxDepth

// Encode returns the stored form of a tree. It removes the tree's locations.
func Encode(tree *pg.Node) (string, error) {
	parse.ClearLocations(tree)
	encoded, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(tree)
	return version1 + string(encoded), err
}

func decode(encoded string) (*pg.Node, error) {
	body, known := strings.CutPrefix(encoded, version1)
	if !known {
		return nil, sqlerr.New(sqlerr.DataCorrupted, "a stored expression has an unknown version")
	}
	tree := new(pg.Node)
	if err := (protojson.UnmarshalOptions{RecursionLimit: maxNesting}).Unmarshal([]byte(body), tree); err != nil {
		return nil, sqlerr.New(sqlerr.DataCorrupted, "a stored expression is damaged: %v", err)
	}
	return tree, nil
}

// trees has the decoded tree of each Expr that has been used, for as long as the Expr lives.
var trees sync.Map

// Tree returns the syntax tree of an Expr: an expression, a SELECT or a RETURN. It is shared and must not be changed.
// Source is read as a query if isQuery is set, and else as an expression.
func Tree(e *catalog.Expr, isQuery bool) (*pg.Node, error) {
	key := weak.Make(e)
	if tree, known := trees.Load(key); known {
		return tree.(*pg.Node), nil
	}
	tree, err := read(e, isQuery)
	if err != nil {
		return nil, err
	}
	if _, known := trees.LoadOrStore(key, tree); !known {
		runtime.AddCleanup(e, func(key weak.Pointer[catalog.Expr]) { trees.Delete(key) }, key)
	}
	return tree, nil
}

func read(e *catalog.Expr, isQuery bool) (*pg.Node, error) {
	switch {
	case e.Tree != "":
		return decode(e.Tree)
	case isQuery:
		query, err := parse.Query(e.Source)
		return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}, err
	}
	return parse.Expression(e.Source)
}

// Query returns the query of a view or of a function's body, for which RETURN x is SELECT x.
func Query(tree *pg.Node) *pg.SelectStmt {
	if returned := tree.GetReturnStmt(); returned != nil {
		tree = parse.SelectValue(returned.Returnval)
	}
	return tree.GetSelectStmt()
}
