package diagnostics

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/text"
)

const (
	patchPath       = "patch-path"
	patchDropped    = "patch-dropped"
	patchValue      = "patch-value"
	templateInValue = "template-in-value"
)

// checkPatches holds each operation against the schema of what it patches. It needs neither a Cluster nor the templates.
func checkPatches(p *pass) {
	if _, isTemplate := model.RoleOf(p.Group(), p.Kind); isTemplate {
		p.checkUnrendered()
	}
	if !p.Is("ClusterClass") {
		return
	}
	class := p.class()
	for _, operation := range class.Operations() {
		if class.Refused[operation] || len(operation.Definition.Slots) == 0 || placeholder.IsUnknown(operation.Pointer) || !strings.HasPrefix(operation.Pointer, "/spec") {
			continue
		}
		root := model.PatchSchema(p.Catalog(), operation.Definition, false)
		if p.checkOwnedTarget(class, operation) || p.checkTarget(operation, root) || p.checkWorkerTarget(operation) || p.checkLiteralTemplate(class, operation) {
			continue
		}
		if target := shape.At(root, operation.Target); target != nil && operation.Op != "remove" {
			p.checkPatchValue(class, operation, target)
		}
	}
}

// checkTarget reports whether an operation's path is one that cannot take effect.
func (p *pass) checkTarget(operation *model.Operation, root *shape.Schema) bool {
	at := p.value(operation.Path.Child("path"))
	if !slices.ContainsFunc(model.KeptByPatching, operation.Target.Overlaps) {
		i := p.warnf(patchDropped, at, "this is dropped silently: only /spec/template/spec, and the labels and annotations under /spec/template/metadata, reach the generated object")
		p.advisePath(i.about(operation.Path), operation)
		return true
	}
	_, depth := shape.Descend(root, operation.Target)
	if depth < len(operation.Target) {
		i := p.warnf(patchPath, at, "%s has no %s", p.patchedKind(operation), operation.Target[:depth+1].Pointer())
		p.advisePath(i.about(operation.Path), operation)
	}
	return depth < len(operation.Target)
}

func (p *pass) patchedKind(operation *model.Operation) string {
	if slices.ContainsFunc(operation.Definition.Slots, (*model.Slot).StaysTemplate) {
		return operation.Definition.Kind
	}
	return "the " + model.GeneratedKind(operation.Definition.Kind) + " made from this template"
}

// advisePath says how a path that is not in the schema was probably meant, and reports whether it is such a path.
func (c *checker) advisePath(i *issue, operation *model.Operation) bool {
	root, target := model.PatchSchema(c.Catalog(), operation.Definition, false), operation.Target
	parent, depth := shape.Descend(root, target)
	if root == nil || depth == len(target) {
		return false
	}
	offer := func(path manifest.Path) bool {
		if _, reach := shape.Descend(root, path); reach < len(path) || len(path) <= len(templateSpec) || !slices.ContainsFunc(model.KeptByPatching, path.Overlaps) {
			return false
		}
		i.adding("; did you mean %s?", path.Pointer()).fix(unsafe, "Change the path to "+path.Pointer(), i.at.object.Replace(operation.Path.Child("path"), path.Pointer()))
		return true
	}
	moved, move := model.ToV1Beta2(operation.Definition.Kind, target)
	old, _ := model.ToV1Beta1(operation.Definition.Kind, target)
	near := text.Nearest(target[depth], shape.FieldNames(parent))
	switch {
	case move != nil && move.Change == model.ToArgs && parent.Type == "array":
		i.adding("; in v1beta2 %s is a list, so add {name: %s, value: ...} at %s/-", target[depth-1], target[depth], target[:depth].Pointer())
	case parent.Type == "array":
		i.adding("; %s is a list, which a patch can only extend, at /- or /0", target[depth-1])
	case move != nil && move.Change == model.ToArgs && target.Last() == "-":
		i.adding("; in v1beta1 %s is a map", target[depth-1])
	case move != nil && moved != nil && offer(moved), offer(old):
	case near != "" && offer(slices.Concat(target[:depth], manifest.Path{near}, target[depth+1:])):
	case parent.Type == "string" && depth > 1 && shape.At(root, target[:depth-1]).AdditionalProperties != nil && offer(target[:depth-1].Child(strings.Join(target[depth-1:], "/"))):
		i.adding(" A slash in a key is written ~1")
	case offer(templateSpec.Child(target[1:]...)), offer(templateSpec.Child(target[min(2, len(target)):]...)):
	case target.Under(templateSpec):
		for _, name := range shape.FieldNames(parent) { // a level left out, such as kubeadmConfigSpec
			if parent.Properties[name].AdditionalProperties == nil && offer(slices.Concat(target[:depth], manifest.Path{name}, target[depth:])) {
				break
			}
		}
	}
	return true
}

// checkLiteralTemplate reports whether a literal value holds a Go template over the class's data. Other braces, as cloud-init's Jinja, are fine.
func (p *pass) checkLiteralTemplate(class *analysis.Class, operation *model.Operation) (found bool) {
	path := operation.Path.Child("value")
	manifest.Walk(operation.Value, slices.Clone(path), func(at manifest.Path, value any) {
		source := manifest.String(value, nil)
		if found || !strings.Contains(source, "{{") || class.Programs.Compiled(source) == nil {
			return
		}
		for _, read := range class.Programs.Compiled(source).Reads {
			if len(read.Path) > 0 && !found && (read.Path[0] == model.Builtin || class.Variable(read.Path[0]) != nil) {
				found = true
				p.warnf(templateInValue, p.value(slices.Clone(at)), "value is never rendered, so the braces reach the cluster as text; use valueFrom.template").
					about(operation.Path).fix(unsafe, "Move it to valueFrom.template", p.asTemplate(path))
			}
		}
	})
	return found
}

var readsBuiltin = regexp.MustCompile(`\{\{[^}]*\.builtin\.(cluster|controlPlane|machineDeployment|machinePool)\.`)

// checkUnrendered finds a patch's Go template in a template object, where nothing renders it.
func (p *pass) checkUnrendered() {
	manifest.Walk(manifest.Map(p.Value, templateSpec), slices.Clone(templateSpec), func(path manifest.Path, value any) {
		if source := manifest.String(value, nil); strings.Contains(source, ".builtin.") && readsBuiltin.MatchString(source) {
			if _, supplier := p.Supplier(p.Object, path); supplier == nil || supplier.Target.Last() == "-" {
				p.warnf(templateInValue, p.value(slices.Clone(path)), "a %s is never rendered, so the braces reach the cluster as text; write this value in a patch's valueFrom.template", p.Kind)
			}
		}
	})
}

// asTemplate turns `value: X` into a template whose text is X as it was written.
func (p *pass) asTemplate(path manifest.Path) []text.Edit {
	at, source := p.Locate(path), p.File.Text
	if at.Shared || at.Parent.Style == manifest.Flow || at.Node.Style == manifest.Block {
		return nil
	}
	column := func(offset int) string { return strings.Repeat(" ", offset-text.LineStart(source, offset)) }
	written := text.Span{Start: at.Node.Span.Start, End: at.Node.Span.End}
	lines := strings.Split(strings.ReplaceAll(written.In(source), "\r\n", "\n"), "\n")
	for i := range lines[1:] {
		lines[i+1] = strings.TrimPrefix(lines[i+1], column(written.Start))
	}
	unit, newline := p.Document.Format().Indent, text.Newline(source)
	indent := column(at.Key.Span.Start) + unit
	comment := strings.TrimRight(source[at.Key.Span.End+1:min(written.Start, text.LineEnd(source, at.Key.Span.End))], " ") + source[written.End:text.LineEnd(source, written.End)]
	return []text.Edit{{
		Span: text.Span{Start: at.Key.Span.Start, End: text.LineEnd(source, written.End)},
		Text: "valueFrom:" + comment + newline + indent + "template: |" + newline + strings.Join(manifest.Indent(lines, indent+unit), newline),
	}}
}

func (p *pass) checkPatchValue(class *analysis.Class, operation *model.Operation, target *shape.Schema) {
	data := class.DataSchema(model.Holders(operation.Definition.Slots)...)
	values, source := []any{operation.Value}, shape.At(data, model.ParseVariablePath(operation.Variable))
	switch sampler := analysis.MadeUp(true, true); {
	case operation.Template != "":
		rendered, event := class.Programs.Render(operation.Template, manifest.Map(sampler.Sample(data), nil))
		if values[0] = rendered; event != nil {
			return
		}
	case operation.Variable != "" && source != nil:
		if values = shape.Enum(source); values == nil {
			values = []any{sampler.Sample(source)}
		}
	}
	for _, value := range values {
		if value == nil {
			continue
		}
		for _, fault := range admission.CheckValue(target, value) {
			if isCertain(operation, source, fault, value) {
				p.reportPatchValue(operation, target, fault, value)
				return
			}
		}
	}
}

// isCertain tells a fault of the operation from one of the made-up values, or one that a later operation may mend.
func isCertain(operation *model.Operation, variable *shape.Schema, fault admission.Fault, root any) bool {
	value, _ := manifest.Get(root, fault.Path)
	unknown := placeholder.IsUnknown(manifest.String(value, nil))
	switch {
	case fault.IsMissing() || strings.Contains(fault.Detail, "should have at least") || placeholder.IsUnknown(fault.Path.Pointer()):
		return false
	case operation.Variable != "":
		declared := shape.At(variable, fault.Path)
		return fault.Stage == admission.UnknownField || declared != nil && (fault.IsWrongType() && declared.Type != "" || shape.Enum(declared) != nil)
	case operation.Template != "":
		return fault.IsStructural() && !unknown
	}
	return fault.Stage == admission.UnknownField || !unknown
}

func (p *pass) reportPatchValue(operation *model.Operation, target *shape.Schema, fault admission.Fault, value any) {
	name := label(operation.Target.Child(fault.Path...))
	if operation.Target.Last() == "-" && len(fault.Path) == 0 {
		name = "an item of " + operation.Target.Parent().Last()
	}
	message := describe(name, fault, value)
	if operation.Variable != "" && fault.IsWrongType() {
		found, _ := manifest.Get(value, fault.Path)
		message = fmt.Sprintf("%s must be %s, but variable %s is %s", name, wantedType(fault),
			model.ParseVariablePath(operation.Variable).Child(fault.Path...), shape.Noun(manifest.TypeName(found)))
	}
	at := p.value(operation.ValuePath())
	if operation.Value != nil {
		at.path, at.onKey = at.path.Child(fault.Path...), fault.Stage == admission.UnknownField
	}
	i := p.warnf(patchValue, at, "the patched %s would be refused: %s", operation.Definition.Kind, message).about(operation.Path)
	found, _ := manifest.Get(value, fault.Path)
	switch near := text.Nearest(fault.Path.Last(), shape.FieldNames(shape.At(target, fault.Path.Parent()))); {
	case fault.Stage == admission.UnknownField && near != "":
		if i.adding("; did you mean %q?", near); operation.Value != nil {
			i.fix(unsafe, fmt.Sprintf("Change to %q", near), p.Rename(at.path, near))
		}
	case fault.IsWrongType() && wantedType(fault) == "a string" && isScalar(found) && operation.Value != nil:
		i.fix(safe, "Quote the value", p.Quote(at.path))
	case fault.IsWrongType() && wantedType(fault) == "a string" && isScalar(found):
		i.adding("; print it in a template with | quote")
	}
}
