package subject

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Operation is one of a class's JSON patch operations, with the first thing that is wrong with it.
// Operations are held against the schema of what they patch, which needs neither a Cluster nor the templates.
type Operation struct {
	*model.Operation
	Fault OperationFault
	// Root is the schema of the template that it patches, or nil.
	Root *shape.Schema
}

// OperationFault is what is wrong with an operation's target or its literal value. Each belongs to one rule.
type OperationFault int

// The faults of an operation.
const (
	SoundTarget       OperationFault = iota // only the value is left to check
	RestoredTarget                          // the topology restores the field after patching
	DroppedTarget                           // the field does not reach the generated object
	UnknownTarget                           // the schema has no such field
	WorkerIgnores                           // the field is in a section of kubeadm's that a worker does not read
	TemplateInLiteral                       // the value holds a Go template that nothing renders
)

// EachOperation makes a check that words each operation with one fault.
func EachOperation(fault OperationFault, explain func(*rule.Pass, Operation)) rule.Check {
	return func(p *rule.Pass) {
		for _, o := range OperationsOf(p) {
			if o.Fault == fault {
				for _, i := range p.Collect(func() { explain(p, o) }) {
					i.About(o.Path)
				}
			}
		}
	}
}

// OperationsOf returns the operations of a class's patches, each with what is wrong with it.
var OperationsOf = rule.Once(sortOperations)

func sortOperations(p *rule.Pass) (sorted []Operation) {
	if !p.Object.Is("ClusterClass") {
		return nil
	}
	class := p.OwnClass()
	for _, written := range class.Operations() {
		selectsNothing := len(written.Definition.Slots) == 0
		if class.Refused[written] || selectsNothing || placeholder.IsUnknown(written.Pointer) || !strings.HasPrefix(written.Pointer, "/spec") {
			continue
		}
		o := Operation{Operation: written, Root: model.PatchSchema(p.Catalog(), written.Definition, false)}
		switch {
		case RestoredField(p, written) != nil:
			o.Fault = RestoredTarget
		case !slices.ContainsFunc(p.Target().Release.KeptByPatching(), written.Target.Overlaps):
			o.Fault = DroppedTarget
		case !Reaches(o.Root, written.Target):
			o.Fault = UnknownTarget
		case SectionIgnoredByWorker(written) != "":
			o.Fault = WorkerIgnores
		case UnrenderedIn(class, written) != nil:
			o.Fault = TemplateInLiteral
		}
		sorted = append(sorted, o)
	}
	return sorted
}

// Reaches reports whether a schema allows a path. An unknown schema allows any.
func Reaches(root *shape.Schema, path manifest.Path) bool {
	_, depth := shape.Descend(root, path)
	return depth == len(path)
}

// UnrenderedIn returns the first string of a literal value that is a Go template over the class's data, or nil.
// Other braces, such as those of cloud-init's Jinja, are fine.
func UnrenderedIn(class *analysis.Class, o *model.Operation) (found manifest.Path) {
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

// IgnoredByWorkers are the sections of a kubeadm configuration that only a control plane reads.
var IgnoredByWorkers = []string{"clusterConfiguration", "initConfiguration"}

// SectionIgnoredByWorker returns the section that an operation writes, if a worker ignores it.
func SectionIgnoredByWorker(o *model.Operation) string {
	if o.Definition.Kind != "KubeadmConfigTemplate" || o.Op == "remove" {
		return ""
	}
	for _, section := range IgnoredByWorkers {
		if o.Target.Under(model.KubeadmSpec(o.Definition.Kind).Child(section)) {
			return section
		}
	}
	return ""
}
