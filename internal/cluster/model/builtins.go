package model

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Builtin is the name of the variable that the topology supplies.
const Builtin = "builtin"

// BuiltinChanges says how the builtins of an older release of Cluster API differ from those that are described here.
type BuiltinChanges struct{ Lacks, StillHas []manifest.Path }

// IPFamilyBuiltin is the one builtin that Cluster API has removed.
var IPFamilyBuiltin = manifest.P("builtin.cluster.network.ipFamily")

func textField(description string) shape.Schema { return shape.Scalar("string", description) }

func metadataBuiltin(of string) shape.Schema {
	return shape.Object("The "+of+"'s labels and annotations. An empty map is absent.", shape.Properties{
		"labels":      shape.MapOf("The "+of+"'s labels.", textField("")),
		"annotations": shape.MapOf("The "+of+"'s annotations.", textField("")),
	})
}

func refBuiltin(to string) shape.Schema {
	return shape.Object("A reference to the "+to+".", shape.Properties{"name": textField("The name of the " + to + ".")}, "name")
}

func workerBuiltins(kind string) shape.Schema {
	return shape.Object("The "+kind+" that the patched template belongs to.", shape.Properties{
		"name":         textField("The " + kind + "'s generated name."),
		"version":      textField("The Kubernetes version that the " + kind + " is at. It trails the topology's during an upgrade."),
		"replicas":     shape.Scalar("integer", "The replicas. Absent unless the topology sets them."),
		"class":        textField("The worker class."),
		"topologyName": textField("The name of the entry in the Cluster's topology."),
		"metadata":     metadataBuiltin(kind),
		"bootstrap": shape.Object("The bootstrap configuration.",
			shape.Properties{"configRef": refBuiltin("generated bootstrap object")}, "configRef"),
		"infrastructureRef": refBuiltin("generated infrastructure object"),
	}, "name", "version", "class", "topologyName", "bootstrap", "infrastructureRef")
}

var builtins = map[TopologyPart]shape.Schema{
	ClusterPart: shape.Object("The Cluster.", shape.Properties{
		"name": textField("The Cluster's name."), "namespace": textField("The Cluster's namespace."),
		"uid":      textField("The Cluster's UID."),
		"metadata": metadataBuiltin("Cluster"),
		"topology": shape.Object("The Cluster's topology.", shape.Properties{
			"version": textField("The desired Kubernetes version. " +
				"For the version that Machines run, read the control plane's or the worker's."),
			"classRef": shape.Object("The ClusterClass.", shape.Properties{
				"name": textField("The name of the ClusterClass."), "namespace": textField("The namespace of the ClusterClass."),
			}, "name", "namespace"),
			"class":          textField("The name of the ClusterClass. Deprecated: use classRef.name."),
			"classNamespace": textField("The namespace of the ClusterClass. Deprecated: use classRef.namespace."),
		}, "version", "classRef", "class", "classNamespace"),
		"network": shape.Object("The Cluster's network. Each part is absent unless the Cluster sets it.", shape.Properties{
			"serviceDomain": textField("The DNS domain of Services."),
			"services":      shape.ListOf("The CIDR blocks of Services.", textField("")),
			"pods":          shape.ListOf("The CIDR blocks of Pods.", textField("")),
		}),
	}, "name", "namespace", "uid", "topology"),
	ControlPlanePart: shape.Object("The control plane.", shape.Properties{
		"name":     textField("The control plane's generated name."),
		"version":  textField("The Kubernetes version that the control plane is at. It trails the topology's during an upgrade."),
		"replicas": shape.Scalar("integer", "The replicas. Absent unless the topology sets them."),
		"metadata": metadataBuiltin("control plane"),
		"machineTemplate": shape.Object("Present when the class has machineInfrastructure.", shape.Properties{
			"infrastructureRef": refBuiltin("generated machine template"),
		}, "infrastructureRef"),
	}, "name", "version"),
	DeploymentPart: workerBuiltins("MachineDeployment"),
	PoolPart:       workerBuiltins("MachinePool"),
}

// AllParts lists every part.
var AllParts = []TopologyPart{ClusterPart, ControlPlanePart, DeploymentPart, PoolPart}

// PartsOf returns the parts of the slots, each once.
func PartsOf(slots []*Slot) (parts []TopologyPart) {
	for _, slot := range slots {
		if !slices.Contains(parts, slot.TopologyPart) {
			parts = append(parts, slot.TopologyPart)
		}
	}
	return parts
}

// DataSchema describes what a patch can read for templates of the given parts: the variables, and builtin.
func (c *Class) DataSchema(parts ...TopologyPart) *shape.Schema {
	key := fmt.Sprint(parts)
	data, known := c.dataSchemas.Load(key)
	if !known {
		data, _ = c.dataSchemas.LoadOrStore(key, c.newDataSchema(parts))
	}
	return data.(*shape.Schema)
}

func (c *Class) newDataSchema(parts []TopologyPart) *shape.Schema {
	available := shape.Properties{string(ClusterPart): builtins[ClusterPart]}
	for _, part := range parts {
		available[string(part)] = builtins[part]
	}
	properties := shape.Properties{Builtin: shape.Object("Values that the topology supplies.", available, manifest.Keys(available)...)}
	required := []string{Builtin}
	for _, variable := range c.Variables {
		if variable.Name == Builtin {
			continue
		}
		if properties[variable.Name] = shape.Anything(""); variable.Schema != nil {
			properties[variable.Name] = *variable.Schema
		}
		if variable.Required {
			required = append(required, variable.Name)
		}
	}
	data := shape.Object("", properties, required...)
	for _, path := range c.Builtins.Lacks {
		data = withField(data, path, nil)
	}
	for _, path := range c.Builtins.StillHas {
		data = withField(data, path, new(textField("IPv4, IPv6, DualStack or Invalid, by the Cluster's CIDR blocks. Later releases lack it.")))
	}
	return &data
}

// withField returns a copy of a schema in which a path has another schema, or with nil is no longer declared.
func withField(parent shape.Schema, path manifest.Path, field *shape.Schema) shape.Schema {
	parent.Properties = maps.Clone(parent.Properties)
	switch {
	case len(path) > 1:
		parent.Properties[path[0]] = withField(parent.Properties[path[0]], path[1:], field)
	case field != nil:
		parent.Properties[path[0]] = *field
	default:
		delete(parent.Properties, path[0])
	}
	return parent
}

var variableIndex = regexp.MustCompile(`\[(\d+)\]`)

// ParseVariablePath reads the text of valueFrom.variable, such as "registries[0].url".
func ParseVariablePath(written string) manifest.Path {
	return strings.Split(variableIndex.ReplaceAllString(written, ".$1"), ".")
}
