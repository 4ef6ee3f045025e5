package upgrades

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var componentFlag = &rule.Rule{
	ID:       "component-flag",
	Severity: finding.Warning,
	Objects:  []rule.Check{eachArgumentFault(kubeflags.BadFlag)},
	Doc: rule.Doc{
		Summary: "The API server, controller manager, scheduler or kubelet is given a flag that it lacks in that version.",
		Details: "The component does not start. The message says when the flag was removed, which component has it, or which name\n" +
			"is nearest. The rule is quiet where the version is not known.",
		Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: container-runtime, value: remote}
           - {name: max-pods, value: "200"}
`,
	},
}

var flagValue = &rule.Rule{
	ID:       "flag-value",
	Severity: finding.Warning,
	Objects:  []rule.Check{eachArgumentFault(kubeflags.BadValue)},
	Doc: rule.Doc{
		Summary: "A component's flag has a value that it does not take in that version.",
		Details: "The component does not start. The rule knows numbers, booleans and durations, the built-in cloud providers, and\n" +
			"lists such as admission plugins and cipher suites.",
		Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: cgroup-driver, value: system}
+          - {name: cgroup-driver, value: systemd}
`,
	},
}

var componentGate = &rule.Rule{
	ID:       "component-gate",
	Severity: finding.Warning,
	Objects:  []rule.Check{eachArgumentFault(kubeflags.BadGate)},
	Doc: rule.Doc{
		Summary: "A feature gate of Kubernetes or of kubeadm is unknown in that version, or locked to the other value.",
		Details: "The component does not start. The rule reads `feature-gates` arguments, kubeadm's own `featureGates`, and those\n" +
			"in a kubelet's configuration file.",
		Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: feature-gates, value: "CSIMigration=true,RotateKubeletServerCertificate=true"}
+          - {name: feature-gates, value: "RotateKubeletServerCertificate=true"}
`,
	},
}

var deprecatedFlag = &rule.Rule{
	ID:       "deprecated-flag",
	Severity: finding.Info,
	Objects:  []rule.Check{eachArgumentFault(kubeflags.Deprecated)},
	Doc: rule.Doc{
		Summary: "A flag is deprecated, or a feature gate is about to be removed.",
		Details: "It works today, and will keep the component from starting after an upgrade. The many kubelet flags that only\n" +
			"have a counterpart in its configuration file are not reported.",
		Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: pod-infra-container-image, value: example.com/pause:3.10}
           - {name: max-pods, value: "200"}
`,
	},
}

// eachArgumentFault makes a check that reports the faults of one topic.
func eachArgumentFault(topic kubeflags.Topic) rule.Check {
	return node.Each(func(p *rule.Pass, n *node.Node) {
		for _, fault := range n.ArgumentFaults() {
			if fault.Topic != topic {
				continue
			}
			i := fault.Use.Explain(node.ReportIn(p.Reporter, n.Traced, fault.Spot, fault.Instead, "%s", fault.Message))
			i.Suppressible = topic == kubeflags.Deprecated // its removal on the way to another version says more
			if _, isLiteral := n.Place(fault.Spot); isLiteral && fault.IsObsolete && fault.Entry != nil {
				offerRemoval(n, i, fault)
			}
		}
	})
}

// offerRemoval takes an obsolete word out of its list, or else removes its whole entry.
func offerRemoval(n *node.Node, i *rule.Issue, fault node.ArgumentFault) {
	value, title := n.StringAt(fault.Spot.Path), "Remove "+fault.Word
	if items := kubeflags.Items(value); fault.Spot.Inside != nil && fault.InValue != nil && len(items) > 1 {
		at := slices.IndexFunc(items, fault.Spot.Inside.Overlaps)
		cut := text.Span{Start: fault.Spot.Inside.Start, End: items[min(at+1, len(items)-1)].Start}
		if at > 0 {
			cut = text.Span{Start: items[at-1].End, End: items[at].End}
		}
		i.Fix(rule.Unsafe, title, rule.Overwrite(rule.PartOf(i.At.Object, i.At.Path, cut), ""))
		return
	}
	// Where the entry is all that a patch writes, the patch would be left without a value.
	if entry, _ := n.Place(node.Spot{Path: fault.Entry}); !n.IsOwn(fault.Entry) || n.Written != nil || entry.Path.Last() != "value" {
		i.Fix(rule.Unsafe, title, rule.Remove(entry.Object, entry.Path))
	}
}
