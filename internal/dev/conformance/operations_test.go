//go:build conformance

package conformance

import (
	"maps"
	"slices"

	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// This file makes up the operations of patches.

var conditions = []string{
	"{{ .spot }}", "{{ not .spot }}", "{{ if .note }}true{{ end }}", `{{ ne .note "" }}`, "{{ .commands }}", "{{ gt .disk.size 30.0 }}",
	"{{ eq .disk.size 30 }}", `{{ semverCompare ">= 1.33" .builtin.cluster.topology.version }}`,
	"{{ if .builtin.controlPlane }}true{{ end }}",
}

// sources are the ways to compute a value of each type. A builtin that holds a template's name is not among them,
// since a template that holds its own name rotates for ever.
var sources = map[string][]map[string]any{
	"string": slices.Concat(
		valuesFrom("variable", "image", "note", "region", "disk.label", "commands[0]", "builtin.cluster.name", "builtin.cluster.uid",
			"builtin.cluster.topology.version", "builtin.cluster.topology.class", "builtin.cluster.topology.classRef.name",
			"builtin.cluster.network.ipFamily", "builtin.cluster.network.serviceDomain", "builtin.controlPlane.name",
			"builtin.controlPlane.version", "builtin.machineDeployment.version", "builtin.machineDeployment.name",
			"builtin.machineDeployment.class", "builtin.machinePool.topologyName"),
		valuesFrom("template", "{{ .image }}", "{{ .note }}", "{{ quote .note }}", `{{ .note | default "none" }}`, "{{ .disk.size }}",
			"{{ .builtin.cluster.name }}-{{ .region }}", "{{ if .spot }}cheap{{ end }}", "{{ upper .note }}", "{{ index .commands 1 }}",
			"{{ .builtin.cluster.network.ipFamily }}", "{{ first .builtin.cluster.network.pods }}", `{{ join "," .commands | quote }}`)),
	"integer": slices.Concat(
		valuesFrom("variable", "disk.size", "builtin.controlPlane.replicas", "builtin.machineDeployment.replicas"),
		valuesFrom("template", "{{ .disk.size }}", "{{ add .disk.size 5 }}", "{{ len .commands }}", "{{ divf .disk.size 4 }}")),
	"boolean": slices.Concat(
		valuesFrom("variable", "spot"),
		valuesFrom("template", "{{ .spot }}", "{{ if .spot }}true{{ end }}", "{{ .image }}")),
	"array": slices.Concat(
		valuesFrom("variable", "commands", "builtin.cluster.network.pods", "builtin.cluster.network.services"),
		valuesFrom("template", "{{ range .commands }}- {{ . }}\n{{ end }}", "{{ toJson .commands }}", "[{{ .note }}]",
			"{{ range $key, $value := .tags }}- {name: {{ $key }}, value: {{ quote $value }} }\n{{ end }}")),
	"object": slices.Concat(
		valuesFrom("variable", "tags", "disk", "builtin.machineDeployment.metadata.labels"),
		valuesFrom("template", "team: {{ .note }}", "{{ toJson .tags }}", "{}",
			"{{ range $key, $value := .tags }}{{ $key }}: {{ $value }}\n{{ end }}")),
}

func valuesFrom(how string, expressions ...string) (all []map[string]any) {
	for _, expression := range expressions {
		all = append(all, map[string]any{"valueFrom": map[string]any{how: expression}})
	}
	return all
}

// guardedFields are those of a control plane that its webhook checks, or that the controller takes back, with values to try.
var guardedFields = map[string][]any{
	"kubeadmConfigSpec.clusterConfiguration.dns.imageTag":         {"v1.10.1", "v1.12.1", "v1.13.2", "v1.14.2", "v1.20.0", "1.12", "latest"},
	"kubeadmConfigSpec.clusterConfiguration.controlPlaneEndpoint": {"api.example.com:6443", "other.example.com:6443"},
	"kubeadmConfigSpec.clusterConfiguration.etcd": {
		map[string]any{"local": map[string]any{"imageTag": "3.5.21-0"}}, map[string]any{"local": map[string]any{"dataDir": "/data"}},
		map[string]any{"external": map[string]any{"endpoints": []any{"https://etcd:2379"}, "caFile": "/ca", "certFile": "/c", "keyFile": "/k"}},
	},
	"kubeadmConfigSpec.clusterConfiguration.caCertificateValidityPeriodDays": {int64(100), int64(3650)},
	"kubeadmConfigSpec.format": {"cloud-config", "ignition"},
	"version":                  {"v1.30.0"},
	"replicas":                 {int64(2), int64(5)},
}

func (e editor) operation(template *object) map[string]any {
	if template.GetKind() == "KubeadmControlPlaneTemplate" && e.IntN(3) == 0 {
		name := pick(e.Rand, manifest.Keys(guardedFields))
		return map[string]any{"op": "add", "path": contract.TemplateSpec.Dot(name).Pointer(), "value": pick(e.Rand, guardedFields[name])}
	}
	root := e.catalog.Version(template.GetAPIVersion(), template.GetKind()).Described()
	path := e.target(template, root)
	op := pick(e.Rand, append(slices.Repeat([]string{"add"}, 6), "replace", "remove"))
	operation := map[string]any{"op": op, "path": path.Pointer()}
	field := shape.At(root, path)
	switch choice := e.IntN(10); {
	case op == "remove":
	case choice == 0:
		maps.Copy(operation, pick(e.Rand, sources[pick(e.Rand, manifest.Keys(sources))]))
	case choice < 5 && field != nil && sources[field.Type] != nil:
		maps.Copy(operation, pick(e.Rand, sources[field.Type]))
	default:
		operation["value"] = shape.Sampler{
			Text: pick(e.Rand, []string{"plain", "plain", pick(e.Rand, texts)}), Number: pick(e.Rand, numbers), Bool: e.IntN(2) == 0,
			Optional: e.IntN(4) == 0, Empty: e.IntN(8) == 0,
		}.Sample(field)
	}
	return operation
}

// target returns a field of a template's schema, which is mostly a child of one that is written.
func (e editor) target(template *object, root *shape.Schema) manifest.Path {
	parents := slices.DeleteFunc(sites(template.Object), func(path manifest.Path) bool {
		value, _ := manifest.Get(template.Object, path)
		return !path.Under(contract.TemplateSpec) || len(manifest.Segments(value)) == 0 || slices.ContainsFunc(path, manifest.IsIndex)
	})
	path := pick(e.Rand, append(parents, contract.TemplateSpec))
	if e.IntN(12) == 0 {
		path = manifest.P("spec.template.metadata")
	}
	for isFirst := true; isFirst || e.IntN(4) == 0; isFirst = false {
		switch parent := shape.At(root, path); {
		case parent == nil:
		case parent.Type == "array":
			path = path.Child(pick(e.Rand, []string{"-", "-", "0"}))
		case len(shape.FieldNames(parent)) > 0:
			path = path.Child(pick(e.Rand, shape.FieldNames(parent)))
		case parent.Type == "object":
			path = path.Child("extra")
		}
	}
	return path
}
