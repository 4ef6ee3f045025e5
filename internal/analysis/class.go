package analysis

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/topology"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// Class is a ClusterClass with its templates.
type Class struct {
	*model.Class
	Object *workspace.Object
	// Admitted is nil if the class is too broken, or too much unknown, to check a Cluster against.
	Admitted *admission.Class
	// Blueprint is nil if the class cannot generate objects; Obstacle then says why.
	Blueprint *topology.Blueprint
	Obstacle  string
	// Templates holds the object in each slot that resolves, and Gaps says for each slot why its template cannot be used.
	Templates map[*model.Slot]*workspace.Object
	Gaps      map[*model.Slot]string
	// Refused holds the operations that admission refuses.
	Refused map[*model.Operation]bool
	// Hazy marks a class whose structure depends on placeholders.
	Hazy     bool
	Programs *topology.Programs
}

// ClassOf returns the class of a Cluster, or nil.
func (a *Analysis) ClassOf(cluster *workspace.Object) *Class {
	if class := model.ClassOf(a.Snapshot, cluster).Object; class != nil {
		return a.Class(class)
	}
	return nil
}

// Users returns the Clusters of a class, in order of path.
func (a *Analysis) Users(class *workspace.Object) []*workspace.Object { return a.users()[class] }

func (a *Analysis) findUsers() map[*workspace.Object][]*workspace.Object {
	users := map[*workspace.Object][]*workspace.Object{}
	for _, cluster := range a.OfKind(workspace.CoreGroup, "Cluster") {
		if class := model.ClassOf(a.Snapshot, cluster).Object; class != nil {
			users[class] = append(users[class], cluster)
		}
	}
	return users
}

// Written reads a ClusterClass without admitting it.
func (a *Analysis) Written(class *workspace.Object) *model.Class {
	return a.written.Get(class, func() *model.Class { return model.ReadClass(class.Object) })
}

// Class prepares a ClusterClass.
func (a *Analysis) Class(object *workspace.Object) *Class {
	return a.classes.Get(object, func() *Class {
		class := &Class{
			Class: a.Written(object), Object: object, Programs: &topology.Programs{},
			Templates: map[*model.Slot]*workspace.Object{}, Gaps: map[*model.Slot]string{}, Refused: map[*model.Operation]bool{},
		}
		class.Hazy = class.IsHazy(a.Schema(object).Schema())
		for _, slot := range class.Slots {
			if resolved := a.Resolve(object.File, slot.Target); resolved.Object != nil {
				class.Templates[slot] = resolved.Object
			} else if class.Gaps[slot] = "it is not in the workspace"; len(resolved.Candidates) > 0 {
				class.Gaps[slot] = "the workspace has several different ones"
			}
		}
		if result := a.Admit(object); a.admit(class, result) {
			class.Blueprint = a.blueprint(class, result)
		}
		return class
	})
}

var (
	specPath      = manifest.P("spec")
	patchesPath   = manifest.P("spec.patches")
	variablesPath = manifest.P("spec.variables")
)

// admit sets Admitted and Refused, and reports whether the class can generate objects. A faulty patch does not prevent that.
func (a *Analysis) admit(class *Class, result *admission.Result) bool {
	class.Obstacle = "it has errors outside its patches"
	if result == nil || result.Hub == nil {
		return false
	}
	if a.IsFragment(class.Object) || class.Object.Document.Incomplete || slices.ContainsFunc(a.Patched(class.Object), specPath.Overlaps) {
		class.Obstacle = "a kustomization or a placeholder may add to it"
		return false
	}
	usable, generates := true, true
	for _, fault := range result.Faults {
		if !fault.Path.Under(patchesPath.Child("*")) {
			usable, generates = usable && !fault.Loses() && !fault.Path.Under(variablesPath), false
			continue
		}
		for _, operation := range class.Operations() {
			class.Refused[operation] = class.Refused[operation] || fault.Path.Under(operation.Path) ||
				fault.Path.Under(operation.Patch.Path) && !fault.Path.Under(operation.Patch.Path.Dot("definitions.*.jsonPatches.*"))
		}
	}
	if class.Hazy {
		class.Obstacle = "a placeholder hides its parts, its selectors or its variables' schemas"
		return false
	}
	if usable {
		class.Admitted = admission.Reconcile(result.Hub.(*clusterv1.ClusterClass), class.Class)
	}
	return generates
}

func (a *Analysis) blueprint(class *Class, result *admission.Result) *topology.Blueprint {
	plane := class.Slot(model.ControlPlaneHolder, "", model.ControlPlane)
	if plane == nil || class.Slot(model.ClusterHolder, "", model.InfraCluster) == nil {
		return nil
	}
	class.Obstacle = ""
	blueprint := &topology.Blueprint{
		Class: class.Admitted, StandIns: result.StandIns, Refused: class.Refused, Programs: class.Programs,
		Templates: map[*model.Slot]topology.Template{},
		Contract:  model.Contract(a.Catalog(), plane.APIVersion, model.GeneratedKind(plane.Kind)),
	}
	for slot, object := range class.Templates {
		template, err := a.served(slot, object)
		if blueprint.Templates[slot] = template; err != nil {
			class.Gaps[slot] = err.Error()
		}
	}
	return blueprint
}

// served returns a template as the topology controller would read it. Where the template is faulty, it is unknown.
func (a *Analysis) served(slot *model.Slot, object *workspace.Object) (topology.Template, error) {
	template := topology.Template{Unknown: slices.Clone(a.Patched(object))}
	result, version := a.Admit(object), a.Catalog().Version(slot.APIVersion, slot.Kind)
	switch {
	case object.Document.Incomplete:
		return template, errors.New("a placeholder may add fields to it")
	case !manifest.Has(object.Value, manifest.P("spec.template")):
		return template, errors.New("it has no spec.template")
	case (result == nil || version == nil) && object.APIVersion != slot.APIVersion:
		return template, fmt.Errorf("it is written as %s, and the class asks for %s", object.APIVersion, slot.APIVersion)
	case result == nil:
		template.Value = runtime.DeepCopyJSON(object.Value)
		return template, nil
	}
	for _, fault := range result.Faults {
		if object.APIVersion != slot.APIVersion || len(fault.Path) <= len(model.KeptByPatching[0]) && fault.Loses() && fault.Path.Under(specPath) {
			return template, errors.New("it has errors")
		}
		if fault.Stage == admission.UnknownField {
			template.Unknown = append(template.Unknown, fault.Path.Parent()) // it may be any of its siblings, misspelled
		} else if !fault.IsMissing() || !a.IsLeftToPatch(object, fault.Path) {
			template.Unknown = append(template.Unknown, fault.Path)
		}
	}
	for _, standIn := range result.StandIns {
		if !standIn.Section || !standIn.Path.Overlaps(specPath) {
			continue
		} else if object.APIVersion != slot.APIVersion || len(standIn.Path) <= len(model.KeptByPatching[0]) {
			return template, errors.New("a placeholder stands for a whole section of it")
		}
		template.Unknown = append(template.Unknown, standIn.Path)
	}
	var err error
	template.Value, err = result.Served(a.ctx, version)
	return template, err
}

// Supplier returns the first operation that writes at or around a path of a template, and its class.
func (a *Analysis) Supplier(template *workspace.Object, path manifest.Path) (class *workspace.Object, operation *model.Operation) {
	for _, object := range a.OfKind(workspace.CoreGroup, "ClusterClass") {
		for _, candidate := range a.Written(object).Operations() {
			selects := slices.ContainsFunc(candidate.Definition.Slots, func(slot *model.Slot) bool {
				return slot.Kind == template.Kind && slices.Contains(a.Resolve(object.File, slot.Target).Candidates, template)
			})
			if selects && candidate.Op != "remove" && candidate.Target.Overlaps(path) {
				return object, candidate
			}
		}
	}
	return nil, nil
}

// IsLeftToPatch reports whether a provider's template lacks a field that a patch supplies.
// The provider's own webhook may give such a field a zero value, and so let the template in.
func (a *Analysis) IsLeftToPatch(template *workspace.Object, missing manifest.Path) bool {
	_, operation := a.Supplier(template, missing)
	return operation != nil && !model.IsUpstream(template.Group(), template.Kind)
}
