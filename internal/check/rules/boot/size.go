package boot

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/embedded/cloudinit"
	"github.com/capi-ls/capi-ls/internal/embedded/ignition"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var userDataSize = &rule.Rule{
	ID:       "user-data-size",
	Severity: finding.Error,
	Objects:  []rule.Check{node.Each(checkSize)},
	Doc: rule.Doc{
		Summary: "A node's bootstrap data is larger than its infrastructure takes.",
		Details: "The size is that of the rendered files, commands and users, with the certificates of a kubeadm control plane. The\n" +
			"real data is larger still. The limit, and when it applies, is in each provider's data.",
		Example: `
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: Machine
 metadata: {name: large}
 spec:
   clusterName: dev
   version: v1.34.1
   bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfig, name: large}}
   infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachine, name: large}
 ---
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: AWSMachine
 metadata: {name: large}
 spec:
   instanceType: m6i.large
   iamInstanceProfile: nodes
-  cloudInit: {insecureSkipSecretsManager: true}
 ---
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: large}
 spec:
   preKubeadmCommands: [&a "echo 192.0.2.1 a-host-with-a-long-name.example.com another-host.example.com >> /etc/hosts", *a, *a, *a]
   mounts: [&b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a], *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]
`,
	},
}

// These are the least that the four key pairs of a kubeadm control plane take, with ECDSA's short keys, as they are and compressed.
const (
	certificatesSize           = 3000
	compressedCertificatesSize = 1500
)

func checkSize(p *rule.Pass, n *node.Node) {
	if n.IsPatchable || !n.IsWholeAt(n.Spec) || len(n.PrintedFields()) == 0 {
		return
	}
	for _, machine := range n.Machines(p) {
		kind, spec := machine.StringAt(subject.KindPath), manifest.Path{"spec"}
		limit := builtin.Of(kind).UserData
		if limit == nil || !slices.Contains(limit.Kinds, contract.GeneratedKind(kind)) {
			continue
		} else if kind != contract.GeneratedKind(kind) {
			spec = contract.TemplateSpec
		}
		holds := func(condition map[string]string) bool {
			return condition != nil && !slices.ContainsFunc(manifest.Keys(condition), func(field string) bool {
				value, _ := manifest.Get(machine.Value, spec.Dot(field))
				return fmt.Sprint(value) != condition[field]
			})
		}
		if !machine.IsWholeAt(spec) || limit.Only != nil && !holds(limit.Only[n.FormatName()]) {
			continue
		}
		isCompressed := holds(limit.Compressed) && n.FormatName() == node.CloudConfig ||
			n.UserData.IsCompressed != "" && manifest.Bool(n.Value, n.Spec.Dot(n.UserData.IsCompressed))
		if size := leastSize(n, isCompressed); size > limit.Limit {
			at, _ := machine.Place(node.Spot{Path: spec})
			node.ReportIn(p.Reporter, n.Traced, node.KeyAt(largestField(n)), "",
				"the bootstrap data comes to more than %d bytes and %s takes %d, so no machine is made; %s",
				size, limit.Service, limit.Limit, cmp.Or(limit.Remedy, "put large files into the image, or compress them")).
				Relate(at, "the %s that sends it", kind)
			return
		}
	}
}

func leastSize(n *node.Node, isCompressed bool) int {
	render := cloudinit.UserData{Fields: n.PrintedFields()}.Render
	if n.FormatName() == node.Ignition && n.IsKubeadm {
		render = ignition.Fields{Values: n.PrintedFields()}.Render
	}
	rendered, _ := render() // another rule says why it fails
	size, certificates := len(rendered), certificatesSize
	if isCompressed {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write([]byte(rendered)) // a buffer takes everything
		_ = writer.Close()
		size, certificates = packed.Len(), compressedCertificatesSize
	}
	if n.IsKubeadm && n.IsControlPlane {
		size += certificates
	}
	return size
}

func largestField(n *node.Node) manifest.Path {
	size := func(path manifest.Path) int {
		value, _ := manifest.Get(n.Value, path)
		return len(manifest.JSON(value))
	}
	return slices.MaxFunc(manifest.Expand(n.Value, n.Spec.Child("*")), func(a, b manifest.Path) int { return size(a) - size(b) })
}
