package node

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/kubefile"
	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// ArgumentFault is what a component, at one of a node's versions, has against an argument or a feature gate.
type ArgumentFault struct {
	kubeflags.Fault
	Spot Spot
	Use  Use
	// Entry is the argument or the gate as a whole. It is nil for a gate in the text of a file.
	Entry manifest.Path
}

// IsOpaque also holds for a marker such as NODE_IP, which a script replaces in kubeadm's configuration.
func (n *Node) IsOpaque(s string) bool {
	return embedded.IsOpaque(s) || strings.ContainsAny(s, `"'`) || Marker.MatchString(s) && n.ScriptsMention(s)
}

// Marker matches a word in capitals, such as NODE_IP, that a script is meant to replace.
var Marker = regexp.MustCompile(`^\W*[A-Z_][A-Z0-9_-]{3,}\W*$`)

// ArgumentsOf returns the entries of a list that a component will be given.
func (n *Node) ArgumentsOf(list model.ArgumentList) []model.Argument {
	if !n.IsControlPlane && n.IsKubeadm && list.Path[0] != "joinConfiguration" && n.StringAt(subject.KindPath) != "KubeadmConfig" {
		return nil // kubeadm-section-ignored says that a worker never reads these
	}
	return slices.DeleteFunc(model.ArgumentsIn(n.Value, n.Spec.Child(list.Path...)), func(a model.Argument) bool {
		return a.Name[0] == '-' || strings.Contains(a.Name, "=") || !n.IsKnownAt(a.Entry)
	})
}

func (n *Node) judgeArguments() (faults []ArgumentFault) {
	for _, use := range n.minors() {
		if !kubeflags.Covered().Has(use.Minor) {
			continue
		}
		for _, fault := range slices.Concat(n.flagFaults(use), n.kubeadmGateFaults(use), n.fileGateFaults(use)) {
			isSame := func(known ArgumentFault) bool {
				return known.Topic == fault.Topic && known.Word == fault.Word && known.Spot.Path.Equal(fault.Spot.Path)
			}
			if fault.Use = use; !slices.ContainsFunc(faults, isSame) {
				faults = append(faults, fault)
			}
		}
	}
	return faults
}

func (n *Node) flagFaults(use Use) (faults []ArgumentFault) {
	for _, list := range n.Arguments {
		program := kubeflags.Program{Component: list.Component, Minor: use.Minor, IsOpaque: n.IsOpaque}
		arguments := n.ArgumentsOf(list)
		all := make([]kubeflags.Argument, len(arguments))
		for i, a := range arguments {
			all[i] = a.Argument
		}
		for _, a := range arguments {
			for _, fault := range program.Judge(a.Argument, all) {
				// A value that is no string is refused by the schema. One that is left out of a string is true.
				if written, _ := manifest.Get(n.Value, a.ValuePath); fault.InValue == nil || manifest.TypeName(written) == "string" {
					faults = append(faults, ArgumentFault{Fault: fault, Spot: n.spotOf(a, fault.InValue), Entry: a.Entry})
				}
			}
		}
	}
	return faults
}

// spotOf returns a part of an argument's value, or with nil its name.
func (n *Node) spotOf(a model.Argument, inValue *text.Span) Spot {
	path, span := a.NamePath, text.Span{Start: a.NameStart, End: a.NameStart + len(a.Name)}
	switch {
	case inValue != nil:
		path, span = a.ValuePath, text.Span{Start: a.ValueStart + inValue.Start, End: a.ValueStart + inValue.End}
	case a.IsKey:
		return Spot{Path: path, onKey: true}
	}
	if length := len(n.StringAt(path)); span.End > length || span == (text.Span{End: length}) {
		return Spot{Path: path}
	}
	return Spot{Path: path, Inside: &span}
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

func (n *Node) kubeadmGateFaults(use Use) (faults []ArgumentFault) {
	gates := n.Spec.Child(model.KubeadmGates...)
	if !n.IsControlPlane || !n.IsKnownAt(gates) {
		return nil
	}
	program := kubeflags.Program{Component: kubeflags.Kubeadm, Minor: use.Minor, IsOpaque: embedded.IsOpaque}
	for _, fault := range gateFaults(program, manifest.Map(n.Value, gates)) {
		entry := gates.Child(fault.Word)
		faults = append(faults, ArgumentFault{Fault: fault, Spot: Spot{Path: entry, onKey: true}, Entry: entry})
	}
	return faults
}

func (n *Node) fileGateFaults(use Use) (faults []ArgumentFault) {
	const field = "featureGates"
	program := kubeflags.Program{Component: kubeflags.Kubelet, Minor: use.Minor, IsOpaque: embedded.IsOpaque}
	for _, file := range n.Files() {
		if !strings.Contains(file.Content, field) {
			continue
		}
		for _, object := range file.Objects(kubefile.KubeletConfiguration) {
			for _, fault := range gateFaults(program, manifest.Map(object.Value, manifest.Path{field})) {
				faults = append(faults, ArgumentFault{Fault: fault, Spot: file.Spot(object.Locate(manifest.Path{field, fault.Word}).KeySpan())})
			}
		}
	}
	return faults
}
