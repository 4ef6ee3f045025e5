package gotemplate

import (
	"maps"
	"text/template/parse"

	"github.com/Masterminds/sprig/v3"
)

// ReadsWithSprig returns what a template reads that a controller runs with every function of Sprig. It is parsed, and never run.
func ReadsWithSprig(source string) ([]Read, error) {
	names := maps.Clone(functionNames())
	maps.Copy(names, sprig.TxtFuncMap())
	trees := map[string]*parse.Tree{}
	if _, err := parse.New(rootName).Parse(source, "", "", trees, names); err != nil {
		return nil, err
	}
	finder := readFinder{functions: map[string]any{}}
	finder.list(trees[rootName].Root, newScope(true))
	return finder.reads, nil
}
