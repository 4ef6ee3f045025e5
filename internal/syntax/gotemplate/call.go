package gotemplate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"text/template"
)

type signature struct {
	name string
	args int
}

// callers leads from a signature to a *sync.Pool of *caller.
var callers sync.Map

// caller is a template that makes one call. text/template has no other way to its builtins, or to its rules on arguments.
type caller struct {
	compiled *template.Template
	err      error
	meter    meter
	result   any
}

// Call returns what a function of a patch's templates makes of some arguments, within a patch's limits.
func Call(name string, args ...any) (any, error) {
	pool, known := callers.Load(signature{name, len(args)})
	if !known {
		count := len(args)
		pool, _ = callers.LoadOrStore(signature{name, count}, &sync.Pool{New: func() any { return newCaller(name, count) }})
	}
	c := pool.(*sync.Pool).Get().(*caller)
	defer pool.(*sync.Pool).Put(c)
	if c.err != nil {
		return nil, c.err
	}
	c.meter, c.result = newMeter(MaxSteps, maxDuration), nil
	if err := c.compiled.Execute(io.Discard, args); err != nil {
		// Two errors lie around the function's own, which only say where in the caller it was.
		return nil, cmp.Or(errors.Unwrap(errors.Unwrap(err)), err)
	}
	return c.result, nil
}

func newCaller(name string, args int) *caller {
	c := &caller{}
	bound := template.FuncMap{"keep": func(result any) string {
		c.result = result
		return ""
	}}
	if function := guarded(name, &c.meter); function != nil {
		bound[name] = function
	}
	var operands strings.Builder
	for i := range args {
		fmt.Fprintf(&operands, " (index . %d)", i)
	}
	c.compiled, c.err = template.New(rootName).Funcs(bound).Parse("{{keep (" + name + operands.String() + ")}}")
	return c
}
