package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/workspace"
	"github.com/capi-ls/capi-ls/schema"
)

// Trait is something that a provider does which its CRDs do not show.
type Trait int

// The traits.
const (
	// ManagedPool marks a pool whose nodes the cloud bootstraps, although its kind does not say "Managed".
	ManagedPool Trait = iota
	// Mutated marks a kind with a mutating webhook, which adds defaults and zero values to what is stored.
	Mutated
	// NeedsVersion marks a control plane template that the provider refuses without a version.
	NeedsVersion
)

// Quirk is one row of what is known about providers.
type Quirk struct {
	Evidence string
	// Accepted is a value that the provider takes, where the trait is that it needs one.
	Accepted string

	trait   Trait
	kinds   []string
	applies func(*shape.Schema) bool // recognises the affected releases from the CRD; nil for all
}

var quirks = []Quirk{
	{
		trait: ManagedPool, kinds: []string{"ROSAMachinePool", "OCIVirtualMachinePool"},
		Evidence: `the templates of the AWS (v2.11.1) and OCI (v0.24.0) providers give these pools dataSecretName: ""`,
	},
	{
		trait: Mutated, kinds: []string{"AWSClusterTemplate"},
		Evidence: "the AWS provider's defaulting webhook fills in spec.template.spec, " +
			"and its v2.11.1 classes patch under keys that their templates lack",
	},
	{
		trait: Mutated,
		kinds: []string{
			"AzureClusterTemplate", "AzureMachineTemplate", "AzureManagedControlPlaneTemplate", "AzureManagedMachinePoolTemplate",
		},
		Evidence: "the Azure provider has a defaulting webhook for each, " +
			"and its v1.26.0 classes leave required fields such as location to patches",
	},
	{
		trait: Mutated, kinds: []string{"RKE2ControlPlaneTemplate", "RKE2ConfigTemplate"},
		Evidence: "the RKE2 provider has a defaulting webhook for each",
	},
	{
		trait: NeedsVersion, kinds: []string{"RKE2ControlPlaneTemplate"}, applies: refusesEmptyVersion, Accepted: "v1.30.0+rke2r1",
		Evidence: "RKE2 provider v0.3.0 writes an empty version into the template, which its own pattern refuses; later releases allow it",
	},
}

func refusesEmptyVersion(template *shape.Schema) bool {
	pattern, err := regexp.Compile(shape.Constraints(shape.At(template, manifest.P("spec.template.spec.version"))).Pattern)
	return err == nil && !pattern.MatchString("")
}

// QuirkOf returns what is known about a kind having a trait, or nil. version may be nil where the CRD is not known.
func QuirkOf(trait Trait, kind string, version *schema.Version) *Quirk {
	for i, row := range quirks {
		if row.trait == trait && slices.Contains(row.kinds, kind) && (row.applies == nil || row.applies(version.Schema())) {
			return &quirks[i]
		}
	}
	return nil
}

// IsManagedPool reports whether the cloud bootstraps the nodes of an infrastructure pool kind, or of its template.
func IsManagedPool(kind string) bool {
	return strings.Contains(kind, "Managed") || QuirkOf(ManagedPool, GeneratedKind(kind), nil) != nil
}

// IsMutated reports whether a provider's webhook is known to change objects of a kind before they are stored.
func IsMutated(catalog *schema.Catalog, group, kind string) bool {
	known := catalog.Kind(group, kind)
	return !IsUpstream(group, kind) && (known != nil && catalog.IsMutated(known) || QuirkOf(Mutated, kind, nil) != nil)
}

// IsUpstream reports whether a kind is one of Cluster API's own, whose webhooks capi-ls runs.
func IsUpstream(group, kind string) bool {
	builtin, err := schema.Builtin()
	return err == nil && builtin.Kind(group, kind) != nil
}

// ControlPlaneSpec returns the spec schema of the control plane that a template generates, or nil.
func ControlPlaneSpec(catalog *schema.Catalog, apiVersion, templateKind string) *shape.Schema {
	return shape.At(catalog.Version(apiVersion, GeneratedKind(templateKind)).Schema(), manifest.P("spec"))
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

// providerPrefixes gives clusterctl's name for the provider whose kinds start with a prefix.
var providerPrefixes = []struct{ prefix, provider string }{
	{"AWS", "aws"}, {"EKS", "aws"}, {"Nodeadm", "aws"}, {"ROSA", "aws"}, {"Azure", "azure"}, {"Docker", "docker"}, {"Dev", "docker"},
	{"GCP", "gcp"}, {"GKE", "gcp"}, {"HCloud", "hetzner"}, {"Hetzner", "hetzner"}, {"Kamaji", "kamaji"}, {"Kubevirt", "kubevirt"},
	{"Metal3", "metal3"}, {"Nutanix", "nutanix"}, {"OCI", "oci"}, {"OpenStack", "openstack"}, {"Proxmox", "proxmox"},
	{"RKE2", "rke2"}, {"Talos", "talos"}, {"VSphere", "vsphere"},
}

// ProviderOf returns clusterctl's name for the provider of a kind, or "".
func ProviderOf(kind string) string {
	for _, row := range providerPrefixes {
		if strings.HasPrefix(kind, row.prefix) {
			return row.provider
		}
	}
	return ""
}
