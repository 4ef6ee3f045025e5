// Package gotemplate compiles and runs the Go templates of ClusterClass patches, within limits, and finds what they read.
//
// It knows nothing of schemas or of YAML.
package gotemplate

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"text/template"
	"text/template/parse"
	"time"
)

// The limits on one run of a template, each far above real use.
const (
	maxOutput     = 1 << 20
	maxIterations = 100_000
	maxCalls      = 500 // of {{ template }}
	maxDuration   = time.Second
)

// ErrLimit marks a run that was stopped.
var ErrLimit = errors.New("past a limit")

func pastLimit(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrLimit, fmt.Sprintf(format, args...))
}

// Reason says which limit a run has passed.
func Reason(err error) string {
	_, reason, _ := strings.Cut(err.Error(), ErrLimit.Error()+": ")
	return reason
}

// Template is a compiled template. It is safe for concurrent use.
type Template struct {
	// Reads lists what the template takes from its data, in the order of the text.
	Reads []Read
	// Mutates marks a template that may change its data, and so add fields to it.
	Mutates bool
	// Unrepeatable marks a template whose output differs from run to run on a cluster.
	Unrepeatable bool

	root     *parse.ListNode
	compiled *template.Template
	stopped  atomic.Pointer[error]
}

const rootName = "tpl"

// Compile parses a template with the functions that Cluster API offers.
func Compile(source string) (*Template, error) {
	trees := map[string]*parse.Tree{}
	if _, err := parse.New(rootName).Parse(source, "", "", trees, functionNames()); err != nil {
		return nil, err
	}
	t := &Template{root: trees[rootName].Root, compiled: template.New(rootName)}
	used := template.FuncMap{}
	for name, tree := range trees {
		finder := readFinder{functions: used}
		finder.list(tree.Root, newScope(name == rootName))
		if name == rootName {
			t.Reads = finder.reads
		} else {
			mark(tree.Root, callMark)
		}
		for _, loop := range finder.loops {
			mark(loop, loopMark)
		}
		if _, err := t.compiled.AddParseTree(name, tree); err != nil {
			return nil, err
		}
	}
	// Binding all of Sprig would cost more than the rest together.
	for name := range used {
		t.Mutates, t.Unrepeatable = t.Mutates || mutating[name], t.Unrepeatable || unrepeatable[name]
		if used[name] = guarded(name); used[name] == nil {
			delete(used, name)
		}
	}
	t.compiled.Funcs(used)
	return t, nil
}

// A running template cannot be cancelled, but a failed write ends it. So each loop and each
// named template starts by writing no bytes, and the capacity of those tells the writer which it was.
var (
	loopMark = make([]byte, 0, 1)
	callMark = make([]byte, 0, 2)
)

func mark(list *parse.ListNode, marker []byte) {
	list.Nodes = append([]parse.Node{&parse.TextNode{NodeType: parse.NodeText, Text: marker}}, list.Nodes...)
}

type limitedWriter struct {
	out               strings.Builder
	iterations, calls int
	deadline          time.Time
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	if len(p) == 0 && cap(p) == cap(loopMark) {
		w.iterations++
	} else if len(p) == 0 && cap(p) == cap(callMark) {
		w.calls++
	}
	switch {
	case w.iterations > maxIterations:
		return 0, pastLimit("it loops more than %d times", maxIterations)
	case w.calls > maxCalls:
		return 0, pastLimit("it calls named templates more than %d times", maxCalls)
	case w.out.Len()+len(p) > maxOutput:
		return 0, pastLimit("it prints more than %d MiB", maxOutput>>20)
	case time.Now().After(w.deadline):
		return 0, pastLimit("it runs for more than %v", maxDuration)
	}
	return w.out.Write(p)
}

// Execute runs the template. One that has passed a limit once is not run again.
func (t *Template) Execute(data map[string]any) (string, error) {
	if stopped := t.stopped.Load(); stopped != nil {
		return "", *stopped
	}
	writer := limitedWriter{deadline: time.Now().Add(maxDuration)}
	err := t.compiled.Execute(&writer, data)
	if errors.Is(err, ErrLimit) {
		t.stopped.Store(&err)
	}
	return writer.out.String(), err
}

// Stopped reports whether the template has passed a limit.
func (t *Template) Stopped() bool { return t.stopped.Load() != nil }
