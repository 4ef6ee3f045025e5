package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
	"github.com/capi-ls/capi-ls/internal/embedded/nodetext"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// argumentFault is what a component, at one of a node's versions, has against an argument or a feature gate.
type argumentFault struct {
	kubeflags.Fault
	spot spotIn
	use  nodeUse
	// entry is the argument or the gate as a whole. It is nil for a gate in the text of a file.
	entry manifest.Path
}

// isOpaque also holds for a marker such as NODE_IP, which a script replaces in kubeadm's configuration.
func (n *node) isOpaque(s string) bool {
	return nodetext.IsOpaque(s) || strings.ContainsAny(s, `"'`) || marker.MatchString(s) && n.scriptsMention(s)
}

var marker = regexp.MustCompile(`^\W*[A-Z_][A-Z0-9_-]{3,}\W*$`)

// argumentsOf returns the entries of a list that a component will be given.
func (n *node) argumentsOf(list model.ArgumentList) []model.Argument {
	if !n.isControlPlane && n.IsKubeadm && list.Path[0] != "joinConfiguration" && n.stringAt(kindPath) != "KubeadmConfig" {
		return nil // kubeadm-section-ignored says that a worker never reads these
	}
	return slices.DeleteFunc(model.ArgumentsIn(n.value, n.spec.Child(list.Path...)), func(a model.Argument) bool {
		return a.Name[0] == '-' || strings.Contains(a.Name, "=") || !n.isKnownAt(a.Entry)
	})
}

func (n *node) judgeArguments() (faults []argumentFault) {
	for _, use := range n.minors() {
		if !kubeflags.Covered().Has(use.minor) {
			continue
		}
		for _, fault := range slices.Concat(n.flagFaults(use), n.kubeadmGateFaults(use), n.fileGateFaults(use)) {
			isSame := func(known argumentFault) bool {
				return known.Topic == fault.Topic && known.Word == fault.Word && known.spot.path.Equal(fault.spot.path)
			}
			if fault.use = use; !slices.ContainsFunc(faults, isSame) {
				faults = append(faults, fault)
			}
		}
	}
	return faults
}

func (n *node) flagFaults(use nodeUse) (faults []argumentFault) {
	for _, list := range n.Arguments {
		program := kubeflags.Program{Component: list.Component, Minor: use.minor, IsOpaque: n.isOpaque}
		arguments := n.argumentsOf(list)
		all := make([]kubeflags.Argument, len(arguments))
		for i, a := range arguments {
			all[i] = a.Argument
		}
		for _, a := range arguments {
			for _, fault := range program.Judge(a.Argument, all) {
				// A value that is no string is refused by the schema. One that is left out of a string is true.
				if written, _ := manifest.Get(n.value, a.ValuePath); fault.InValue == nil || manifest.TypeName(written) == "string" {
					faults = append(faults, argumentFault{Fault: fault, spot: n.spotOf(a, fault.InValue), entry: a.Entry})
				}
			}
		}
	}
	return faults
}

// spotOf returns a part of an argument's value, or with nil its name.
func (n *node) spotOf(a model.Argument, inValue *text.Span) spotIn {
	path, span := a.NamePath, text.Span{Start: a.NameStart, End: a.NameStart + len(a.Name)}
	switch {
	case inValue != nil:
		path, span = a.ValuePath, text.Span{Start: a.ValueStart + inValue.Start, End: a.ValueStart + inValue.End}
	case a.IsKey:
		return spotIn{path: path, onKey: true}
	}
	if length := len(n.stringAt(path)); span.End > length || span == (text.Span{End: length}) {
		return spotIn{path: path}
	}
	return spotIn{path: path, inside: &span}
}

// gateFaults judges a mapping from gates to booleans.
func gateFaults(program kubeflags.Program, gates map[string]any) (faults []kubeflags.Fault) {
	for _, name := range manifest.Keys(gates) {
		var on *bool
		if setting, isBool := gates[name].(bool); isBool {
			on = &setting
		}
		faults = append(faults, program.JudgeGate(name, on)...)
	}
	return faults
}

func (n *node) kubeadmGateFaults(use nodeUse) (faults []argumentFault) {
	gates := n.spec.Child(model.KubeadmGates...)
	if !n.isControlPlane || !n.isKnownAt(gates) {
		return nil
	}
	program := kubeflags.Program{Component: kubeflags.Kubeadm, Minor: use.minor, IsOpaque: nodetext.IsOpaque}
	for _, fault := range gateFaults(program, manifest.Map(n.value, gates)) {
		entry := gates.Child(fault.Word)
		faults = append(faults, argumentFault{Fault: fault, spot: spotIn{path: entry, onKey: true}, entry: entry})
	}
	return faults
}

func (n *node) fileGateFaults(use nodeUse) (faults []argumentFault) {
	const field = "featureGates"
	program := kubeflags.Program{Component: kubeflags.Kubelet, Minor: use.minor, IsOpaque: nodetext.IsOpaque}
	for _, file := range n.files() {
		if !strings.Contains(file.content, field) {
			continue
		}
		for _, object := range file.objects(nodetext.KubeletConfiguration) {
			for _, fault := range gateFaults(program, manifest.Map(object.Value, manifest.Path{field})) {
				faults = append(faults, argumentFault{Fault: fault, spot: file.spot(object.Locate(manifest.Path{field, fault.Word}).KeySpan())})
			}
		}
	}
	return faults
}

// eachArgumentFault makes a check that reports the faults of one topic.
func eachArgumentFault(topic kubeflags.Topic) check {
	return eachNode(func(p *pass, n *node) {
		for _, fault := range n.argumentFaults() {
			if fault.Topic != topic {
				continue
			}
			i := fault.use.explain(p.reportIn(n.traced, fault.spot, fault.Instead, "%s", fault.Message))
			i.Suppressible = topic == kubeflags.Deprecated // its removal on the way to another version says more
			if _, isLiteral := n.place(fault.spot); isLiteral && fault.IsObsolete && fault.entry != nil {
				n.offerRemoval(i, fault)
			}
		}
	})
}

// offerRemoval takes an obsolete word out of its list, or else removes its whole entry.
func (n *node) offerRemoval(i *Issue, fault argumentFault) {
	value, title := n.stringAt(fault.spot.path), "Remove "+fault.Word
	if items := kubeflags.Items(value); fault.spot.inside != nil && fault.InValue != nil && len(items) > 1 {
		at := slices.IndexFunc(items, fault.spot.inside.Overlaps)
		cut := text.Span{Start: fault.spot.inside.Start, End: items[min(at+1, len(items)-1)].Start}
		if at > 0 {
			cut = text.Span{Start: items[at-1].End, End: items[at].End}
		}
		i.fix(unsafe, title, overwrite(partOf(i.At.Object, i.At.Path, cut), ""))
		return
	}
	// Where the entry is all that a patch writes, the patch would be left without a value.
	if entry, _ := n.place(spotIn{path: fault.entry}); !n.isOwn(fault.entry) || n.written != nil || entry.Path.Last() != "value" {
		i.fix(unsafe, title, remove(entry.Object, entry.Path))
	}
}

// namesFile matches the flags whose value is a file that the component reads.
var namesFile = regexp.MustCompile(`(file|config|-certificate-authority|-client-certificate|-client-key)$`)

// mountedByKubeadm are the paths that kubeadm mounts into a component, where a node has them.
var mountedByKubeadm = map[kubeflags.Component][]string{
	kubeflags.APIServer:         certificateFolders,
	kubeflags.ControllerManager: append([]string{"/etc/kubernetes/controller-manager.conf"}, certificateFolders...),
	kubeflags.Scheduler:         {"/etc/kubernetes/scheduler.conf"},
}

var certificateFolders = []string{
	"/etc/kubernetes/pki", "/etc/ssl/certs", "/etc/pki", "/etc/ca-certificates", "/usr/share/ca-certificates",
	"/usr/local/share/ca-certificates",
}

// checkMounts finds an argument that names a file which is on the node, but not in the component's container.
func checkMounts(p *pass, n *node) {
	if !n.IsKubeadm || !n.isControlPlane || n.isPatchable {
		return
	}
	for _, list := range n.Arguments {
		for _, a := range n.argumentsOf(list) {
			// cloud-config is only read by a built-in cloud provider.
			isRead := strings.HasPrefix(a.Value, "/") && namesFile.MatchString(a.Name) && a.Name != "cloud-config" && a.Name != "log-file"
			if list.Component != kubeflags.Kubelet && isRead && !n.isOpaque(a.Value) && !n.mayMount(list, a.Value) {
				p.reportIn(n.traced, spotIn{path: a.ValuePath}, "",
					"no volume mounts %s into %s, so it cannot read its %s and does not start; add the file or its folder to extraVolumes",
					a.Value, list.Component, a.Name)
			}
		}
	}
}

func (n *node) mayMount(list model.ArgumentList, file string) bool {
	cluster, volumes := n.spec.Child("clusterConfiguration"), n.spec.Child(list.Path...).Parent().Child("extraVolumes")
	mounts := append(slices.Clone(mountedByKubeadm[list.Component]), "/dev", "/proc", n.stringAt(cluster.Child("certificatesDir")))
	for _, mount := range manifest.Expand(n.value, volumes.Child("*", "mountPath")) {
		mounts = append(mounts, n.stringAt(mount))
	}
	for _, certificate := range manifest.Expand(n.value, cluster.Child("etcd", "external", "*")) {
		if written := n.stringAt(certificate); written != "" {
			mounts = append(mounts, path.Dir(written))
		}
	}
	holds := func(mount string) bool {
		folder := strings.TrimSuffix(path.Clean(mount), "/") + "/"
		return nodetext.IsOpaque(mount) || mount != "" && strings.HasPrefix(path.Clean(file)+"/", folder)
	}
	written, _ := manifest.Get(n.value, volumes)
	return slices.ContainsFunc(mounts, holds) || !n.isWholeAt(volumes) || manifest.TypeName(written) == "string" || n.mayPatch(list.Component)
}

// mayPatch reports whether one of kubeadm's patches, or a script, may change a component's Pod.
func (n *node) mayPatch(component kubeflags.Component) bool {
	for _, folder := range n.patchFolders() {
		inFolder := slices.DeleteFunc(slices.Clone(n.files()), func(file *nodeFile) bool { return path.Dir(file.path) != folder })
		isForIt := func(file *nodeFile) bool { return strings.HasPrefix(file.name(), string(component)) }
		if len(inFolder) == 0 || slices.ContainsFunc(inFolder, isForIt) || n.scriptsMention(folder) {
			return true
		}
	}
	return n.scriptsMention(string(component)+".yaml") || n.scriptsMention("extraVolumes")
}
