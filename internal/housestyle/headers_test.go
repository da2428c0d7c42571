// Package housestyle tests the rules of CONTRIBUTING.md that no linter knows.
package housestyle

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHeadersHideNoAssignments(t *testing.T) {
	files := token.NewFileSet()
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if hidesStatement(node) {
				t.Errorf("%s: move the header's statement to a line of its own", files.Position(node.Pos()))
			}
		}
		return nil
	})
	require.NoError(t, err)
}

func TestHidesStatement(t *testing.T) {
	for statement, hides := range map[string]bool{
		"if n := f(); n > 0 {}":              false,
		"if n, err = f(); err != nil {}":     false,
		"if n = f(); ready {}":               true,
		"if n++; n > 9 {}":                   true,
		"if s = append(s, n); len(s) > 9 {}": true,
		"switch n = f(); n {}":               true,
	} {
		function, err := parser.ParseExpr("func() { " + statement + " }")
		require.NoError(t, err)
		assert.Equal(t, hides, hidesStatement(function.(*ast.FuncLit).Body.List[0]), statement)
	}
}

func hidesStatement(node ast.Node) bool {
	switch s := node.(type) {
	case *ast.IfStmt:
		return s.Init != nil && !declares(s.Init) && !testsResult(s.Init, s.Cond)
	case *ast.SwitchStmt:
		return s.Init != nil && !declares(s.Init)
	}
	return false
}

func declares(init ast.Stmt) bool {
	assignment, ok := init.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE
}

// testsResult reports whether init makes one call, or one comma-ok test, whose last result the condition reads.
func testsResult(init ast.Stmt, condition ast.Expr) bool {
	assignment, ok := init.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.ASSIGN || len(assignment.Rhs) != 1 {
		return false
	}
	call, isCall := assignment.Rhs[0].(*ast.CallExpr)
	if isCall && types.ExprString(call.Fun) == "append" || !isCall && len(assignment.Lhs) == 1 {
		return false
	}
	last := types.ExprString(assignment.Lhs[len(assignment.Lhs)-1])
	for node := range ast.Preorder(condition) {
		if e, ok := node.(ast.Expr); ok && types.ExprString(e) == last {
			return true
		}
	}
	return false
}
