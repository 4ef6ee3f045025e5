package provider

import (
	"fmt"
	"maps"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// This file finds the fields that an expression reads, as far as its text shows them.

// read is the field of an object that a part of an expression stands for. The zero value is any other value.
type read struct {
	of   *schema.Version
	path manifest.Path
}

func (l *linter) expression(at pack.Place, scope manifest.Path, source string) {
	env, err := environment()
	if source == "" || err != nil {
		return
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		l.judge(at, source, &Mistake{Message: "this is no expression: " + issues.Errors()[0].Message})
		return
	}
	own := func(path manifest.Path) read { return read{l.version, path} }
	variables := map[string]read{
		"self": own(scope), "oldSelf": own(scope), "parent": own(scope.Parent()), "object": own(nil), "oldObject": own(nil),
		"spec": own(specOf(l.kind.Name)), "oldSpec": own(specOf(l.kind.Name)),
	}
	if l.inGraph {
		variables["spec"] = own(manifest.Path{"spec"})
	}
	versions := []*schema.Version{nil}
	if cluster := l.catalog.Kind("cluster.x-k8s.io", "Cluster"); cluster != nil && strings.Contains(source, "cluster") {
		versions = cluster.Versions
	}
	for _, version := range versions {
		variables["cluster"] = read{of: version}
		l.follow(at, parsed.NativeRep().Expr(), variables)
	}
}

// follow judges each field that is read in an expression, and returns the one that the whole of it stands for.
func (l *linter) follow(at pack.Place, e ast.Expr, variables map[string]read) read {
	switch e.Kind() {
	case ast.IdentKind:
		return variables[e.AsIdent()]
	case ast.SelectKind:
		return l.step(at, e, l.follow(at, e.AsSelect().Operand(), variables), e.AsSelect().FieldName())
	case ast.ComprehensionKind: // macros such as exists and cel.bind
		loop, inner := e.AsComprehension(), maps.Clone(variables)
		inner[loop.IterVar()] = itemOf(l.follow(at, loop.IterRange(), variables))
		inner[loop.AccuVar()] = l.follow(at, loop.AccuInit(), variables)
		l.follow(at, loop.LoopStep(), inner)
		l.follow(at, loop.Result(), inner)
	case ast.ListKind:
		for _, item := range e.AsList().Elements() {
			l.follow(at, item, variables)
		}
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			l.follow(at, entry.AsMapEntry().Value(), variables)
		}
	case ast.CallKind:
		call := e.AsCall()
		if call.IsMemberFunction() {
			l.follow(at, call.Target(), variables)
		}
		var arguments []read
		for _, argument := range call.Args() {
			arguments = append(arguments, l.follow(at, argument, variables))
		}
		if call.FunctionName() != operators.Index {
			break
		}
		if key, isName := call.Args()[1].AsLiteral().(types.String); isName {
			return l.step(at, e, arguments[0], string(key))
		}
		return itemOf(arguments[0])
	default:
	}
	return read{}
}

// step judges the read of one field. The parser numbers the parts of an expression, which tells two reads of a name apart.
func (l *linter) step(at pack.Place, e ast.Expr, from read, name string) read {
	if from.of == nil {
		return read{}
	}
	if l.inGraph && len(from.path) == 0 && name != "spec" && name != "metadata" {
		return read{}
	}
	to := read{from.of, from.path.Child(name)}
	mistake := l.lacking(to.of.Schema(), to.of.Kind.Name, to.path)
	if l.judge(at, fmt.Sprint(name, " ", e.ID()), mistake); mistake != nil {
		return read{}
	}
	return to
}

// itemOf returns any item of a list.
func itemOf(list read) read {
	if s := shape.At(list.of.Schema(), list.path); s == nil || s.Type != "array" {
		return read{}
	}
	return read{list.of, list.path.Child(shape.Element)}
}
