package model

import (
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// NodeLayout says where a bootstrap provider keeps what it gives to a node. Its paths start at the configuration's spec, and are the
// same in all API versions.
type NodeLayout struct {
	IsKubeadm bool
	Arguments []ArgumentList
	// Scripts each name the lists of commands that are joined into one shell script.
	Scripts [][]manifest.Path
	// Format says cloud-config or ignition.
	Format manifest.Path
	// UserData says what else goes into the user data.
	UserData *builtin.Node
}

// ArgumentList is where the arguments of one component are.
type ArgumentList struct {
	Component kubeflags.Component
	Path      manifest.Path
}

var kubeadmLayout = &NodeLayout{
	IsKubeadm: true,
	Arguments: []ArgumentList{
		{kubeflags.APIServer, manifest.P("clusterConfiguration.apiServer.extraArgs")},
		{kubeflags.ControllerManager, manifest.P("clusterConfiguration.controllerManager.extraArgs")},
		{kubeflags.Scheduler, manifest.P("clusterConfiguration.scheduler.extraArgs")},
		{kubeflags.Kubelet, manifest.P("initConfiguration.nodeRegistration.kubeletExtraArgs")},
		{kubeflags.Kubelet, manifest.P("joinConfiguration.nodeRegistration.kubeletExtraArgs")},
	},
	Scripts: [][]manifest.Path{{{"preKubeadmCommands"}, {"postKubeadmCommands"}}, {{"bootCommands"}}},
	Format:  manifest.Path{"format"},
	UserData: &builtin.Node{
		Addition: "ignition.containerLinuxConfig.additionalConfig", IsStrict: "ignition.containerLinuxConfig.strict",
		Settings: []string{"joinConfiguration", "initConfiguration", "clusterConfiguration"}, Ignition: "container-linux",
	},
}

// providerLayouts has the layout of each kind whose provider states one.
var providerLayouts = sync.OnceValue(func() map[string]*NodeLayout {
	layouts := map[string]*NodeLayout{}
	for _, provider := range builtin.All() {
		node := provider.Node
		if node == nil {
			continue
		}
		layout := &NodeLayout{Scripts: [][]manifest.Path{nil}, Format: manifest.P(node.Format), UserData: node}
		for _, program := range manifest.Keys(node.Arguments) {
			layout.Arguments = append(layout.Arguments, ArgumentList{kubeflags.Component(program), manifest.P(node.Arguments[program])})
		}
		for _, commands := range node.Script {
			layout.Scripts[0] = append(layout.Scripts[0], manifest.P(commands))
		}
		for _, kind := range node.Kinds {
			layouts[kind] = layout
		}
	}
	return layouts
})

// NodeSpec returns where a kind configures nodes, and how. The layout is nil for any other kind.
func NodeSpec(kind string) (manifest.Path, *NodeLayout) {
	if kubeadmSpecs[kind] != "" {
		return KubeadmSpec(kind), kubeadmLayout
	}
	switch layout := providerLayouts()[contract.GeneratedKind(kind)]; {
	case layout == nil:
		return nil, nil
	case contract.GeneratedKind(kind) == kind:
		return manifest.Path{"spec"}, layout
	default:
		return contract.TemplateSpec, layout
	}
}

// TextField is a field that holds another document.
type TextField struct {
	builtin.Text
	Provider *builtin.Provider
	// Pattern starts at the object.
	Pattern manifest.Path
}

var textFields = sync.OnceValue(func() map[string][]TextField {
	fields := map[string][]TextField{}
	for _, provider := range builtin.All() {
		for _, text := range provider.Texts {
			var below manifest.Path
			if text.At != "" {
				below = manifest.P(text.At)
			}
			for _, kind := range text.Kinds {
				fields[kind] = append(fields[kind], TextField{text, provider, manifest.Path{"spec"}.Child(below...)})
				fields[kind+"Template"] = append(fields[kind+"Template"], TextField{text, provider, contract.TemplateSpec.Child(below...)})
			}
		}
	}
	return fields
})

// TextFields returns those of a kind, apart from what NodeSpec leads to. The caller must not change them.
func TextFields(kind string) []TextField { return textFields()[kind] }

// KubeadmGates is where a kubeadm configuration has kubeadm's own feature gates.
var KubeadmGates = manifest.P("clusterConfiguration.featureGates")

// ComponentAt returns the component in whose arguments a path of a kind lies, and the rest of the path below their list.
// For kubeadm, that list is its feature gates.
func ComponentAt(kind string, path manifest.Path) (component kubeflags.Component, below manifest.Path) {
	spec, layout := NodeSpec(kind)
	if layout == nil {
		return "", nil
	}
	for _, list := range append([]ArgumentList{{kubeflags.Kubeadm, KubeadmGates}}, layout.Arguments...) {
		if top := spec.Child(list.Path...); path.Under(top) {
			return list.Component, path[len(top):]
		}
	}
	return "", nil
}

// VersionPath returns where a Cluster's topology, a control plane or an owner of Machines has its Kubernetes version.
func VersionPath(object *build.Object) manifest.Path {
	if object.Is("Cluster") {
		return TopologyPath.Child("version").InHub()
	}
	if spec := MachineSpec(object); spec != nil {
		return spec.Child("version")
	}
	return manifest.Path{"spec", "version"}
}

// Argument is an entry of a list of arguments: a key in kubeadm's v1beta1, an item with a name in v1beta2, or a string name=value.
type Argument struct {
	kubeflags.Argument
	// Entry is the whole entry. NamePath and ValuePath are strings, except that IsKey marks a name which is the key at NamePath.
	Entry, NamePath, ValuePath manifest.Path
	IsKey                      bool
	// NameStart and ValueStart are where each begins in its string.
	NameStart, ValueStart int
}

// SplitArgument reads a string name=value, which may begin with dashes. A name alone is set to true. The result has no paths.
func SplitArgument(written string) (a Argument) {
	bare := strings.TrimLeft(written, "-")
	var hasValue bool
	if a.Name, a.Value, hasValue = strings.Cut(bare, "="); !hasValue {
		a.Value = "true"
	}
	a.NameStart = len(written) - len(bare)
	a.ValueStart = min(a.NameStart+len(a.Name)+len("="), len(written))
	a.Name = strings.TrimRight(a.Name, "+-") // with += or -=, RKE2 adds to its own value
	return a
}

// ArgumentsIn returns the entries of the lists that match a pattern.
func ArgumentsIn(object map[string]any, list manifest.Path) (arguments []Argument) {
	for _, path := range manifest.Expand(object, list.Child("*")) {
		a := Argument{Entry: path, NamePath: path, ValuePath: path}
		entry, _ := manifest.Get(object, path)
		written, isString := entry.(string)
		switch {
		case manifest.List(object, path.Parent()) == nil:
			a.Name, a.Value, a.IsKey = path.Last(), written, true
		case isString:
			a = SplitArgument(written)
			a.Entry, a.NamePath, a.ValuePath = path, path, path
		default:
			a.NamePath, a.ValuePath = path.Child("name"), path.Child("value")
			a.Name, a.Value = manifest.String(object, a.NamePath), manifest.String(object, a.ValuePath)
		}
		arguments = append(arguments, a)
	}
	return slices.DeleteFunc(arguments, func(a Argument) bool { return a.Name == "" })
}
