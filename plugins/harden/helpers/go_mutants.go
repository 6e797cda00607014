// Lists the mutants of Go files, as byte ranges and their replacements.
//
// Standard input is JSON: `files`, each with a `path` and its changed `lines`; `tree`, the folder that
// holds them; and `output`, the file to write.
package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

type mutant struct {
	File        string `json:"file"`
	Line        int    `json:"line"`
	Start       int    `json:"start"`
	End         int    `json:"end"`
	Original    string `json:"original"`
	Replacement string `json:"replacement"`
}

var swaps = map[string][]string{
	"==": {"!="}, "!=": {"=="}, "<": {">=", "<="}, "<=": {">", "<"}, ">": {"<=", ">="}, ">=": {"<", ">"},
	"&&": {"||"}, "||": {"&&"}, "++": {"--"}, "--": {"++"},
	"+": {"-"}, "-": {"+"}, "*": {"/"}, "/": {"*"}, "%": {"*"},
	"&": {"|"}, "|": {"&"}, "^": {"&"}, "<<": {">>"}, ">>": {"<<"},
	"+=": {"-="}, "-=": {"+="}, "*=": {"/="}, "/=": {"*="}, "|=": {"&="}, "&=": {"|="},
	"true": {"false"}, "false": {"true"}, "break": {"continue"}, "continue": {"break"},
}

var (
	logging = regexp.MustCompile(`(?i)^(.*\.)?(s?log|logger)\.`)
	// By the spelling of a result's type.
	zeroValues = map[string]*regexp.Regexp{
		"nil":   regexp.MustCompile(`^(error$|any$|\*|\[\]|map\[)`),
		"0":     regexp.MustCompile(`^(u?int\d*|float\d+|byte|rune)$`),
		`""`:    regexp.MustCompile(`^string$`),
		"false": regexp.MustCompile(`^bool$`),
	}
)

// A visitor of one file. It is copied on entering a function, to hold that function's result types.
type mutator struct {
	path    string
	source  []byte
	file    *token.File
	changed map[int]bool
	results []ast.Expr
	found   *[]mutant
}

func (m mutator) text(node ast.Node) string {
	return string(m.source[m.file.Offset(node.Pos()):m.file.Offset(node.End())])
}

func (m mutator) add(from, to token.Pos, replacement string) {
	start, end := m.file.Offset(from), m.file.Offset(to)
	original := string(m.source[start:end])
	// Not adjusted by //line comments.
	first, last := m.file.PositionFor(from, false).Line, m.file.PositionFor(to, false).Line
	for line := first; line <= last && original != replacement; line++ {
		if m.changed[line] {
			*m.found = append(*m.found, mutant{m.path, line, start, end, original, replacement})
			return
		}
	}
}

func (m mutator) swap(at token.Pos, word string) {
	for _, replacement := range swaps[word] {
		m.add(at, at+token.Pos(len(word)), replacement)
	}
}

func (m mutator) inside(function *ast.FuncType) mutator {
	m.results = nil
	if function.Results != nil {
		for _, field := range function.Results.List {
			for count := 0; count == 0 || count < len(field.Names); count++ {
				m.results = append(m.results, field.Type)
			}
		}
	}
	return m
}

func (m mutator) returnZero(value, valueType ast.Expr) {
	if literal, ok := value.(*ast.BasicLit); ok && literal.Kind == token.INT || m.text(value) == "true" {
		return // These have mutants of their own.
	}
	for zero, spelling := range zeroValues {
		if spelling.MatchString(m.text(valueType)) {
			m.add(value.Pos(), value.End(), zero)
		}
	}
}

func isString(expression ast.Expr) bool {
	literal, ok := expression.(*ast.BasicLit)
	return ok && literal.Kind == token.STRING
}

func (m mutator) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case *ast.TypeSpec, *ast.FieldList:
		return nil
	case *ast.FuncDecl:
		return m.inside(node.Type)
	case *ast.FuncLit:
		return m.inside(node.Type)
	case *ast.BinaryExpr:
		if node.Op != token.ADD || !isString(node.X) && !isString(node.Y) {
			m.swap(node.OpPos, node.Op.String())
		}
	case *ast.AssignStmt:
		m.swap(node.TokPos, node.Tok.String())
	case *ast.IncDecStmt:
		m.swap(node.TokPos, node.Tok.String())
	case *ast.BranchStmt:
		m.swap(node.TokPos, node.Tok.String())
	case *ast.Ident:
		m.swap(node.Pos(), node.Name)
	case *ast.UnaryExpr:
		if node.Op == token.NOT || node.Op == token.SUB {
			m.add(node.OpPos, node.OpPos+1, "")
		}
	case *ast.BasicLit:
		if value, err := strconv.ParseInt(node.Value, 0, 32); err == nil {
			m.add(node.Pos(), node.End(), strconv.FormatInt(value+1, 10))
		}
	case *ast.CallExpr:
		if m.text(node.Fun) == "make" && len(node.Args) == 3 {
			ast.Walk(m, node.Args[1]) // No test can see a capacity.
			return nil
		}
	case *ast.IfStmt:
		switch node.Cond.(type) {
		case *ast.BinaryExpr, *ast.UnaryExpr:
		default:
			m.add(node.Cond.Pos(), node.Cond.End(), "!("+m.text(node.Cond)+")")
		}
	case *ast.ExprStmt:
		if call, ok := node.X.(*ast.CallExpr); ok {
			if logging.MatchString(m.text(call.Fun)) {
				return nil
			}
			// Deleting the call could leave a variable or an import unused.
			m.add(node.Pos(), node.End(), "if false { "+m.text(node)+" }")
		}
	case *ast.ReturnStmt:
		if len(node.Results) == len(m.results) {
			for index, value := range node.Results {
				m.returnZero(value, m.results[index])
			}
		}
	}
	return m
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	log.SetFlags(0)
	var request struct {
		Tree, Output string
		Files        []struct {
			Path  string
			Lines []int
		}
	}
	check(json.NewDecoder(os.Stdin).Decode(&request))
	found := []mutant{}
	for _, file := range request.Files {
		source, err := os.ReadFile(filepath.Join(request.Tree, file.Path))
		check(err)
		positions := token.NewFileSet()
		parsed, err := parser.ParseFile(positions, file.Path, source, parser.ParseComments)
		check(err)
		if ast.IsGenerated(parsed) {
			continue
		}
		changed := map[int]bool{}
		for _, line := range file.Lines {
			changed[line] = true
		}
		ast.Walk(mutator{file.Path, source, positions.File(parsed.Pos()), changed, nil, &found}, parsed)
	}
	output, err := json.Marshal(found)
	check(err)
	check(os.WriteFile(request.Output, output, 0o600))
}
