package analysis

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Prepared is all that follows from the content of a ClusterClass and of its templates. It holds no object, so it outlives snapshots.
type Prepared struct {
	*model.Class
	// Outcome says whether the class can generate objects. Blueprint is nil if it cannot.
	Outcome   ledger.Outcome
	Blueprint *topology.Blueprint
	// Admitted is nil if the class is too broken, or too much of it is unknown, to check a Cluster against.
	Admitted *admission.Class
	// Gaps says, for each slot whose template cannot be used, why not.
	Gaps map[*model.Slot]string
	// Refused holds the operations that admission refuses.
	Refused  map[*model.Operation]bool
	Unknowns model.Unknowns
	Programs *topology.Programs
	// Inputs lists what the class's patches read.
	Inputs func() *Inputs

	samples memo[*shape.Schema, map[string]any]
}

var (
	specPath      = manifest.P("spec")
	patchPattern  = manifest.P("spec.patches.*")
	variablesPath = manifest.P("spec.variables")
)

func (a *Analysis) prepare(object *build.Object, written *model.Class, inputs []slotInput) *Prepared {
	class := &Prepared{
		Class: written, Programs: &topology.Programs{}, Gaps: map[*model.Slot]string{}, Refused: map[*model.Operation]bool{},
		Unknowns: written.FindUnknowns(a.Schema(object).Schema()),
	}
	class.Inputs = sync.OnceValue(class.findInputs)
	for i, slot := range class.Slots {
		if inputs[i].ambiguous {
			class.Gaps[slot] = "the workspace has several different ones"
		} else if inputs[i].template == nil {
			class.Gaps[slot] = "it is not in the workspace"
		}
	}
	admitted := a.Admit(object)
	if class.Outcome = class.admit(object, admitted); class.Outcome.IsChecked() {
		class.Blueprint = a.blueprint(class, admitted.Result, inputs)
	}
	return class
}

// admit sets Admitted and Refused, and says whether the class can generate objects. A faulty patch does not prevent that.
func (c *Prepared) admit(object *build.Object, admitted Admission) ledger.Outcome {
	broken := ledger.Refuse("it has errors outside its patches")
	switch {
	case admitted.Result == nil || admitted.Result.Hub == nil:
		return broken
	case admitted.Result.Err != nil:
		return admitted.Outcome
	case !object.IsWholeAt(specPath):
		return ledger.Skip(ledger.Incomplete, "a kustomization or a placeholder may add to it", admitted.Remedy)
	}
	admitsClusters, generates := true, true
	for _, fault := range admitted.Faults() {
		if c.MayExplain(fault) {
			continue
		}
		if fault.Path.Under(patchPattern) {
			c.refuseOperationsAt(fault.Path)
			continue
		}
		admitsClusters, generates = admitsClusters && !fault.LosesData() && !fault.Path.Under(variablesPath), false
	}
	if admitsClusters && !c.Unknowns.Parts {
		c.Admitted = admission.Reconcile(admitted.Result, c.Class, c.Unknowns)
	}
	if c.Unknowns.Parts || c.Unknowns.Patches || c.Unknowns.Variables {
		return ledger.Skip(ledger.Incomplete, "a placeholder hides its parts, its selectors or the shape of a variable", giveValue)
	}
	if !generates || c.Slot(model.ControlPlanePart, "", model.ControlPlane) == nil ||
		c.Slot(model.ClusterPart, "", model.InfraCluster) == nil {
		return broken
	}
	return ledger.Judged("the ClusterClass webhook")
}

// MayExplain reports whether a webhook's fault in the class may be due to a part of it that a placeholder hides.
func (c *Prepared) MayExplain(fault admission.Fault) bool {
	switch {
	case fault.Stage != admission.Webhook:
		return false
	case fault.Path.Under(variablesPath):
		return c.Unknowns.HidesLimits(c.VariableAt(fault.Path))
	case fault.Code == admission.SelectorMatchesNothing:
		return c.Unknowns.Parts || c.Unknowns.Patches
	}
	return fault.Path.Last() == "variable" && c.Unknowns.Variables
}

// refuseOperationsAt marks the operation that a faulty path lies in, or all of a patch's if it lies in none of them.
func (c *Prepared) refuseOperationsAt(path manifest.Path) {
	inOperation := path.Under(patchPattern.Dot("definitions.*.jsonPatches.*"))
	for _, operation := range c.Operations() {
		if path.Under(operation.Path) || !inOperation && path.Under(operation.Patch.Path) {
			c.Refused[operation] = true
		}
	}
}

func (a *Analysis) blueprint(class *Prepared, admitted *admission.Result, inputs []slotInput) *topology.Blueprint {
	plane := class.Slot(model.ControlPlanePart, "", model.ControlPlane)
	blueprint := &topology.Blueprint{
		Class: class.Admitted, StandIns: admitted.StandIns, Refused: class.Refused, Programs: class.Programs,
		Templates: map[*model.Slot]topology.Template{},
		Contract:  model.Contract(a.Target.Catalog, plane.APIVersion, contract.GeneratedKind(plane.Kind)),
		Release:   a.Target.Release,
	}
	if !a.Target.Release.Has(release.V1Beta2) {
		blueprint.Contract = model.V1Beta1
	}
	for i, slot := range class.Slots {
		if inputs[i].template == nil {
			continue
		}
		template, err := a.served(slot, inputs[i])
		if blueprint.Templates[slot] = template; err != nil {
			class.Gaps[slot] = err.Error()
		}
	}
	return blueprint
}

// served returns a template as the topology controller would read it. Where the template is faulty, it is unknown.
func (a *Analysis) served(slot *model.Slot, input slotInput) (template topology.Template, err error) {
	object, result := input.template, input.admitted.Result
	version := a.Target.Catalog.Version(slot.APIVersion, slot.Kind)
	// A path into a template of another version would have to be converted too, so there the whole template is given up.
	converted := object.APIVersion != slot.APIVersion
	template.Unknown = slices.Clone(object.Unknown)
	switch {
	case object.Document.Incomplete:
		return template, errors.New("a placeholder may add fields to it")
	case (result == nil || version == nil) && converted:
		return template, fmt.Errorf("it is written as %s, and the class asks for %s", object.APIVersion, slot.APIVersion)
	case result == nil:
		template.Value = runtime.DeepCopyJSON(object.Value)
		return template, nil
	}
	holdsAllOfSpec := func(path manifest.Path) bool { return path.Under(specPath) && len(path) <= len(contract.TemplateSpec) }
	for _, fault := range result.Faults {
		switch {
		case converted || fault.LosesData() && holdsAllOfSpec(fault.Path):
			return template, errors.New("it has errors")
		case fault.Stage == admission.UnknownField:
			template.Unknown = append(template.Unknown, fault.Path.Parent()) // it may be any of its siblings, misspelled
		case !fault.IsMissing() || !slices.ContainsFunc(input.leftToPatches, fault.Path.Equal):
			template.Unknown = append(template.Unknown, fault.Path)
		}
	}
	for _, standIn := range result.StandIns {
		switch {
		case !standIn.Section || !standIn.Path.Overlaps(specPath):
		case converted || holdsAllOfSpec(standIn.Path):
			return template, errors.New("a placeholder stands for a whole section of it")
		default:
			template.Unknown = append(template.Unknown, standIn.Path)
		}
	}
	for _, path := range result.UnknownDefaults {
		if !manifest.Has(result.Stored.Value, path) {
			template.Unknown = append(template.Unknown, path)
		}
	}
	template.Value, err = result.Served(version)
	return template, err
}
