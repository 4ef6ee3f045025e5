// Package skew says how far a worker's Kubernetes version may be from its control plane's, as Cluster API's preflight checks for
// MachineSets do. It restates them, since upstream keeps them inside a controller.
//
// It knows nothing of objects.
package skew

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Minor returns the x of a Kubernetes version 1.x, which may lack its v or its patch. It fails if a placeholder hides the x.
func Minor(written string) (int, bool) {
	if !placeholder.IsUnknown(written) {
		parsed, err := version.ParseGeneric(written)
		if err != nil || parsed.Major() != 1 {
			return 0, false
		}
		return int(parsed.Minor()), true
	}
	var minor int
	_, err := fmt.Sscanf(strings.TrimPrefix(placeholder.Restore(written), "v"), "1.%d.", &minor)
	return minor, err == nil
}

// mostBehind is the number of minors that a kubelet may be older than the API server.
const mostBehind = 3

// Worker is a group of Machines beside its control plane.
type Worker struct {
	Version, ControlPlane string
	// UsesKubeadm marks one that a KubeadmConfigTemplate bootstraps, and InTopology one whose Cluster has a topology.
	UsesKubeadm, InTopology bool
	// Skipped is the value of the annotation that skips preflight checks.
	Skipped string
}

// Failure is a check that a worker does not pass.
type Failure struct {
	Check clusterv1.MachineSetPreflightCheck
	// Reason is a clause about the worker's version.
	Reason  string
	IsAhead bool
}

// Check returns the first of the checks on versions that fails, or nil. It is nil too if a version is not known.
func (w Worker) Check() *Failure {
	own, isKnown := Minor(w.Version)
	plane, isPlaneKnown := Minor(w.ControlPlane)
	if !isKnown || !isPlaneKnown {
		return nil
	}
	fail := func(check clusterv1.MachineSetPreflightCheck, reason string) *Failure {
		return &Failure{check, fmt.Sprintf(reason, w.Version, w.ControlPlane), own > plane}
	}
	const kubelet, kubeadm = clusterv1.MachineSetPreflightCheckKubernetesVersionSkew, clusterv1.MachineSetPreflightCheckKubeadmVersionSkew
	const same = clusterv1.MachineSetPreflightCheckControlPlaneVersionSkew
	switch {
	case own > plane && w.runs(kubelet):
		return fail(kubelet, "%s is ahead of the control plane's %s, and a kubelet may not be newer than the API server")
	case own < plane-mostBehind && w.runs(kubelet):
		return fail(kubelet, "%s is more than three minor versions behind the control plane's %s, which is too old for a kubelet")
	case own != plane && w.UsesKubeadm && w.runs(kubeadm):
		return fail(kubeadm, "%s is another minor version than the control plane's %s, and kubeadm only joins its own")
	case w.InTopology && !placeholder.MayEqual(withV(w.Version), withV(w.ControlPlane)) && w.runs(same):
		return fail(same, "%s differs from the topology's %s, which all workers of such a Cluster must have")
	}
	return nil
}

// withV adds the v that Cluster API's webhooks do.
func withV(written string) string { return "v" + strings.TrimPrefix(written, "v") }

func (w Worker) runs(check clusterv1.MachineSetPreflightCheck) bool {
	for name := range strings.SplitSeq(w.Skipped, ",") {
		if name = strings.TrimSpace(name); name == string(check) || name == string(clusterv1.MachineSetPreflightCheckAll) {
			return false
		}
	}
	return !placeholder.IsUnknown(w.Skipped)
}

// WaitsForControlPlane reports whether the worker gets no new Machine while its control plane is being upgraded.
func (w Worker) WaitsForControlPlane() bool {
	return w.runs(clusterv1.MachineSetPreflightCheckControlPlaneIsStable)
}
