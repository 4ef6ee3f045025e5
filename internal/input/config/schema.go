package config

import (
	"fmt"
	"maps"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Off is the severity that silences a rule.
const Off = "off"

// FeatureGates are Cluster API's gates that change what admission accepts. Objects are checked with all on, unless the file says
// otherwise.
var FeatureGates = []string{
	"ClusterTopology", "KubeadmBootstrapFormatIgnition", "MachinePool", "MachineSetPreflightChecks", "MachineTaintPropagation", "RuntimeSDK",
}

// Schema describes the file, for validation and for completion. rules gives each rule's summary by its ID.
func Schema(rules map[string]string) *shape.Schema {
	severities, gates := shape.Properties{}, shape.Properties{}
	for id, summary := range rules {
		severities[id] = shape.OneOf(summary, "error", "warning", "info", Off)
	}
	for _, gate := range FeatureGates {
		gates[gate] = shape.Scalar("boolean", "Whether the management cluster has this feature gate on.")
	}
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(ledger.Reasons)) {
		if reason != ledger.Internal {
			reasons = append(reasons, string(reason))
		}
	}
	text := shape.Scalar("string", "")
	root := shape.Object("Settings for capi-ls. This file's folder is the workspace.", shape.Properties{
		"version": shape.Scalar("integer", "The version of this file's format: 1."),
		"clusterAPI": shape.Anything(fmt.Sprintf("The management cluster's release of Cluster API, from %s on. "+
			"The default is that of a pinned %s provider, or else %s.", OldestRelease, CoreProvider, NewestRelease)),
		"crds": shape.ListOf("Files and folders of provider CRDs, relative to this file.", text),
		"providers": shape.ListOf("Schemas pinned by `capi-ls schemas add`.", shape.Object("", shape.Properties{
			"name":    shape.Scalar("string", "clusterctl's name for the provider."),
			"version": shape.Scalar("string", "The provider's release."),
			"source":  shape.Scalar("string", "The URL, the file or the cluster that the CRDs came from, if not a release."),
			"digest":  shape.Scalar("string", "The SHA-256 of what was fetched."),
		}, "name")),
		"variables":     shape.MapOf("Values for ${VAR} placeholders.", shape.Anything("")),
		"substitution":  shape.OneOf("The tool that fills in placeholders. The default is clusterctl.", Clusterctl, Flux, Envsubst),
		"flux":          shape.Scalar("string", "The release of Flux, such as v2.9. The default is what the repository shows."),
		"argoCD":        shape.Scalar("string", "The release of Argo CD, such as v3.4. The default is what the repository shows."),
		"variableFiles": shape.ListOf("Files of values for placeholders: YAML mappings, or NAME=VALUE lines. A later file wins.", text),
		"packs":         shape.ListOf("Files with rule packs of your own, relative to this file.", text),
		"exclude":       shape.ListOf("Glob patterns of files and folders to leave out, relative to this file.", text),
		"rules":         shape.Object("Severities by rule ID.", severities),
		"overrides": shape.ListOf("Severities for some paths. A later entry wins.", shape.Object("", shape.Properties{
			"paths": shape.ListOf("Glob patterns, relative to this file.", text),
			"rules": shape.Object("Severities by rule ID.", severities),
		}, "paths", "rules")),
		"acceptGaps": shape.ListOf("What you know not to be checked. It is still counted, and does not fail --strict.",
			shape.Object("", shape.Properties{
				"reason": shape.OneOf("The gap's reason, as --verbose shows it.", reasons...),
				"paths":  shape.ListOf("Glob patterns, relative to this file.", text),
			}, "reason", "paths")),
		"kustomizations": shape.ListOf("Glob patterns of the folders that Kustomize builds, in place of those that are discovered.", text),
		"charts": shape.ListOf("Releases of Helm charts. A chart with none is rendered with its defaults.", shape.Object("", shape.Properties{
			"path":       shape.Scalar("string", "The chart's folder or archive, relative to this file."),
			"repository": shape.Scalar("string", "In place of a path, the URL of a Helm repository or an OCI registry, for `capi-ls fetch`."),
			"name":       shape.Scalar("string", "The chart's name in the repository."),
			"version":    shape.Scalar("string", "The chart's version in the repository."),
			"release":    shape.Scalar("string", "The release's name. The default is the chart's."),
			"namespace":  shape.Scalar("string", "The release's namespace."),
			"partial":    shape.Scalar("boolean", "Whether the release gets more values elsewhere. What these leave empty is then unknown."),
			"values":     shape.ListOf("Values files, relative to this file. A later one wins.", text),
		})),
		"featureGates": shape.Object("Cluster API's feature gates on the management cluster.", gates),
	}, "version")
	return &root
}
