package boot

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// kubeadm's limits on a Cluster's networks, in bits of an address. They are the same in every minor that kubeflags covers.
const (
	mostServiceBits, fewestServiceBits = 20, 4
	// mostNodeBits is what the pod network may have beyond one node's range.
	mostNodeBits               = 16
	nodeMaskIPv4, nodeMaskIPv6 = 24, 64
)

var kubeadmNetwork = &rule.Rule{
	ID:       "kubeadm-network",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Each(checkKubeadmNetworks)},
	Doc: rule.Doc{
		Summary: "A Cluster's pod or service network has a size that kubeadm refuses, or two blocks of one family.",
		Details: "Services may have at most 20 bits, which is a /12 or a /108. The pod network must hold one node's range, a /24\n" +
			"or a /64 by default, and at most 65,536 of them. `kubeadm init` stops before it starts anything.",
		Example: `
 kind: Cluster
 spec:
   clusterNetwork:
-    services: {cidrBlocks: ["fd00:96::/64"]}
+    services: {cidrBlocks: ["fd00:96::/108"]}
`,
	},
}

// checkKubeadmNetworks finds the ranges that a Cluster's webhook accepts and kubeadm refuses.
func checkKubeadmNetworks(p *rule.Pass, n *node.Node) {
	if !n.IsKubeadm || !n.IsControlPlane || n.IsPatchable {
		return
	}
	var clusters []*build.Object
	if n.Trial == nil {
		clusters = p.Referrers(p.Object, "Cluster")
	} else if n.Trial.Cluster != nil {
		clusters = []*build.Object{n.Trial.Cluster}
	}
	configuration := n.Spec.Child("clusterConfiguration")
	for _, cluster := range clusters {
		for _, network := range []struct {
			blocks   model.HubPath
			override string
			refusal  func(netip.Prefix) string
		}{{subject.ServiceBlocks, "serviceSubnet", serviceRefusal},
			{subject.PodBlocks, "podSubnet", func(block netip.Prefix) string { return podRefusal(n, block) }}} {
			at, refusal := refusedBlock(cluster, manifest.Expand(cluster.Value, network.blocks.InHub()), network.refusal)
			if refusal != "" && n.IsWholeAt(configuration) &&
				!manifest.Has(n.Value, configuration.Child("networking", network.override)) &&
				!n.ScriptsMention(network.override) {
				p.Report(rule.ValueOf(cluster, at), "kubeadm refuses this network, so the control plane never comes up: %s", refusal)
			}
		}
	}
}

// refusedBlock returns the first of one network's blocks that kubeadm has something against, and what.
func refusedBlock(cluster *build.Object, paths []manifest.Path, refusal func(netip.Prefix) string) (manifest.Path, string) {
	var earlier []netip.Prefix
	for _, path := range paths {
		block, err := netip.ParsePrefix(manifest.String(cluster.Value, path))
		if err != nil {
			continue
		}
		if slices.ContainsFunc(earlier, func(other netip.Prefix) bool { return other.Addr().Is4() == block.Addr().Is4() }) {
			return path, "it takes one block, or one for IPv4 and one for IPv6"
		}
		if reason := refusal(block); reason != "" {
			return path, reason
		}
		earlier = append(earlier, block)
	}
	return nil, ""
}

func serviceRefusal(block netip.Prefix) string {
	length := block.Addr().BitLen()
	if free := length - block.Bits(); free > mostServiceBits || free < fewestServiceBits {
		return fmt.Sprintf("the mask for services must be from /%d to /%d", length-mostServiceBits, length-fewestServiceBits)
	}
	return ""
}

func podRefusal(n *node.Node, block netip.Prefix) string {
	flag, usual := "node-cidr-mask-size-ipv4", nodeMaskIPv4
	if !block.Addr().Is4() {
		flag, usual = "node-cidr-mask-size-ipv6", nodeMaskIPv6
	}
	given := map[string]string{}
	for _, list := range n.Arguments {
		if list.Component == kubeflags.ControllerManager {
			for _, a := range n.ArgumentsOf(list) {
				given[a.Name] = a.Value
			}
		}
	}
	mask, err := strconv.Atoi(cmp.Or(given[flag], strconv.Itoa(usual)))
	if err != nil || cmp.Or(given["allocate-node-cidrs"], "true") != "true" || block.Bits() <= mask && block.Bits() >= mask-mostNodeBits {
		return ""
	}
	return fmt.Sprintf("each node gets a /%d, so the mask for pods must be from /%d to /%[1]d; or set the controller manager's %[3]s",
		mask, max(mask-mostNodeBits, 0), flag)
}
