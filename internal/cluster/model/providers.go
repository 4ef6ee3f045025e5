package model

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// IsUpstream reports whether a kind is one of Cluster API's own, whose webhooks capi-ls runs.
func IsUpstream(group, kind string) bool {
	builtin, err := schema.Builtin()
	return err == nil && builtin.Kind(group, kind) != nil
}

// ControlPlaneSpec returns the spec schema of the control plane that a template generates, or nil.
func ControlPlaneSpec(catalog *schema.Catalog, apiVersion, templateKind string) *shape.Schema {
	return shape.At(catalog.Version(apiVersion, contract.GeneratedKind(templateKind)).Schema(), manifest.P("spec"))
}

// HasMachines reports whether a control plane's spec has a place for a machine template. A managed one has none.
func HasMachines(spec *shape.Schema) bool {
	return slices.ContainsFunc(MachineRefPatterns, func(pattern string) bool { return shape.At(spec, manifest.P(pattern)) != nil })
}

// Contract returns the Cluster API contract that a control plane follows: by its CRD's labels, or failing that by its shape or version.
func Contract(catalog *schema.Catalog, apiVersion, kind string) string {
	_, name := manifest.SplitAPIVersion(apiVersion)
	version := catalog.Version(apiVersion, kind)
	if version == nil {
		if name == V1Beta2 {
			return V1Beta2
		}
		return V1Beta1
	}
	for _, contract := range []string{V1Beta2, V1Beta1} {
		if slices.Contains(strings.Split(version.Kind.Labels()[workspace.CoreGroup+"/"+contract], "_"), name) {
			return contract
		}
	}
	if shape.At(version.Schema(), manifest.P("spec.machineTemplate.spec")) != nil {
		return V1Beta2
	}
	return V1Beta1
}

// OwnedField is a field of the control plane's spec that the topology writes, and restores after patching.
type OwnedField struct {
	Path manifest.Path // under spec
	// Source is the path under the topology's or the class's controlPlane that supplies it; nil for the version and the machine template.
	Source HubPath
	// Always marks a field that has a value before patching, whatever the Cluster says.
	Always bool
}

// OwnedFields lists the control plane's owned fields in the spellings of both contracts.
var OwnedFields = func() []OwnedField {
	fields := []OwnedField{
		{manifest.P("version"), nil, true},
		{manifest.P("machineTemplate.spec.infrastructureRef"), nil, true},
		{manifest.P("machineTemplate.infrastructureRef"), nil, true},
		{manifest.P("machineTemplate.metadata"), Hub("metadata"), true},
		{manifest.P("replicas"), Hub("replicas"), false},
		{manifest.P("rollout.after"), Hub("rollout.after"), false},
	}
	for _, m := range slices.Concat(deletionMoves, inPlace("readinessGates", Unchanged), inPlace("taints", Unchanged)) {
		fields = append(fields,
			OwnedField{manifest.P("machineTemplate").Child(m.Old...), HubPath(m.New), false},
			OwnedField{manifest.P("machineTemplate.spec").Child(m.New...), HubPath(m.New), false})
	}
	return fields
}()
