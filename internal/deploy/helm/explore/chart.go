// Package explore reads a chart's templates without running them. It finds which values they can read, what each of their branches
// depends on, and values that may lead into a branch.
//
// It runs no template, so what it works out is a proposal that a render must confirm. It knows nothing of files or of objects.
package explore

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// File is a template of a chart or of one of its subcharts.
type File struct {
	// Name is Helm's name for it.
	Name    string
	Source  string
	Actions []gotemplate.Action
	// Scope is where the values of its chart lie among those of the top chart.
	Scope manifest.Path
	// IsPrinted is false for a file that only defines named templates.
	IsPrinted bool
}

// Chart is what the templates of a chart do with its values. It never changes.
type Chart struct {
	// Values is the root of all that the templates can read.
	Values *Value
	// Templates are the files that are printed.
	Templates []*Template
	// IsPartial marks a chart that could not be followed to its end, since a template does not parse or there is too much to follow.
	IsPartial bool
}

// Template is a printed file with all that it includes.
type Template struct {
	*File
	// Branches are in the order of the text, so one comes before those inside it. One of a named template is there for each call.
	Branches []*Branch
	// APIVersions are what follows "apiVersion:" at the start of its lines, up to any action.
	APIVersions []string
	// IsPartial marks a template that may have more branches than these.
	IsPartial bool

	top *Branch
}

// Branch is the part of a template after an if, an else, a with or a range, as it is reached by one chain of calls.
type Branch struct {
	// File has the action that starts the branch, at the index Action.
	File   *File
	Action int
	// Entry is the offset in the printed template from which the chain of calls starts.
	Entry int
	// Prints marks a branch that has text or actions of its own, apart from the branches inside it and from calls of fail.
	Prints bool

	when  *condition
	inner []*Branch
	// items is set for a range.
	items *term
	loops int
	// needs are the values that the branch prints or works on, and parents those of which it reads a key.
	needs, parents []*term
}

// IsLoop reports whether the branch is that of a range.
func (b *Branch) IsLoop() bool { return b.items != nil }

// IsInLoop reports whether the branch lies in that of a range.
func (b *Branch) IsInLoop() bool { return b.loops > 0 }

// condition says that a term is true, or that it is not, besides all that the outer condition says.
type condition struct {
	outer *condition
	term  *term
	is    bool
}

// Read follows the templates. Where several files define one name, the first counts.
func Read(files []*File) *Chart {
	w := &walker{Chart: &Chart{Values: &Value{}}, defined: map[string]definition{}, contexts: map[string]*term{}}
	roots := map[*File]*parse.Tree{}
	for _, file := range files {
		tree, trees := parse.New(file.Name), map[string]*parse.Tree{}
		tree.Mode = parse.SkipFuncCheck
		if _, err := tree.Parse(file.Source, "", "", trees); err != nil {
			w.IsPartial = true
			continue
		}
		roots[file] = trees[file.Name]
		for name, defined := range trees {
			if earlier, isDefined := w.defined[name]; !isDefined || parse.IsEmptyTree(earlier.body) {
				w.defined[name] = definition{file, defined.Root}
			}
		}
		// Through this a template sees all that any other does.
		w.Values.IsWhole = w.Values.IsWhole || strings.Contains(file.Source, ".Subcharts")
	}
	w.names = manifest.Keys(w.defined)
	for _, file := range files {
		if tree := roots[file]; tree != nil && file.IsPrinted {
			w.print(file, tree.Root)
		}
	}
	w.IsPartial = w.IsPartial || slices.ContainsFunc(w.Templates, func(t *Template) bool { return t.IsPartial })
	return w.Chart
}
