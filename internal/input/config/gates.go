package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Gate is what Cluster API's own manifests say about one of FeatureGates.
type Gate struct {
	// Variable is clusterctl's for it.
	Variable    string
	OnByDefault bool
}

// UpstreamGates has an entry for each of FeatureGates.
var UpstreamGates = map[string]Gate{
	"ClusterTopology":                {"CLUSTER_TOPOLOGY", false},
	"KubeadmBootstrapFormatIgnition": {"EXP_KUBEADM_BOOTSTRAP_FORMAT_IGNITION", false},
	"MachinePool":                    {"EXP_MACHINE_POOL", true},
	"MachineSetPreflightChecks":      {"EXP_MACHINE_SET_PREFLIGHT_CHECKS", true},
	"MachineTaintPropagation":        {"EXP_MACHINE_TAINT_PROPAGATION", false},
	"RuntimeSDK":                     {"EXP_RUNTIME_SDK", false},
}

// KubeadmProvider is clusterctl's name for the bootstrap and the control plane provider that are released with Cluster API.
const KubeadmProvider = "kubeadm"

// BuiltInProviders are clusterctl's labels for the providers whose CRDs are built in, and whose controllers have those gates.
var BuiltInProviders = []string{CoreProvider, "bootstrap-kubeadm", "control-plane-kubeadm"}

// IsClusterAPI reports whether a pin is of Cluster API itself, or of the kubeadm providers that are released with it.
func (p Provider) IsClusterAPI() bool {
	return p.Name == KubeadmProvider || slices.Contains(BuiltInProviders, p.Name)
}

// GatesIn returns those of FeatureGates that a controller's arguments set.
func GatesIn(arguments []string) map[string]bool {
	const flag = "--feature-gates"
	gates := map[string]bool{}
	for i, argument := range arguments {
		list, isList := strings.CutPrefix(argument, flag+"=")
		if !isList && (i == 0 || arguments[i-1] != flag) {
			continue
		}
		for setting := range strings.SplitSeq(list, ",") {
			name, value, _ := strings.Cut(strings.TrimSpace(setting), "=")
			if on, err := strconv.ParseBool(value); err == nil && slices.Contains(FeatureGates, name) {
				gates[name] = on
			}
		}
	}
	return gates
}

// NeedStating are the gates that are off by default, and that a repository must therefore show to be on. A class shows ClusterTopology.
var NeedStating = slices.DeleteFunc(slices.Clone(FeatureGates), func(gate string) bool {
	return UpstreamGates[gate].OnByDefault || gate == "ClusterTopology"
})

var switchedOn = regexp.MustCompile(`^\W+(value\W+)?(?i:true)\b`)

// GatesOnIn returns those of NeedStating that a text switches on: as an argument of a controller, a setting of the operator or of its
// chart, or a variable of clusterctl.
func GatesOnIn(content string) (gates []string) {
	for _, gate := range NeedStating {
		for _, name := range []string{gate, UpstreamGates[gate].Variable} {
			for _, rest, found := strings.Cut(content, name); found; _, rest, found = strings.Cut(rest, name) {
				if switchedOn.MatchString(rest) && !slices.Contains(gates, gate) {
					gates = append(gates, gate)
				}
			}
		}
	}
	return gates
}
