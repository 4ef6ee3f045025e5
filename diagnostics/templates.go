package diagnostics

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/gotemplate"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/text"
)

const (
	unknownVariablePath = "unknown-variable-path"
	builtinUnavailable  = "builtin-unavailable"
	variableUnset       = "variable-unset"
	templateFormat      = "template-format"
)

// reader is a string of a class that reads its data: an enabledIf, a template, or a valueFrom.variable.
type reader struct {
	patch       *model.Patch
	path, scope manifest.Path
	slots       []*model.Slot
	holders     []model.Holder
	reads       []gotemplate.Read
	template    *gotemplate.Template // nil for a variable
}

// readersOf returns false if a template does not parse, so that some reads are not known.
func readersOf(class *analysis.Class) (readers []reader, complete bool) {
	complete = true
	add := func(r reader, source string) {
		if r.template = class.Programs.Compiled(source); r.template != nil {
			r.reads = r.template.Reads
			readers = append(readers, r)
		}
		complete = complete && r.template != nil
	}
	for _, patch := range class.Patches {
		var slots []*model.Slot
		for _, definition := range patch.Definitions {
			slots = append(slots, definition.Slots...)
			for _, operation := range definition.Operations {
				r := reader{patch: patch, path: operation.ValuePath(), scope: operation.Path, slots: definition.Slots, holders: model.Holders(definition.Slots)}
				if operation.Template != "" {
					add(r, operation.Template)
				} else if operation.Variable != "" {
					r.reads = []gotemplate.Read{variableRead(operation.Variable)}
					readers = append(readers, r)
				}
			}
		}
		if path := patch.Path.Child("enabledIf"); patch.EnabledIf != "" {
			add(reader{patch: patch, path: path, scope: path, slots: slots, holders: model.Holders(slots)}, patch.EnabledIf)
		}
	}
	return readers, complete
}

func variableRead(written string) gotemplate.Read {
	read := gotemplate.Read{Path: model.ParseVariablePath(written), Span: text.Span{End: len(written)}}
	at := 0
	for _, name := range read.Path {
		at += max(strings.Index(written[at:], name), 0)
		read.Names = append(read.Names, text.Span{Start: at, End: at + len(name)})
		at += len(name)
	}
	return read
}

// checkReads resolves every variable and builtin that a class's patches read.
func checkReads(p *pass) {
	if !p.Is("ClusterClass") || !p.isWhole(manifest.P("spec.variables")) {
		return
	}
	class := p.class()
	data := class.DataSchema(model.AllHolders...)
	readers, complete := readersOf(class)
	used := map[string]bool{}
	for _, r := range readers {
		reported := map[string]bool{}
		for _, read := range r.reads {
			if len(read.Path) == 0 || read.Path[0] == shape.Element {
				complete = false
				continue
			}
			used[read.Path[0]] = true
			if class.Variable(read.Path[0]) == nil {
				used[text.Nearest(read.Path[0], class.VariableNames())] = true
			}
			if i := p.checkRead(r, read, data); i != nil && !reported[i.message] {
				reported[i.message] = true
				p.add(i.about(r.scope))
			}
		}
		if r.path.Last() == "enabledIf" && len(reported) == 0 {
			p.checkCanEnable(r, data)
		}
	}
	if complete && p.isWhole(manifest.P("spec.patches")) {
		p.checkUnused(class, used)
	}
}

func (p *pass) checkRead(r reader, read gotemplate.Read, data *shape.Schema) *issue {
	warnf := func(rule string, span text.Span, format string, args ...any) *issue {
		return newWarning(rule, partOf(p.Object, r.path, span), format, args...)
	}
	parent, depth := shape.Descend(data, read.Path)
	name, written := read.NameSpan(depth)
	switch path := read.Path[:min(depth+1, len(read.Path))]; {
	case placeholder.IsUnknown(read.Path.Pointer()) || slices.ContainsFunc(shape.FieldNames(parent), placeholder.IsUnknown):
	case depth < len(read.Path) && (!written || r.template != nil && r.template.Mutates || path.Last() == shape.Element):
	case model.RemovedBuiltins[path.String()] != "":
		return warnf(builtinUnavailable, read.Span, "%s was removed in Cluster API %s", path, model.RemovedBuiltins[path.String()])
	case depth < len(read.Path):
		i := warnf(unknownVariablePath, name, "%s has no field %q", dataName(path.Parent()), path.Last())
		if depth == 0 {
			i.message = fmt.Sprintf("this ClusterClass declares no variable %q", path.Last())
		}
		if fields := shape.FieldNames(parent); i.suggest(path.Last(), fields) == "" && depth > 0 && fields != nil {
			i.adding("; it has %s", text.List(fields, 6))
		}
		return i
	case read.Path[0] == model.Builtin && len(read.Path) > 1 && lacksBuiltin(r, read):
		return warnf(builtinUnavailable, read.Span, "builtin.%s is there only for the templates of %s, and this patch selects others", read.Path[1], holderNoun(model.Holder(read.Path[1])))
	case read.Compared != nil:
		return p.checkComparison(r, read, parent, mayBeUnset(data, read.Path))
	case mayBeFalseInWords(parent) && isOnlyTested(p.class(), read.Path):
		return warnf(templateComparison, read.Span, `%s is a string, and even "false" counts as true in a condition; compare it with eq, or make it a boolean`, dataName(read.Path))
	case r.template != nil && r.path.Last() == "template" && read.Use == gotemplate.Printed && !read.AsJSON && parent != nil && (parent.Type == "array" || parent.Type == "object"):
		return warnf(templateFormat, read.Span, "%s is %s, which prints in Go's own form, as [a b] or map[a:b]; use toJson, join or range", dataName(read.Path), shape.Noun(parent.Type))
	case r.template != nil && read.Use == gotemplate.Printed && !read.Guarded && !read.Conditional && r.patch.EnabledIf == "" && read.Path[0] != model.Builtin && mayBeUnset(data, read.Path):
		return warnf(variableUnset, read.Span, "%s is optional and has no default, but is printed without a guard; test it with if or enabledIf, or give it a default", dataName(read.Path))
	}
	return nil
}

func dataName(path manifest.Path) string {
	if path = slices.Clone(path); len(path) > 0 && path[0] != model.Builtin {
		return "variable " + strings.ReplaceAll(path.String(), ".*", "[*]")
	}
	return path.String()
}

func holderNoun(holder model.Holder) string {
	if holder == model.ControlPlaneHolder {
		return "the control plane"
	}
	return "a " + holder.Kind()
}

// lacksBuiltin allows a read that tests for the builtin, as long as some selected template has it.
func lacksBuiltin(r reader, read gotemplate.Read) bool {
	needed := model.Holder(read.Path[1])
	if needed == model.ClusterHolder || needed == shape.Element || len(r.holders) == 0 {
		return false
	}
	careful := read.Guarded || read.Conditional || read.Use == gotemplate.Tested || read.Compared != nil || r.patch.EnabledIf != ""
	hasFallback := read.Guarded && read.Use == gotemplate.Computed
	return !slices.Contains(r.holders, needed) && !hasFallback || len(r.holders) > 1 && !careful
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
