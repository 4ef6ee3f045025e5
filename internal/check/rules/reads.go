package rules

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// read is a faulty use of a variable or a builtin in one of a class's expressions.
type read struct {
	gotemplate.Read
	in    *analysis.Expression
	fault readFault
	// depth is how much of the path the class declares, and schema is that of the declared part.
	depth  int
	schema *shape.Schema
}

type readFault int

const (
	soundRead readFault = iota
	removedBuiltin
	undeclaredPath
	builtinOfOtherPart
	comparedWithInteger
	comparedWithOtherType
	neverEqual
	unsetIsNotEmpty
	stringAsSwitch
	printedInGoForm
	printedUnguarded
)

// eachRead makes a check that words the reads with one fault. An expression that repeats a mistake draws one issue.
func eachRead(fault readFault, explain func(*pass, read)) check {
	return func(p *pass) {
		type said struct {
			in      *analysis.Expression
			message string
		}
		var seen map[said]bool
		for _, r := range p.reads() {
			if r.fault != fault {
				continue
			}
			if seen == nil {
				seen = map[said]bool{}
			}
			i := p.collect(func() { explain(p, r) })[0].about(r.in.Scope)
			if seen[said{r.in, i.Message}] {
				p.issues = p.issues[:len(p.issues)-1]
			}
			seen[said{r.in, i.Message}] = true
		}
	}
}

// showsAllVariables reports whether the object is a class whose variables are all known.
func (f *facts) showsAllVariables() bool {
	return f.object.Is("ClusterClass") && f.object.IsWholeAt(variablesPath)
}

func (f *facts) sortReads() (faulty []read) {
	if !f.showsAllVariables() {
		return nil
	}
	class := f.class()
	data := class.DataSchema(model.AllParts...)
	hasUnknownNames := map[*shape.Schema]bool{}
	for _, expression := range class.Inputs().Expressions {
		for _, written := range expression.Reads {
			if len(written.Path) == 0 || written.Path[0] == shape.Element || placeholder.IsUnknown(written.Path.Pointer()) {
				continue
			}
			r := read{Read: written, in: expression}
			r.schema, r.depth = shape.Descend(data, written.Path)
			if _, known := hasUnknownNames[r.schema]; !known {
				hasUnknownNames[r.schema] = slices.ContainsFunc(shape.FieldNames(r.schema), placeholder.IsUnknown)
			}
			if hasUnknownNames[r.schema] {
				continue
			}
			if r.fault = r.judge(class, data, f.Target().Release); r.fault != soundRead {
				faulty = append(faulty, r)
			}
		}
	}
	return faulty
}

// reached returns the path up to its first undeclared name, or all of it.
func (r read) reached() manifest.Path { return r.Path[:min(r.depth+1, len(r.Path))] }

func (r read) judge(class *analysis.Class, data *shape.Schema, running release.Release) readFault {
	template, isDeclared := r.in.Template, r.depth == len(r.Path)
	_, isNamed := r.NameSpan(r.depth)
	isPrinted := template != nil && r.Use == gotemplate.Printed
	switch {
	case !isDeclared && (!isNamed || template != nil && template.Mutates || r.reached().Last() == shape.Element):
		return soundRead
	case running.BuiltinHistory(r.reached()) != "":
		return removedBuiltin
	case !isDeclared:
		return undeclaredPath
	case r.Path[0] == model.Builtin && len(r.Path) > 1 && r.lacksBuiltin():
		return builtinOfOtherPart
	case r.Compared != nil:
		return r.judgeComparison(data)
	case mayBeFalseInWords(r.schema) && isOnlyTested(class.Inputs(), r.Path):
		return stringAsSwitch
	case isPrinted && !r.in.IsCondition() && !r.AsJSON && r.schema != nil && (r.schema.Type == "array" || r.schema.Type == "object"):
		return printedInGoForm
	case isPrinted && !r.Guarded && !r.Conditional && r.in.Patch.EnabledIf == "" && r.Path[0] != model.Builtin && mayBeUnset(data, r.Path):
		return printedUnguarded
	}
	return soundRead
}

// lacksBuiltin allows a read that tests for the builtin, as long as some selected template has it.
func (r read) lacksBuiltin() bool {
	needed, parts := model.TopologyPart(r.Path[1]), model.PartsOf(r.in.Slots)
	if needed == model.ClusterPart || needed == shape.Element || len(parts) == 0 {
		return false
	}
	careful := r.Guarded || r.Conditional || r.Use == gotemplate.Tested || r.Compared != nil || r.in.Patch.EnabledIf != ""
	hasFallback := r.Guarded && r.Use == gotemplate.Computed
	return !slices.Contains(parts, needed) && !hasFallback || len(parts) > 1 && !careful
}

func mayBeUnset(data *shape.Schema, path manifest.Path) bool {
	for _, segment := range path {
		child, _ := shape.Child(data, segment)
		if child == nil {
			return false
		}
		if _, declared := data.Properties[segment]; declared && !shape.Requires(data, segment) && child.Default.Object == nil {
			return true
		}
		data = child
	}
	return false
}

// inExpression returns the place of a part of the expression that holds a read.
func (f *facts) inExpression(r read, span text.Span) Place { return partOf(f.object, r.in.Path, span) }

func explainRemovedBuiltin(p *pass, r read) {
	p.report(p.inExpression(r, r.Span), "%s %s", r.reached(), p.Target().Release.BuiltinHistory(r.reached()))
}

func explainUndeclaredPath(p *pass, r read) {
	name, _ := r.NameSpan(r.depth)
	path, fields := r.reached(), shape.FieldNames(r.schema)
	i := p.report(p.inExpression(r, name), "%s has no field %q", dataName(path.Parent()), path.Last())
	if r.depth == 0 {
		i.rewording("this ClusterClass declares no variable %q", path.Last())
	}
	if i.suggest(path.Last(), fields) == "" && r.depth > 0 && fields != nil {
		i.adding("; it has %s", text.List(fields, 6))
	}
}

func explainBuiltinOfOtherPart(p *pass, r read) {
	p.report(p.inExpression(r, r.Span), "builtin.%s is there only for the templates of %s, and this patch selects others",
		r.Path[1], partNoun(model.TopologyPart(r.Path[1])))
}

func explainPrintedInGoForm(p *pass, r read) {
	p.report(p.inExpression(r, r.Span), "%s is %s, which prints in Go's own form, as [a b] or map[a:b]; use toJson, join or range",
		dataName(r.Path), shape.Noun(r.schema.Type))
}

func explainPrintedUnguarded(p *pass, r read) {
	i := p.report(p.inExpression(r, r.Span), "%s is optional and has no default, but is printed without a guard; "+
		"test it with if or enabledIf, or give it a default", dataName(r.Path))
	groupAsUnset(i, p.class(), r.in.Patch, r.Path)
}

// groupAsUnset lets an issue be shown together with the others that come from the same variable being unset.
func groupAsUnset(i *Issue, class *analysis.Class, patch *model.Patch, path manifest.Path) {
	variable := class.Variable(path[0])
	if variable == nil {
		return
	}
	i.Group = &Group{
		At:   valueOf(class.Object, variable.Path.Child("name")),
		Note: fmt.Sprintf("patch %q reads %s", patch.Name, dataName(path)),
		Message: dataName(path[:1]) + " may be unset, in whole or in part, but patches read it without a guard; " +
			"make what they read required, give it a default, or test it with if or enabledIf",
	}
}
