package diagnostics

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/topology"
)

const generatedInvalid = "generated-invalid"

// explainGenerated traces the fault of a generated object to a patch, a setting of the topology or the template.
func (t trial) explainGenerated(object *topology.Object, fault admission.Fault) *issue {
	fault.Detail = templateFrame.ReplaceAllString(fault.Detail, "")
	i := newIssue(finding.Error, generatedInvalid, place{}, "the generated %s is refused: %s", object.Kind(), describe(fault.Path.String(), fault, object.Value))
	if object.Slot != nil && object.Slot.Role == model.ControlPlane && t.blameMachines(i, fault) {
		if i.at.object == nil {
			return nil
		}
		return i
	}
	write := t.causingWrite(object, fault)
	if object.External && (write == nil || write.BeforeExternal) {
		if write == nil || absence(fault) > 0 {
			return nil
		}
		i.adding(", unless the external patch mends it").severity = finding.Warning
	}
	if write != nil {
		return t.blamePatch(i, object, fault, write)
	}
	return t.blameSetting(i, object, fault)
}

// blameMachines handles the faults that come from the class's machineInfrastructure being absent, or present in vain.
func (t trial) blameMachines(i *issue, fault admission.Fault) bool {
	about := slices.Contains(fault.Path, "machineTemplate") || slices.Contains(fault.Path, "infrastructureRef")
	if about && fault.Stage == admission.UnknownField && len(fault.Path) == 2 && manifest.Has(t.class.Object.Value, machinesPath) {
		i.rule, i.at, i.scope = machineInfrastructure, keyOf(t.class.Object, machinesPath), machinesPath
		i.adding("; a managed control plane takes no machineInfrastructure")
		return true
	}
	if !about || !t.lacksMachines(t.class) {
		return false
	}
	if t.cluster != nil && !t.reported[t.class.Object.File] { // the class's own check says it better, where that runs
		i.rule, i.at, i.scope = machineInfrastructure, keyOf(t.class.Object, machinesPath), machinesPath
		i.adding("; the class needs controlPlane.machineInfrastructure")
	}
	return true
}

// causingWrite returns the operation that wrote the faulty value, or the nearest one if only the patches bring the fault about.
func (t trial) causingWrite(object *topology.Object, fault admission.Fault) *topology.Write {
	if object.Slot == nil || len(object.Writes) == 0 {
		return nil
	}
	path := object.ToTemplate(fault.Path)
	if write := object.Writer(path); write != nil {
		return write
	}
	before := object.FromTemplate(object.BeforePatches(path))
	if slices.ContainsFunc(t.AdmitGenerated(object, object.Unpatched), func(f admission.Fault) bool { return f.Path.Equal(before) }) {
		return nil
	}
	return object.NearestWrite(path)
}

func (t trial) blamePatch(i *issue, object *topology.Object, fault admission.Fault, write *topology.Write) *issue {
	operation, path := write.Operation, object.ToTemplate(fault.Path)
	inputs := t.inputsAt(operation.ValuePath())
	i.rule, i.at, i.scope = patchValue, valueOf(t.class.Object, operation.ValuePath()), operation.Path
	i.message = "after patch " + shown(operation.Patch.Name) + ", " + i.message
	inValue, below := path.Under(write.Path), path[min(len(write.Path), len(path)):]
	switch {
	case fault.Stage == admission.UnknownField && len(path) <= len(write.Path):
		i.rule, i.at.path = patchPath, operation.Path.Child("path")
		t.advisePath(i, operation)
	case t.cluster == nil && len(inputs) > 0 && inValue && !fault.IsStructural() && !strings.Contains(fault.Detail, "unique"):
		return nil // the made-up value may be all that is wrong
	case inValue && operation.Value != nil:
		i.at.path, i.at.onKey = i.at.path.Child(below...), fault.Stage == admission.UnknownField
	case inValue && operation.Variable != "" && t.cluster != nil && !fault.IsStructural() && fault.Stage != admission.Rule:
		// The patch only carries the value over, so the Cluster that sets it is the one to mend.
		if source := t.view.Path(object.SourceOf(inputs[0].Child(below...))); len(source) > 0 && manifest.Has(t.cluster.Value, source) {
			i.relate(i.at, "the patch that writes it")
			i.at, i.scope = valueOf(t.cluster, source), source
			return i
		}
	}
	if template := t.class.Templates[object.Slot]; !inValue {
		i.relate(keyOf(template, object.BeforePatches(path)), "the template's own value")
	}
	t.relateInputs(i, object, inputs)
	return i
}

// blameSetting picks, of the Cluster, the class and the template, the first that has the field, or else the one that comes closest.
func (t trial) blameSetting(i *issue, object *topology.Object, fault admission.Fault) *issue {
	var candidates []place
	inCluster, inClass := object.Setting(fault.Path)
	if inCluster != nil && t.cluster != nil {
		candidates = append(candidates, valueOf(t.cluster, t.view.Path(inCluster)))
	} else if inCluster != nil && (inClass == nil || inCluster.Last() == "replicas") {
		return nil // a made-up name, version or number
	}
	if inClass != nil {
		candidates = append(candidates, valueOf(t.class.Object, t.class.View.Path(inClass)))
	}
	if object.Slot != nil {
		candidates = append(candidates, valueOf(t.class.Templates[object.Slot], object.BeforePatches(object.ToTemplate(fault.Path))))
	}
	if candidates == nil {
		candidates = append(candidates, keyOf(t.class.Object, object.InClass))
	}
	unwritten := func(at place) int { return len(at.path) - len(manifest.Present(at.object.Value, at.path)) }
	i.at = slices.MinFunc(candidates, func(a, b place) int { return unwritten(a) - unwritten(b) })
	if object.Slot != nil && unwritten(i.at) > 0 && absence(fault) > 0 {
		i.at = candidates[len(candidates)-1]
	}
	i.scope, i.at.onKey = i.at.path, fault.Stage == admission.UnknownField || fault.OnKey
	if slot := object.Slot; slot != nil && fault.IsMissing() && !model.IsUpstream(slot.Group, slot.Kind) {
		// A field that the template's own schema does not require is, as a rule, one that the provider fills in.
		if !t.IsLeftToPatch(t.class.Templates[slot], object.ToTemplate(fault.Path)) && model.IsMutated(t.Catalog(), slot.Group, slot.Kind) {
			return nil
		}
		i.adding(", unless the provider's webhook fills it in").severity = finding.Warning
	}
	if t.cluster != nil && strings.Contains(fault.Detail, "replica") && i.at.object != t.cluster {
		i.relate(valueOf(t.cluster, object.InCluster.Child("replicas")), "the replicas of Cluster %q", t.cluster.Name)
	}
	return i
}
