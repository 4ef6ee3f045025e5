package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// operation is one of a class's JSON patch operations, with the first thing that is wrong with it.
// Operations are held against the schema of what they patch, which needs neither a Cluster nor the templates.
type operation struct {
	*model.Operation
	fault operationFault
	// root is the schema of the template that it patches, or nil.
	root *shape.Schema
}

type operationFault int

const (
	soundTarget       operationFault = iota // only the value is left to check
	restoredTarget                          // the topology restores the field after patching
	droppedTarget                           // the field does not reach the generated object
	unknownTarget                           // the schema has no such field
	workerIgnores                           // the field is in a section of kubeadm's that a worker does not read
	templateInLiteral                       // the value holds a Go template that nothing renders
)

func eachOperation(fault operationFault, explain func(*pass, operation)) check {
	return func(p *pass) {
		for _, o := range p.operations() {
			if o.fault == fault {
				for _, i := range p.collect(func() { explain(p, o) }) {
					i.about(o.Path)
				}
			}
		}
	}
}

func (f *facts) sortOperations() (sorted []operation) {
	if !f.object.Is("ClusterClass") {
		return nil
	}
	class := f.class()
	for _, written := range class.Operations() {
		selectsNothing := len(written.Definition.Slots) == 0
		if class.Refused[written] || selectsNothing || placeholder.IsUnknown(written.Pointer) || !strings.HasPrefix(written.Pointer, "/spec") {
			continue
		}
		o := operation{Operation: written, root: model.PatchSchema(f.Catalog(), written.Definition, false)}
		switch {
		case restoredField(f, written) != nil:
			o.fault = restoredTarget
		case !slices.ContainsFunc(f.Target().Release.KeptByPatching(), written.Target.Overlaps):
			o.fault = droppedTarget
		case !reaches(o.root, written.Target):
			o.fault = unknownTarget
		case sectionIgnoredByWorker(written) != "":
			o.fault = workerIgnores
		case unrenderedIn(class, written) != nil:
			o.fault = templateInLiteral
		}
		sorted = append(sorted, o)
	}
	return sorted
}

// reaches reports whether a schema allows a path. An unknown schema allows any.
func reaches(root *shape.Schema, path manifest.Path) bool {
	_, depth := shape.Descend(root, path)
	return depth == len(path)
}

func explainDroppedTarget(p *pass, o operation) {
	i := p.report(p.at(o.Path.Child("path")), "this is dropped silently: only /spec/template/spec, "+
		"and the labels and annotations under /spec/template/metadata, reach the generated object")
	if running := p.Target().Release; !running.Has(release.PatchedMetadata) {
		i.rewording("this is dropped silently: in Cluster API %s only /spec/template/spec reaches the generated object", running)
	}
	advisePath(p.facts, i, o.Operation)
}

func explainUnknownTarget(p *pass, o operation) {
	patched := o.Definition.Kind
	if !slices.ContainsFunc(o.Definition.Slots, (*model.Slot).StaysTemplate) {
		patched = "the " + contract.GeneratedKind(patched) + " made from this template"
	}
	_, depth := shape.Descend(o.root, o.Target)
	advisePath(p.facts, p.report(p.at(o.Path.Child("path")), "%s has no %s", patched, o.Target[:depth+1].Pointer()), o.Operation)
}

// advisePath says how a path that is not in the schema was probably meant, and reports whether it is such a path.
func advisePath(f *facts, i *Issue, o *model.Operation) bool {
	root, target := model.PatchSchema(f.Catalog(), o.Definition, false), o.Target
	parent, depth := shape.Descend(root, target)
	if root == nil || depth == len(target) {
		return false
	}
	offer := func(path manifest.Path) bool {
		isKept := slices.ContainsFunc(f.Target().Release.KeptByPatching(), path.Overlaps)
		if !reaches(root, path) || len(path) <= len(contract.TemplateSpec) || !isKept {
			return false
		}
		i.adding("; did you mean %s?", path.Pointer()).
			fix(unsafe, "Change the path to "+path.Pointer(), replace(i.At.Object, o.Path.Child("path"), path.Pointer()))
		return true
	}
	inV1Beta2, moved := model.ToV1Beta2(o.Definition.Kind, target)
	inV1Beta1, _ := model.ToV1Beta1(o.Definition.Kind, target)
	near := text.Nearest(target[depth], shape.FieldNames(parent))
	isArgumentList := moved != nil && moved.Change == model.ToArgs
	isInMapValue := parent.Type == "string" && depth > 1 && shape.At(root, target[:depth-1]).AdditionalProperties != nil
	switch {
	case isArgumentList && parent.Type == "array":
		i.adding("; in v1beta2 %s is a list, so add {name: %s, value: ...} at %s/-", target[depth-1], target[depth], target[:depth].Pointer())
	case parent.Type == "array":
		i.adding("; %s is a list, which a patch can only extend, at /- or /0", target[depth-1])
	case isArgumentList && target.Last() == "-":
		i.adding("; in v1beta1 %s is a map", target[depth-1])
	case moved != nil && inV1Beta2 != nil && offer(inV1Beta2), offer(inV1Beta1):
	case near != "" && offer(slices.Concat(target[:depth], manifest.Path{near}, target[depth+1:])):
	case isInMapValue && offer(target[:depth-1].Child(strings.Join(target[depth-1:], "/"))):
		i.adding(" A slash in a key is written ~1")
	case offer(contract.TemplateSpec.Child(target[1:]...)), offer(contract.TemplateSpec.Child(target[min(2, len(target)):]...)):
	case target.Under(contract.TemplateSpec):
		for _, name := range shape.FieldNames(parent) { // a level may be left out, such as kubeadmConfigSpec
			if parent.Properties[name].AdditionalProperties == nil && offer(slices.Concat(target[:depth], manifest.Path{name}, target[depth:])) {
				break
			}
		}
	}
	return true
}

// unrenderedIn returns the first string of a literal value that is a Go template over the class's data, or nil.
// Other braces, such as those of cloud-init's Jinja, are fine.
func unrenderedIn(class *analysis.Class, o *model.Operation) (found manifest.Path) {
	readsData := func(read gotemplate.Read) bool {
		return len(read.Path) > 0 && (read.Path[0] == model.Builtin || class.Variable(read.Path[0]) != nil)
	}
	manifest.Walk(o.Value, o.Path.Child("value"), func(at manifest.Path, value any) {
		if source := manifest.String(value, nil); found == nil && strings.Contains(source, "{{") {
			if template := class.Programs.Compiled(source); template != nil && slices.ContainsFunc(template.Reads, readsData) {
				found = slices.Clone(at)
			}
		}
	})
	return found
}

func explainTemplateInLiteral(p *pass, o operation) {
	p.report(p.at(unrenderedIn(p.class(), o.Operation)),
		"value is never rendered, so the braces reach the cluster as text; use valueFrom.template").
		fix(unsafe, "Move it to valueFrom.template", toBlockText(p.object, o.Path.Child("value"), manifest.P("valueFrom.template")))
}

var readsBuiltin = regexp.MustCompile(`\{\{[^}]*\.builtin\.(cluster|controlPlane|machineDeployment|machinePool)\.`)

// checkUnrendered finds a patch's Go template in a template object, where nothing renders it.
func checkUnrendered(p *pass) {
	if _, isTemplate := p.templateRole(); !isTemplate {
		return
	}
	manifest.Walk(manifest.Map(p.object.Value, contract.TemplateSpec), slices.Clone(contract.TemplateSpec), func(path manifest.Path, value any) {
		if source := manifest.String(value, nil); !strings.Contains(source, ".builtin.") || !readsBuiltin.MatchString(source) {
			return
		}
		if _, supplier := p.Supplier(p.object, path); supplier == nil || supplier.Target.Last() == "-" {
			p.report(p.at(slices.Clone(path)), "a %s is never rendered, so the braces reach the cluster as text; "+
				"write this value in a patch's valueFrom.template", p.object.Kind)
		}
	})
}

// checkEmptyPatches finds an empty list of definitions. The webhook only asks that the list be there, and the controller for an item.
func checkEmptyPatches(p *pass) {
	for _, patch := range p.class().Patches {
		path := patch.Path.Child("definitions")
		list := manifest.List(p.object.Value, path)
		isRefused := slices.ContainsFunc(p.admission().Faults(), func(fault admission.Fault) bool { return fault.Path.Overlaps(path) })
		if list != nil && len(list) == 0 && !patch.External && !isRefused && p.object.IsWholeAt(patch.Path) {
			p.report(p.at(path), "patch %q has no definitions, so no Cluster of the class reconciles; give it one, or remove it", patch.Name).
				fix(unsafe, "Remove the patch", remove(p.object, patch.Path))
		}
	}
}
