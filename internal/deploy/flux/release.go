package flux

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"regexp"
	"strconv"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/fluxcd/pkg/chartutil"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// readHelmRelease reports whether the object names a chart.
func readHelmRelease(d *gitops.Deployer) bool {
	typed, spec, at := HelmReleaseOf(d), specOf(d), d.At.Under("spec")
	r := &gitops.Release{ReleaseName: ReleaseName(typed), TargetNamespace: gitops.Unknown(typed.GetReleaseNamespace())}
	r.Metadata = readMetadata(d)
	switch field := gitops.StringsOf(spec); {
	case field("chartRef.name") != "":
		d.Source = referenceAt(spec, "chartRef", d.Namespace)
		r.Chart.Source, r.ChartAt = d.Source, at.Under("chartRef", "name")
	case field("chart.spec.chart") != "":
		chartSpec := manifest.Map(spec, manifest.P("chart.spec"))
		d.Source = referenceAt(chartSpec, "sourceRef", d.Namespace)
		r.Chart, r.ChartAt = chartOf(chartSpec, d.Namespace, at.Under("chart", "spec")), at.Under("chart", "spec", "chart")
	default:
		return false
	}
	r.Values = valuesOf(typed, spec["values"], at)
	r.SkipsSchema = typed.GetInstall().DisableSchemaValidation || typed.GetUpgrade().DisableSchemaValidation
	r.Settings = manifest.JSON([]any{typed.GetStorageNamespace(), spec["postRenderers"], spec["commonMetadata"]})
	for _, path := range manifest.Expand(spec, manifest.P("postRenderers.*.kustomize")) {
		edits := &kustomize.Edits{At: at.Under(path...)}
		readPatches(manifest.Map(spec, path), edits)
		for i, patch := range edits.Patches {
			edits.Patches[i].Patch = loneVariable.ReplaceAllStringFunc(patch.Patch, func(line string) string {
				key, value, _ := strings.Cut(line, ": ")
				return key + ": " + gitops.Unknown(value)
			})
		}
		r.PostRenderers = append(r.PostRenderers, edits)
	}
	d.Releases = []*gitops.Release{r}
	return true
}

// ReleaseName returns the name that Helm gets. Flux shortens one that Helm would refuse.
func ReleaseName(r *helmv2.HelmRelease) string {
	const longest, hashLength = 53, 12
	name := gitops.Unknown(r.GetReleaseName())
	if len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return name[:longest-hashLength-1] + "-" + hex.EncodeToString(sum[:])[:hashLength]
}

// chartOf reads the spec of a HelmChart, or that of the one which a HelmRelease makes.
func chartOf(spec map[string]any, namespace string, at origin.Finder) gitops.ChartChoice {
	field := gitops.StringsOf(spec)
	choice := gitops.ChartChoice{Source: referenceAt(spec, "sourceRef", namespace)}
	if choice.Source.Kind == "GitRepository" || choice.Source.Kind == "Bucket" {
		choice.Path, choice.FollowsRevision = field("chart"), field("reconcileStrategy") == "Revision"
		written := maps.Clone(spec)
		written["reconcileStrategy"] = choice.FollowsRevision // its default, spelled out, is no change
		choice.Packaging = manifest.JSON(written)
	} else {
		choice.Name, choice.Version = field("chart"), field("version")
	}
	for _, path := range manifest.Expand(spec, manifest.P("valuesFiles.*")) {
		choice.Defaults = append(choice.Defaults, gitops.ValuesSource{
			File: manifest.String(spec, path), FromTop: choice.Path != "", At: at.Under(path...),
			Optional: manifest.Bool(spec, manifest.P("ignoreMissingValuesFiles")),
		})
	}
	return choice
}

// valuesOf puts the sources in the order in which Flux's code lets them win. An inline value beats a targetPath only at the top.
func valuesOf(r *helmv2.HelmRelease, inline any, at origin.Finder) (sources []gitops.ValuesSource) {
	var nested []gitops.ValuesSource
	for i, entry := range r.Spec.ValuesFrom {
		source := gitops.ValuesSource{
			From: gitops.Reference{Kind: entry.Kind, Name: gitops.Unknown(entry.Name)}, Key: entry.GetValuesKey(), Optional: entry.Optional,
			TargetPath: entry.TargetPath, IsLiteral: entry.Literal, At: at.Under("valuesFrom", strconv.Itoa(i), "name"),
		}
		if entry.TargetPath != "" {
			source.Assign = assigner(entry)
			source.Unknown = source.Assign(placeholder.StandIn("<"+source.Key+" of "+source.From.Name+">"), source.At)
		}
		if strings.ContainsAny(entry.TargetPath, ".[") {
			nested = append(nested, source)
		} else {
			sources = append(sources, source)
		}
	}
	if inline != nil {
		sources = append(sources, gitops.ValuesSource{Inline: gitops.ParseValues(gitops.Encode(inline), at.Under("values"))})
	}
	return append(sources, nested...)
}

func assigner(entry helmv2.ValuesReference) func(string, origin.Finder) *helm.Values {
	replace := chartutil.ReplacePathValue
	if entry.Literal {
		replace = chartutil.ReplacePathLiteralValue
	}
	return func(content string, at origin.Finder) *helm.Values {
		return helm.Assigned(entry.TargetPath, at, func(into map[string]any) error { return replace(into, entry.TargetPath, content) })
	}
}

// loneVariable is a value in a patch that has a placeholder and no space, which gitops.Unknown takes for one that will be substituted.
var loneVariable = regexp.MustCompile(`(?m): \S*\$\{\S+$`)
