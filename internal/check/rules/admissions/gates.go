package admissions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var featureDisabled = &rule.Rule{
	ID:       "feature-disabled",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.FeatureDisabled, subject.ExplainWebhook)},
	Doc: rule.Doc{
		Summary: "The object uses a feature whose gate `.capi-ls.yaml` says is off.",
		Details: "The webhook refuses the object.",
		Example: `
 # .capi-ls.yaml
 version: 1
 featureGates:
-  ClusterTopology: false
+  ClusterTopology: true
`,
	},
}

var featureGateUnstated = &rule.Rule{
	ID:          "feature-gate-unstated",
	Severity:    finding.Warning,
	Workspace:   checkGates,
	OncePerFile: true,
	Doc: rule.Doc{
		Summary: "An object needs a feature gate that Cluster API has off by default, and nothing in the repository switches it on.",
		Details: "A management cluster with the defaults refuses the object. The gate counts as on if `.capi-ls.yaml`, a variable of\n" +
			"clusterctl, an object of the operator or a controller's argument says so. It is reported once, at its first use.",
		Example: `
 # .capi-ls.yaml
 version: 1
+featureGates: {KubeadmBootstrapFormatIgnition: true}
 ---
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: node}
 spec: {format: ignition}
`,
	},
}

const ignitionGate = "KubeadmBootstrapFormatIgnition"

// gateKeys has the keys without which no object needs a gate. That spares all others a second admission.
var gateKeys = map[string][]string{
	ignitionGate: {"format", "ignition"}, "MachineTaintPropagation": {"taints"}, "RuntimeSDK": {"external", "clientConfig"},
}

func checkGates(p *rule.WorkspacePass) {
	for _, gate := range p.UnstatedGates() {
		without := p.WithoutGate(gate)
		for _, object := range p.Checked {
			if at, needsIt := useOf(p, without, object, gate); needsIt {
				p.Report(at, "this needs the feature gate %s, which Cluster API has off by default; if yours has it on, say so in %s",
					gate, config.FileName).Fix(rule.Unsafe, fmt.Sprintf("Set featureGates.%s to true", gate), stateGate(p, object, gate))
				break
			}
		}
	}
}

func useOf(p *rule.WorkspacePass, without *analysis.Analysis, object *build.Object, gate string) (at rule.Place, found bool) {
	if !model.IsUpstream(object.Group(), object.Kind) {
		return at, false
	}
	isDisabled := func(fault admission.Fault) bool { return fault.Code == admission.FeatureDisabled }
	if hasKey(object.Value["spec"], gateKeys[gate]) && !slices.ContainsFunc(p.Admit(object).Faults(), isDisabled) {
		faults := without.Admit(object).Faults()
		if i := slices.IndexFunc(faults, isDisabled); i >= 0 {
			return rule.KeyOf(object, faults[i].Path), true
		}
	}
	if gate == ignitionGate && object.Is("ClusterClass") {
		for _, operation := range p.Written(object).Operations() {
			if writesIgnition(operation) && isApplied(p, object, operation) {
				return rule.ValueOf(object, operation.Path.Child("path")), true
			}
		}
	}
	return at, false
}

// hasKey passes over a node's own taints and over variables, which need no gate.
func hasKey(value any, keys []string) bool {
	for key, child := range manifest.Map(value, nil) {
		if slices.Contains(keys, key) || key != "nodeRegistration" && key != "variables" && hasKey(child, keys) {
			return true
		}
	}
	return slices.ContainsFunc(manifest.List(value, nil), func(item any) bool { return hasKey(item, keys) })
}

func writesIgnition(o *model.Operation) bool {
	return strings.HasPrefix(o.Definition.Kind, "Kubeadm") && o.Op != "remove" &&
		(slices.Contains(o.Target, "ignition") || o.Target.Last() == "format" && o.Value == "ignition")
}

func isApplied(p *rule.WorkspacePass, class *build.Object, operation *model.Operation) bool {
	return operation.Patch.EnabledIf == "" || slices.ContainsFunc(p.Users(class), func(cluster *build.Object) bool {
		generated := p.Simulate(cluster).Result
		return generated != nil && slices.ContainsFunc(generated.Objects, func(object *topology.Object) bool {
			return slices.ContainsFunc(object.Writes, func(write topology.Write) bool { return write.Operation.Path.Equal(operation.Path) })
		})
	})
}

func stateGate(p *rule.WorkspacePass, user *build.Object, gate string) rule.Edit {
	return p.EditConfig(user.File, func(file *workspace.File) (string, error) {
		return config.Set(file.Text, manifest.Path{"featureGates", gate}, true)
	})
}
