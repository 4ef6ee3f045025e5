package provider

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(append(slices.Concat(functions(), graphFunctions()),
		ext.Strings(), ext.Lists(), ext.Bindings(), cel.CrossTypeNumericComparisons(true))...)
})

// programs holds each expression by its source. One is compiled when a value first reaches it.
var programs sync.Map

type source struct {
	text string
	// isMetered stops the expression at the API server's limit on cost. Counting the cost takes longer than the rest of a run.
	isMetered bool
}

func compile(from source) (cel.Program, error) {
	program, known := programs.Load(from)
	if !known {
		program, _ = programs.LoadOrStore(from, sync.OnceValues(func() (cel.Program, error) {
			env, err := environment()
			if err != nil {
				return nil, err
			}
			// Every variable is dynamic, so checking the types would cost time and find little.
			parsed, issues := env.Parse(from.text)
			if issues.Err() != nil {
				return nil, errors.New(issues.Errors()[0].Message)
			}
			options := []cel.ProgramOption{cel.OptimizeRegex(interpreter.MatchesRegexOptimization)}
			if from.isMetered {
				options = append(options, cel.CostLimit(celconfig.PerCallLimit))
			}
			return env.Program(parsed, options...)
		}))
	}
	return program.(func() (cel.Program, error))()
}

// session is one pass of one pack over an object.
type session struct {
	part
	object *subject
	// old is nil on creation. cluster returns nil if the object's Cluster is not known.
	old     *subject
	cluster func() *subject
	// view is the object in the graph, for a need or a fact. It is nil for a webhook's rule.
	view *view
	// mayLackFields marks a built-in pack on another release's CRD, where a rule about a field that it lacks does not apply.
	mayLackFields bool
	isMetered     bool
	// err is about the first expression that has failed.
	err error
}

// evaluation gives the expressions at one path their variables.
type evaluation struct {
	*session
	file string
	path manifest.Path
	// match is nil unless the scope is a match in a string.
	match *match
	*observations
}

// ResolveName is for interpreter.Activation.
func (e *evaluation) ResolveName(name string) (any, bool) {
	if value := e.inGraphNamed(name); value != nil {
		return value, true
	}
	of, path := e.object, e.path
	switch name {
	case "key":
		if index, err := strconv.Atoi(path.Last()); err == nil && manifest.List(of.Value, path.Parent()) != nil {
			return types.Int(index), true
		}
		e.sawUnknown = e.sawUnknown || manifest.HoldsUnknown(path.Last())
		return types.String(path.Last()), true
	case "unknown":
		e.sawUnknown = true
		return types.String(""), true
	case "self":
	case "parent":
		path = path.Parent()
	case "spec":
		path = e.specPath()
	case "object":
		path = nil
	case "oldSelf":
		of = e.old
	case "oldSpec":
		of, path = e.old, e.specPath()
	case "oldObject":
		of, path = e.old, nil
	case "cluster":
		if of, path = e.cluster(), nil; of == nil {
			e.sawUnknown = true
		}
	default:
		return nil, false
	}
	if of == nil {
		return types.NewErr("%s is only there in a rule with `only: update`", name), true
	}
	return of.at(path, e.observations).toCEL(), true
}

// inGraphNamed returns the value of a variable that a need has and a webhook's rule lacks or reads otherwise, or nil.
func (e *evaluation) inGraphNamed(name string) ref.Val {
	switch {
	case e.view == nil:
		return nil
	case name == "match" && e.match != nil:
		e.inGraph = append(e.inGraph, Read{e.object.node, e.path})
		return types.String(e.match.text)
	case name == "object":
		own := *e.view
		own.seen = e.observations
		return own
	}
	return e.object.survey.neighbour(name, e.view.group, e.observations)
}

// Parent is for interpreter.Activation.
func (*evaluation) Parent() interpreter.Activation { return nil }

func (s *session) specPath() manifest.Path {
	if s.view != nil {
		return s.view.spec
	}
	return specOf(s.Name)
}

// evaluate returns nil for an expression that has no value. It is then taken as unknown.
func (e *evaluation) evaluate(expression pack.Expression) ref.Val {
	program, err := compile(source{expression.Text, e.isMetered})
	var value ref.Val
	if err == nil {
		value, _, err = program.Eval(e)
	}
	if err != nil {
		e.fail(expression.Line, err)
		return nil
	}
	return value
}

func (e *evaluation) fail(line int, err error) {
	// Without a CRD, a field may be of any type, and one that is absent has none.
	if isExpected := e.sawUnknown || e.mayLackFields && errors.Is(err, errNoSuchField) || e.object.Version.IsOpen(); !isExpected {
		e.err = cmp.Or(e.err, fmt.Errorf("%s:%d: %w", e.file, line, err))
	}
	e.sawUnknown = true
}

// holds evaluates a condition. One that is left out holds. The answer means nothing if sawUnknown is set afterwards.
func (e *evaluation) holds(condition pack.Expression) bool {
	if condition.Text == "" {
		return true
	}
	value := e.evaluate(condition)
	if _, isBool := value.(types.Bool); !isBool && value != nil {
		e.fail(condition.Line, fmt.Errorf("the condition gives a %s, and not true or false", value.Type().TypeName()))
	}
	return value == types.True
}

var betweenBraces = regexp.MustCompile(`(?s)\{\{(.*?)\}\}`)

// fillIn returns a copy of a value in which the expressions between double braces are evaluated.
// A string that is one expression and nothing else takes the type of the result.
func (e *evaluation) fillIn(value any, line int) any {
	inner := func(braced string) any {
		return jsonOf(e.evaluate(pack.Expression{Text: strings.TrimSpace(braced[2 : len(braced)-2]), Line: line}))
	}
	switch value := value.(type) {
	case string:
		if value != "" && betweenBraces.FindString(value) == value {
			return inner(value)
		}
		return betweenBraces.ReplaceAllStringFunc(value, func(braced string) string { return fmt.Sprint(inner(braced)) })
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = e.fillIn(item, line)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, child := range value {
			fields[key] = e.fillIn(child, line)
		}
		return fields
	}
	return value
}

func jsonOf(value ref.Val) any {
	switch value := value.(type) {
	case types.String, types.Int, types.Double, types.Bool:
		return value.Value()
	case structure, absent, view:
		return copyOf(value.Value())
	case traits.Mapper:
		fields := map[string]any{}
		for keys := value.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			fields[fmt.Sprint(key.Value())] = jsonOf(value.Get(key))
		}
		return fields
	case traits.Lister:
		items := []any{}
		for all := value.Iterator(); all.HasNext() == types.True; {
			items = append(items, jsonOf(all.Next()))
		}
		return items
	}
	return nil
}

// matches returns the paths below another at which a scope applies. An object's spec counts as present, as it is in Go's types.
func (s *session) matches(scope pack.Scope, from manifest.Path) (paths []manifest.Path) {
	if scope.Versions != nil && !slices.Contains(scope.Versions, s.object.Version.Name) || scope.Releases.Excludes(s.release) {
		return nil
	}
	if scope.At == nil {
		return []manifest.Path{from}
	}
	for _, pattern := range scope.At {
		if whole := from.Child(pattern...); s.specPath().Under(whole) && !slices.Contains(whole, "*") {
			paths = append(paths, whole)
			continue
		}
		within, _ := manifest.Get(s.object.Value, from)
		for _, path := range manifest.Expand(within, pattern) {
			if manifest.Has(within, path) {
				paths = append(paths, from.Child(path...))
			}
		}
	}
	return paths
}
