// Racedtests prints a pattern for go test -skip. It matches the tests that the race pass
// runs just as the full tier would, so that CI need not run them twice.
//
// Its arguments are the folders of all packages, with a + before those of the race pass.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// asksForTier matches code that may act otherwise in the full tier, or without the detector.
var asksForTier = regexp.MustCompile(`testenv\.(Size|Full|Race|Apps|OpenSearch|Property)|\.Skip|go:build`)

var word = regexp.MustCompile(`\w+`)

func main() {
	names, err := sameInBoth(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("^(%s)$\n", strings.Join(names, "|"))
}

// sameInBoth leaves out a name that any package has for a test that must run in the full tier.
func sameInBoth(folders []string) ([]string, error) {
	var same, needed []string
	for _, folder := range folders {
		folder, isRaced := strings.CutPrefix(folder, "+")
		code, err := readTests(folder)
		if err != nil {
			return nil, err
		}
		for name := range code {
			switch {
			case !strings.HasPrefix(name, "Test") || name == "TestMain":
			case isRaced && !code.dependsOnTier(name, map[string]bool{}) && !code.dependsOnTier("TestMain", map[string]bool{}):
				same = append(same, name)
			default:
				needed = append(needed, name)
			}
		}
	}
	slices.Sort(same)
	return slices.DeleteFunc(slices.Compact(same), func(name string) bool { return slices.Contains(needed, name) }), nil
}

// declarations has the source of a package's tests and their helpers, by name. Those of one name are joined.
type declarations map[string]string

func readTests(folder string) (declarations, error) {
	code := declarations{}
	paths, _ := filepath.Glob(filepath.Join(folder, "*_test.go")) // the pattern is valid
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		textOf := func(from, to token.Pos) string { return string(source[from-file.FileStart : to-file.FileStart]) }
		constraints := textOf(file.FileStart, file.Package)
		for _, declaration := range file.Decls {
			for _, name := range namesOf(declaration) {
				code[name] += constraints + textOf(declaration.Pos(), declaration.End())
			}
		}
	}
	return code, nil
}

func namesOf(declaration ast.Decl) (names []string) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		names = append(names, d.Name.Name)
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			if values, ok := spec.(*ast.ValueSpec); ok {
				for _, name := range values.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

// dependsOnTier follows every word that names a declaration. That errs towards running a test twice.
func (code declarations) dependsOnTier(name string, visited map[string]bool) bool {
	if visited[name] {
		return false
	}
	visited[name] = true
	return asksForTier.MatchString(code[name]) ||
		slices.ContainsFunc(word.FindAllString(code[name], -1), func(other string) bool { return code.dependsOnTier(other, visited) })
}
