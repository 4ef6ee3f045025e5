package kubeflags

import (
	"strings"
	"testing"
)

// The minors in these cases are those of Kubernetes' release notes.
func TestJudge(t *testing.T) {
	for _, c := range []struct {
		component         Component
		minor             int
		name, value, want string
	}{
		{Kubelet, 26, "container-runtime", "remote", "deprecated, and is removed in Kubernetes 1.27"},
		{Kubelet, 27, "container-runtime", "remote", "was removed in Kubernetes 1.27"},
		{Kubelet, 26, "network-plugin", "cni", "was removed before Kubernetes 1.26"},
		{Kubelet, 25, "network-plugin", "cni", ""},
		{Kubelet, 27, "azure-container-registry-config", "/etc/azure.json", ""},
		{Kubelet, 35, "pod-infra-container-image", "pause", "was removed in Kubernetes 1.35"},
		{Kubelet, 34, "windows-priorityclass", "ABOVE_NORMAL_PRIORITY_CLASS", ""},
		{Kubelet, 36, "v", "2", ""},
		{Kubelet, 26, "cloud-provider", "openstack", `"openstack" was removed in Kubernetes 1.26`},
		{ControllerManager, 26, "cloud-provider", "aws", ""},
		{ControllerManager, 27, "cloud-provider", "aws", `"aws" was removed in Kubernetes 1.27`},
		{ControllerManager, 28, "cloud-provider", "vsphere", ""},
		{ControllerManager, 29, "cloud-provider", "vsphere", "is switched off by the feature gate DisableCloudProviders"},
		{ControllerManager, 27, "pod-eviction-timeout", "2m", "was removed in Kubernetes 1.27"},
		{Scheduler, 36, "max-pods", "9", "that is a flag of kubelet"},
		{APIServer, 28, "authentication-config", "/a.yaml", "only comes with Kubernetes 1.29"},
		{APIServer, 36, "tls-min-version", "VersionTLS12", ""},
		{APIServer, 36, "tls-min-version", "1.2", "it takes VersionTLS10"},
		{APIServer, 36, "tls-cipher-suites", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_RSA_WITH_AES_256_GCM_SHA384", ""},
		{APIServer, 36, "enable-admission-plugins", "NodeRestriction,EventRateLimit", ""},
		{APIServer, 27, GatesFlag, "EphemeralContainers=true", "was removed in Kubernetes 1.27"},
		{APIServer, 26, GatesFlag, "EphemeralContainers=false", "is locked to true"},
		{APIServer, 36, GatesFlag, "AllAlpha=false,", ""},
	} {
		var messages []string
		for _, fault := range (Program{Component: c.component, Minor: c.minor}).Judge(Argument{c.name, c.value}, nil) {
			if fault.Topic != Deprecated || c.want != "" {
				messages = append(messages, fault.Message)
			}
		}
		if got := strings.Join(messages, "; "); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s 1.%d with %s=%s: got %q, want %q", c.component, c.minor, c.name, c.value, got, c.want)
		}
	}
}

func TestAGateCanKeepABuiltInCloud(t *testing.T) {
	all := []Argument{{cloudFlag, "vsphere"}, {GatesFlag, cloudsGate + "=false"}}
	if faults := (Program{Component: ControllerManager, Minor: 29}).Judge(all[0], all); faults != nil {
		t.Error(faults[0].Message)
	}
}

// A name that comes, goes and comes again is a sign that the generator has missed it in one minor.
func TestTheTableHasNoGaps(t *testing.T) {
	isUnbroken := func(m Minors) bool { return !strings.Contains((m & Covered()).String(), ",") }
	for component, flags := range known().flags {
		for name, flag := range flags {
			if !isUnbroken(flag.Minors) {
				t.Errorf("%s has --%s in %s", component, name, flag.Minors)
			}
			for value, minors := range flag.Values {
				if !isUnbroken(minors) {
					t.Errorf("%s has --%s=%s in %s", component, name, value, minors)
				}
			}
		}
	}
	for _, gates := range known().gates {
		for name, gate := range gates {
			if !isUnbroken(gate.Minors) {
				t.Errorf("the gate %s is in %s", name, gate.Minors)
			}
		}
	}
}

func BenchmarkReadTable(b *testing.B) {
	for b.Loop() {
		readTable()
	}
}
