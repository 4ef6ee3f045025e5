// Package gotemplate compiles and runs the Go templates of ClusterClass patches, within limits, and finds what they read.
// It also puts limits on the templates of Helm charts, which Helm runs.
//
// It knows nothing of schemas or of YAML.
package gotemplate

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"
	"text/template"
	"text/template/parse"
)

// Template is a compiled template. It is safe for concurrent use.
type Template struct {
	// Reads lists what the template takes from its data, in the order of the text.
	Reads []Read
	// Mutates marks a template that may change its data, and so add fields to it.
	Mutates bool
	// Unrepeatable marks a template whose output differs from run to run on a cluster.
	Unrepeatable bool

	source    string
	root      *parse.ListNode
	trees     map[string]*parse.Tree // the root and the templates that it defines, as they are run
	functions []string               // those that it calls
	idle      sync.Pool              // of *runner
}

const rootName = "tpl"

// Compile parses a template with the functions that Cluster API offers.
func Compile(source string) (*Template, error) {
	trees, err := parseTrees(source)
	if err != nil {
		return nil, err
	}
	t := &Template{source: source, root: trees[rootName].Root, trees: trees}
	used := map[string]any{}
	for name, tree := range trees {
		finder := readFinder{functions: used}
		if finder.list(tree.Root, newScope(name == rootName)); name == rootName {
			t.Reads = finder.reads
		}
	}
	t.functions = slices.Collect(maps.Keys(used))
	for _, name := range t.functions {
		t.Mutates, t.Unrepeatable = t.Mutates || mutating[name], t.Unrepeatable || unrepeatable[name]
	}
	// Each function refuses to return too much. But what changes a mapping makes all that hold it grow too, unseen until they are printed.
	if t.Mutates {
		t.trees, _ = parseTrees(source)
	}
	for name, tree := range t.trees {
		kind := startsCall
		if name == rootName {
			kind = startsBranch
		}
		(&marker{guardsPrints: t.Mutates}).mark(tree.Root, kind)
	}
	return t, nil
}

func parseTrees(source string) (map[string]*parse.Tree, error) {
	trees := map[string]*parse.Tree{}
	_, err := parse.New(rootName).Parse(source, "", "", trees, functionNames())
	return trees, err
}

// Result is the outcome of one run.
type Result struct {
	Output string
	// Err is nil, an error that wraps ErrLimit, or a *Failure.
	Err error
	// Steps is the work that the run took. A run that was stopped counts as all the steps that it was allowed.
	Steps int
}

// Execute runs the template within MaxSteps. The result depends only on the template and on its data.
func (t *Template) Execute(data map[string]any) (string, error) {
	result := t.Run(data)
	return result.Output, result.Err
}

// Run is Execute for a caller that adds up the steps of several runs.
func (t *Template) Run(data map[string]any) Result { return t.RunWithin(data, MaxSteps) }

// RunWithin runs the template with a limit of the caller's choice on its steps.
func (t *Template) RunWithin(data map[string]any, steps int) Result {
	r, isReused := t.idle.Get().(*runner)
	if !isReused {
		r = t.newRunner()
	}
	defer t.idle.Put(r)
	r.meter = newMeter(steps, maxDuration)
	err := r.compiled.Execute(&r.meter, data)
	switch {
	case errors.Is(err, ErrLimit):
		return Result{Err: err, Steps: steps}
	case err != nil:
		err = newFailure(t.source, err)
	}
	return Result{Output: r.meter.output.String(), Err: err, Steps: r.meter.steps}
}

// runner serves one run at a time, because its functions count their work on its own meter.
type runner struct {
	compiled *template.Template
	meter    meter
}

func (t *Template) newRunner() *runner {
	r := &runner{compiled: template.New(rootName)}
	for name, tree := range t.trees {
		_, _ = r.compiled.AddParseTree(name, tree) // it never fails
	}
	// Only the functions that the template calls are bound, since binding all of Sprig would cost more than the run.
	bound := template.FuncMap{}
	for _, name := range t.functions {
		if function := guarded(name, &r.meter); function != nil {
			bound[name] = function
		}
	}
	if t.Mutates {
		g := guard{meter: &r.meter, largest: maxValue}
		maps.Copy(bound, g.comparisons())
		bound[printFunction] = func(value any) any {
			g.given(reflect.ValueOf(value), "printing")
			return value
		}
	}
	r.compiled.Funcs(bound)
	return r
}
