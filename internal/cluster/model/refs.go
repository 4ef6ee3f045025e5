package model

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// The groups of the kubeadm kinds, which providers share.
const (
	BootstrapGroup    = "bootstrap." + workspace.CoreGroup
	ControlPlaneGroup = "controlplane." + workspace.CoreGroup
)

const templateSuffix = "Template"

// Role is the part that a kind plays in Cluster API's contracts.
type Role string

// The roles. Each reads as a noun in a message.
const (
	NoRole           Role = ""
	InfraCluster     Role = "infrastructure cluster"
	ControlPlane     Role = "control plane"
	InfraMachine     Role = "infrastructure machine"
	InfraMachinePool Role = "infrastructure machine pool"
	Bootstrap        Role = "bootstrap config"
	Remediation      Role = "remediation"
	ClassRole        Role = "ClusterClass"
	ClusterRole      Role = "Cluster"
)

// RoleOf returns a kind's role by the contracts' naming conventions, and whether the kind is a template.
func RoleOf(group, kind string) (role Role, template bool) {
	kind, template = strings.CutSuffix(kind, templateSuffix)
	if group == workspace.CoreGroup {
		return Role(kind), template
	}
	for _, row := range roleBySuffix {
		if strings.HasSuffix(kind, row.suffix) && (row.role != Bootstrap || group == BootstrapGroup) {
			return row.role, template
		}
	}
	return NoRole, template
}

var roleBySuffix = []struct {
	suffix string
	role   Role
}{
	{"Cluster", InfraCluster}, {"ControlPlane", ControlPlane}, {"Machine", InfraMachine},
	{"MachinePool", InfraMachinePool}, {"Config", Bootstrap}, {"Remediation", Remediation},
}

// GroupOf returns the group in which Cluster API's naming conventions put a kind.
func GroupOf(kind string) string {
	role, _ := RoleOf(BootstrapGroup, kind)
	switch {
	case kind == "ClusterResourceSet":
		return "addons." + workspace.CoreGroup
	case strings.HasPrefix(kind, "Cluster") || strings.HasPrefix(kind, "Machine"):
		return workspace.CoreGroup
	case role == Bootstrap:
		return BootstrapGroup
	case role == ControlPlane:
		return ControlPlaneGroup
	}
	return "infrastructure." + workspace.CoreGroup
}

// RefField is a field that holds a reference.
type RefField struct {
	Pattern  string // in v1beta2
	Role     Role
	Template bool
}

const (
	deployments = "workers.machineDeployments.*"
	pools       = "workers.machinePools.*"
)

func machineRefs(spec string, infrastructure Role, template bool) []RefField {
	return []RefField{
		{"spec.clusterName", ClusterRole, false},
		{spec + ".bootstrap.configRef", Bootstrap, template},
		{spec + ".infrastructureRef", infrastructure, template},
	}
}

// refFields is the one table of references. Missing targets, definition, rename and completion all follow from it.
var refFields = map[string][]RefField{
	"Cluster": {
		{"spec.infrastructureRef", InfraCluster, false},
		{"spec.controlPlaneRef", ControlPlane, false},
		{"spec.topology.classRef.name", ClassRole, false},
		{"spec.topology.controlPlane.healthCheck.remediation.templateRef", Remediation, true},
		{"spec.topology." + deployments + ".healthCheck.remediation.templateRef", Remediation, true},
	},
	"ClusterClass": {
		{"spec.infrastructure.templateRef", InfraCluster, true},
		{"spec.controlPlane.templateRef", ControlPlane, true},
		{"spec.controlPlane.machineInfrastructure.templateRef", InfraMachine, true},
		{"spec.controlPlane.healthCheck.remediation.templateRef", Remediation, true},
		{"spec." + deployments + ".bootstrap.templateRef", Bootstrap, true},
		{"spec." + deployments + ".infrastructure.templateRef", InfraMachine, true},
		{"spec." + deployments + ".healthCheck.remediation.templateRef", Remediation, true},
		{"spec." + pools + ".bootstrap.templateRef", Bootstrap, true},
		{"spec." + pools + ".infrastructure.templateRef", InfraMachinePool, true},
	},
	"Machine":            machineRefs("spec", InfraMachine, false),
	"MachineSet":         machineRefs("spec.template.spec", InfraMachine, true),
	"MachineDeployment":  machineRefs("spec.template.spec", InfraMachine, true),
	"MachinePool":        machineRefs("spec.template.spec", InfraMachinePool, false),
	"MachineHealthCheck": {{"spec.clusterName", ClusterRole, false}, {"spec.remediation.templateRef", Remediation, true}},
}

// MachineRefPatterns are where the control plane contracts, old and new, keep the machine template's reference.
var MachineRefPatterns = []string{
	"machineTemplate.spec.infrastructureRef", "machineTemplate.infrastructureRef", "infrastructureRef", "infrastructureTemplate",
}

// RefFields returns the fields of a kind that hold references.
func RefFields(group, kind string) []RefField {
	if group == workspace.CoreGroup {
		return refFields[kind]
	}
	var fields []RefField
	if role, template := RoleOf(group, kind); role == ControlPlane && !template {
		for _, pattern := range MachineRefPatterns {
			fields = append(fields, RefField{"spec." + pattern, InfraMachine, true})
		}
	}
	return fields
}

// Fits reports whether a kind can be the field's target. A kind of no known role may be.
func (f RefField) Fits(group, kind string) bool {
	role, template := RoleOf(group, kind)
	// Some managed control planes are their cluster's infrastructure too.
	return template == f.Template && (role == f.Role || role == NoRole || role == ControlPlane && f.Role == InfraCluster)
}

// Wants names what the field takes: "bootstrap config template".
func (f RefField) Wants() string {
	if f.Template {
		return string(f.Role) + " template"
	}
	return string(f.Role)
}

// Ref is a reference in an object.
type Ref struct {
	RefField
	build.Referent
	APIVersion string // where the reference gives one
	Hub        HubPath
	Path       manifest.Path // as written
	NamePath   manifest.Path
}

// Refs returns an object's references.
func Refs(object *manifest.Object) []Ref {
	var refs []Ref
	view := ViewOf(object.Value)
	seen := map[string]bool{}
	for _, field := range RefFields(object.Group(), object.Kind) {
		for _, hub := range view.Each(Hub(field.Pattern)) {
			if path := view.Path(hub); !seen[path.String()] {
				seen[path.String()] = true
				refs = append(refs, readRef(object, view, field, hub))
			}
		}
	}
	return refs
}

func readRef(object *manifest.Object, view View, field RefField, hub HubPath) Ref {
	ref := Ref{RefField: field, Hub: hub, Path: view.Path(hub)}
	ref.Namespace = object.Namespace
	if field.Role == ClassRole || field.Role == ClusterRole {
		ref.Group, ref.Kind, ref.Name, ref.NamePath = workspace.CoreGroup, string(field.Role), view.String(hub), ref.Path
		if namespace := view.String(hub.Parent().Child("namespace")); namespace != "" {
			ref.Namespace = namespace
		}
		return ref
	}
	read := func(key string) string { return manifest.String(object.Value, ref.Path.Child(key)) }
	ref.APIVersion, ref.Group, ref.Kind = read("apiVersion"), read("apiGroup"), read("kind")
	ref.Name, ref.NamePath = read("name"), ref.Path.Child("name")
	if ref.Group == "" {
		ref.Group, _ = manifest.SplitAPIVersion(ref.APIVersion)
	}
	return ref
}

// ClassOf resolves the class of a Cluster. A Cluster without a topology gives neither an object nor Missing.
func ClassOf(units *build.Units, cluster *build.Object) build.Resolution {
	view := ViewOf(cluster.Value)
	if !cluster.Is("Cluster") || view.String(ClassNamePath) == "" {
		return build.Resolution{}
	}
	return units.Resolve(cluster.Unit, readRef(cluster.Object, view, RefField{Role: ClassRole}, ClassNamePath).Referent)
}

// Takes reports whether an object is known to have the role that the field wants.
func (f RefField) Takes(object *build.Object) bool {
	role, template := RoleOf(object.Group(), object.Kind)
	return role == f.Role && template == f.Template && object.Name != ""
}

// Candidates returns those of some objects that a field of another could refer to, nearest first.
func Candidates(objects []*build.Object, from *build.Object, field RefField) []*build.Object {
	var byDistance [3][]*build.Object
	for _, object := range objects {
		if build.SameNamespace(from.Namespace, object.Namespace) && field.Takes(object) {
			distance := build.Distance(from.Unit, object.Unit)
			byDistance[distance] = append(byDistance[distance], object)
		}
	}
	return slices.Concat(byDistance[:]...)
}

// MachineSpec returns where a core kind keeps the spec of its Machines, or nil.
func MachineSpec(object *build.Object) manifest.Path {
	switch {
	case object.Is("Machine"):
		return manifest.P("spec")
	case object.Is("MachineSet"), object.Is("MachineDeployment"), object.Is("MachinePool"):
		return manifest.P("spec.template.spec")
	}
	return nil
}

// KubeadmSpec returns where a kind keeps a kubeadm configuration, or nil.
func KubeadmSpec(kind string) manifest.Path { return manifest.P(kubeadmSpecs[kind]) }

var kubeadmSpecs = map[string]string{
	"KubeadmConfig": "spec", "KubeadmConfigTemplate": "spec.template.spec",
	"KubeadmControlPlane": "spec.kubeadmConfigSpec", "KubeadmControlPlaneTemplate": "spec.template.spec.kubeadmConfigSpec",
}
