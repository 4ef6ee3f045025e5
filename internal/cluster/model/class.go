package model

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// TopologyPart is the part of a topology that a template serves. Its text is its key under `builtin`.
type TopologyPart string

// The parts.
const (
	ClusterPart      TopologyPart = "cluster"
	ControlPlanePart TopologyPart = "controlPlane"
	DeploymentPart   TopologyPart = "machineDeployment"
	PoolPart         TopologyPart = "machinePool"
)

// WorkerParts are the parts of which a topology has lists.
var WorkerParts = []TopologyPart{DeploymentPart, PoolPart}

// List returns the path of a worker part's list, under a class's spec or a Cluster's topology.
func (h TopologyPart) List() manifest.Path { return manifest.Path{"workers", string(h) + "s"} }

// Kind returns the kind of a worker part's object: MachineDeployment or MachinePool.
func (h TopologyPart) Kind() string { return strings.ToUpper(string(h[:1])) + string(h[1:]) }

// Class is a ClusterClass as written, valid or not. Its paths are the author's.
type Class struct {
	View      View
	Slots     []*Slot
	Workers   []Worker
	Variables []*Variable
	Patches   []*Patch
	// Builtins is set, before anything else is asked of the class, where the management cluster runs an older release.
	Builtins BuiltinChanges

	variables  map[string]*Variable
	operations []*Operation
	// dataSchemas keeps the result of DataSchema for each set of parts.
	dataSchemas sync.Map
}

// Worker is a class of MachineDeployment or MachinePool.
type Worker struct {
	TopologyPart TopologyPart
	Name         string
	Path         manifest.Path
}

// Hub returns the path of the worker class in v1beta2, which is the same in both versions.
func (w Worker) Hub() HubPath { return HubPath(w.Path) }

// Slot is a class's reference to a template that the topology copies and patches.
type Slot struct {
	Ref
	TopologyPart TopologyPart
	Worker       string // the worker class, if any
}

// Variable is a variable that a class declares.
type Variable struct {
	Name     string
	Path     manifest.Path
	Required bool
	Schema   *shape.Schema // nil if it cannot be read
}

// Patch is an entry of spec.patches.
type Patch struct {
	Name, EnabledIf string
	Path            manifest.Path
	// External marks a patch that a runtime extension generates, and Discovers one that also brings variables.
	External, Discovers bool
	Definitions         []*Definition
}

// Definition is a selector and its operations.
type Definition struct {
	Path             manifest.Path
	APIVersion, Kind string
	Slots            []*Slot // those that the selector matches
	Operations       []*Operation
}

// Operation is one JSON patch operation.
type Operation struct {
	Patch      *Patch
	Definition *Definition
	Path       manifest.Path // in the class
	Op         string
	Pointer    string
	Target     manifest.Path // Pointer, parsed
	// An add or a replace has one of these three.
	Value              any
	Variable, Template string
}

// ReadClass reads a ClusterClass.
func ReadClass(object *manifest.Object) *Class {
	class := &Class{View: ViewOf(object.Value), variables: map[string]*Variable{}}
	for _, part := range WorkerParts {
		for _, path := range manifest.Expand(object.Value, manifest.P("spec").Child(part.List()...).Child("*")) {
			class.Workers = append(class.Workers, Worker{part, manifest.String(object.Value, path.Child("class")), path})
		}
	}
	for _, ref := range Refs(object) {
		if ref.Role != Remediation {
			class.Slots = append(class.Slots, class.slotOf(ref))
		}
	}
	for _, path := range manifest.Expand(object.Value, manifest.P("spec.variables.*")) {
		class.Variables = append(class.Variables, readVariable(manifest.Map(object.Value, path), path))
	}
	for _, path := range manifest.Expand(object.Value, manifest.P("spec.patches.*")) {
		class.Patches = append(class.Patches, class.readPatch(manifest.Map(object.Value, path), path))
	}
	for _, variable := range slices.Backward(class.Variables) { // of two with one name, the first counts
		class.variables[variable.Name] = variable
	}
	for _, patch := range class.Patches {
		for _, definition := range patch.Definitions {
			class.operations = append(class.operations, definition.Operations...)
		}
	}
	return class
}

func (c *Class) slotOf(ref Ref) *Slot {
	for _, worker := range c.Workers {
		if ref.Path.Under(worker.Path) {
			return &Slot{ref, worker.TopologyPart, worker.Name}
		}
	}
	if ref.Role == InfraCluster {
		return &Slot{Ref: ref, TopologyPart: ClusterPart}
	}
	return &Slot{Ref: ref, TopologyPart: ControlPlanePart}
}

func readVariable(fields map[string]any, path manifest.Path) *Variable {
	variable := &Variable{
		Name: manifest.String(fields, manifest.P("name")), Path: path, Required: manifest.Bool(fields, manifest.P("required")),
	}
	if written := manifest.Map(fields, manifest.P("schema.openAPIV3Schema")); written != nil {
		if encoded, err := json.Marshal(written); err == nil {
			variable.Schema, _ = shape.FromJSON(encoded)
		}
	}
	return variable
}

func (c *Class) readPatch(fields map[string]any, path manifest.Path) *Patch {
	has := func(hub string) bool { return c.View.Has(c.View.Hub(path).Dot(hub)) }
	patch := &Patch{
		Name: manifest.String(fields, manifest.P("name")), EnabledIf: manifest.String(fields, manifest.P("enabledIf")), Path: path,
		External: has("external.generatePatchesExtension"), Discovers: has("external.discoverVariablesExtension"),
	}
	for i, written := range manifest.List(fields, manifest.P("definitions")) {
		selector := manifest.Map(written, manifest.P("selector"))
		definition := &Definition{
			Path:       path.Child("definitions").Index(i),
			APIVersion: manifest.String(selector, manifest.P("apiVersion")), Kind: manifest.String(selector, manifest.P("kind")),
		}
		for _, slot := range c.Slots {
			if slot.APIVersion == definition.APIVersion && slot.Kind == definition.Kind &&
				slot.SelectedBy(manifest.Map(selector, manifest.P("matchResources"))) {
				definition.Slots = append(definition.Slots, slot)
			}
		}
		for j, operation := range manifest.List(written, manifest.P("jsonPatches")) {
			definition.Operations = append(definition.Operations, readOperation(operation, patch, definition, j))
		}
		patch.Definitions = append(patch.Definitions, definition)
	}
	return patch
}

func readOperation(written any, patch *Patch, definition *Definition, index int) *Operation {
	read := func(key string) string { return manifest.String(written, manifest.P(key)) }
	value, _ := manifest.Get(written, manifest.P("value"))
	return &Operation{
		Patch: patch, Definition: definition, Path: definition.Path.Child("jsonPatches").Index(index),
		Op: read("op"), Pointer: read("path"), Target: manifest.ParsePointer(read("path")),
		Value: value, Variable: read("valueFrom.variable"), Template: read("valueFrom.template"),
	}
}

// ValuePath returns where the operation's value is written, or the operation's own path if it has none.
func (o *Operation) ValuePath() manifest.Path {
	switch {
	case o.Variable != "":
		return o.Path.Dot("valueFrom.variable")
	case o.Template != "":
		return o.Path.Dot("valueFrom.template")
	case o.Value != nil:
		return o.Path.Child("value")
	}
	return o.Path.Child("path")
}

// SelectedBy reports whether a selector's matchResources takes the slot, kind and version aside.
func (s *Slot) SelectedBy(match map[string]any) bool {
	switch s.TopologyPart {
	case ClusterPart:
		return manifest.Bool(match, manifest.P("infrastructureCluster"))
	case ControlPlanePart:
		return manifest.Bool(match, manifest.P("controlPlane"))
	}
	return slices.ContainsFunc(manifest.List(match, manifest.Path{string(s.TopologyPart) + "Class", "names"}), func(name any) bool {
		return MatchesWorker(manifest.String(name, nil), s.Worker)
	})
}

// MatchesWorker reports whether a selector's name, which may start or end with "*", takes a worker class.
func MatchesWorker(pattern, worker string) bool {
	suffix, anyStart := strings.CutPrefix(pattern, "*")
	prefix, anyEnd := strings.CutSuffix(pattern, "*")
	return pattern == worker || anyStart && strings.HasSuffix(worker, suffix) || anyEnd && strings.HasPrefix(worker, prefix)
}

// StaysTemplate reports whether the topology makes another template from the slot, not an object.
func (s *Slot) StaysTemplate() bool {
	return s.Role == InfraMachine || s.TopologyPart == DeploymentPart
}

// Slot returns the slot with a role in a part, or nil.
func (c *Class) Slot(part TopologyPart, worker string, role Role) *Slot {
	for _, slot := range c.Slots {
		if slot.TopologyPart == part && slot.Worker == worker && slot.Role == role {
			return slot
		}
	}
	return nil
}

// Variable returns a variable by name, or nil.
func (c *Class) Variable(name string) *Variable { return c.variables[name] }

// VariableNames returns the names of the variables, as declared.
func (c *Class) VariableNames() (names []string) {
	for _, variable := range c.Variables {
		names = append(names, variable.Name)
	}
	return names
}

// WorkerNames returns the names of a part's classes, as declared.
func (c *Class) WorkerNames(part TopologyPart) (names []string) {
	for _, worker := range c.Workers {
		if worker.TopologyPart == part {
			names = append(names, worker.Name)
		}
	}
	return names
}

// Operations returns every operation, in the order in which they apply. The caller must not change the list.
func (c *Class) Operations() []*Operation { return c.operations }

// DiscoversVariables reports whether a runtime extension adds variables that the class does not show.
func (c *Class) DiscoversVariables() bool {
	return slices.ContainsFunc(c.Patches, func(p *Patch) bool { return p.Discovers })
}

// PatchSchema returns the schema in which a definition's paths lie: the selected template's,
// with the spec of the generated kind where the topology makes an object from it. It is nil without a CRD.
func PatchSchema(catalog *schema.Catalog, definition *Definition, described bool) *shape.Schema {
	load := (*schema.Version).Schema
	if described {
		load = (*schema.Version).Described
	}
	template := load(catalog.Version(definition.APIVersion, definition.Kind))
	role, _ := RoleOf("", definition.Kind)
	if role == InfraMachine || slices.ContainsFunc(definition.Slots, (*Slot).StaysTemplate) {
		return template
	}
	spec := shape.At(load(catalog.Version(definition.APIVersion, contract.GeneratedKind(definition.Kind))), manifest.P("spec"))
	if spec == nil {
		return template
	}
	names := shape.MapOf("", shape.Scalar("string", ""))
	metadata := shape.Object("Labels and annotations of the generated object.", shape.Properties{"labels": names, "annotations": names})
	root := shape.Object("", shape.Properties{"spec": shape.Object("", shape.Properties{
		"template": shape.Object("", shape.Properties{"metadata": metadata, "spec": *spec}),
	})})
	return &root
}

// KeptByPatching lists the parts of a patched template that reach the generated object.
var KeptByPatching = []manifest.Path{
	contract.TemplateSpec, manifest.P("spec.template.metadata.labels"), manifest.P("spec.template.metadata.annotations"),
}
