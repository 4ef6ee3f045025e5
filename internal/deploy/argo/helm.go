package argo

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// remoteChart returns the chart that a source takes from a Helm repository or a registry, if it does.
func remoteChart(source traced) (reference chartcache.Reference, isRemote bool) {
	field := gitops.StringsOf(source.value)
	url := strings.TrimRight(field("repoURL"), "/")
	reference = chartcache.Reference{Repository: url, Name: field("chart"), Version: field("targetRevision")}
	switch {
	case reference.Name != "" && !strings.Contains(url, "://"):
		reference.Repository = "oci://" + url
	case reference.Name == "" && strings.HasPrefix(url, "oci://"): // an image is a chart, or manifests that are as far out of reach
		slash := strings.LastIndexByte(url, '/')
		reference.Repository, reference.Name = url[:slash], url[slash+1:]
	}
	return reference, reference.Name != ""
}

func (a *application) addRelease(source traced, place int) {
	field, options := gitops.StringsOf(source.value), source.under("helm")
	r := &gitops.Release{
		ReleaseName:     cmp.Or(field("helm.releaseName"), gitops.Unknown(a.Name)),
		TargetNamespace: cmp.Or(field("helm.namespace"), gitops.Unknown(manifest.String(a.Value, gitops.DestinationNamespace))),
		SkipsSchema:     options.flag("skipSchemaValidation"),
		Place:           place,
	}
	switch reference, isRemote := remoteChart(source); {
	case isRemote && field("chart") == "":
		r.Chart.Reference, r.ChartAt = reference, source.at.Under("repoURL")
		r.Settings = manifest.JSON([]any{path.Clean(field("path")), source.value["kustomize"], source.value["directory"]})
	case isRemote:
		r.Chart.Reference, r.ChartAt = reference, source.at.Under("chart")
	case field("path") != "" && (options.value != nil || !namesTool(source)):
		r.Chart.Path, r.ChartAt, r.MayBeNoChart = field("path"), source.at.Under("path"), options.value == nil
	default:
		return
	}
	r.Values = a.valuesOf(source, options)
	a.Releases = append(a.Releases, r)
}

func (a *application) valuesOf(source, options traced) (sources []gitops.ValuesSource) {
	for _, at := range manifest.Expand(options.value, manifest.P("valueFiles.*")) {
		file := a.fileAt(source, options, at)
		file.Optional, file.IsPattern = options.flag("ignoreMissingValueFiles"), strings.ContainsAny(file.File, "*?[")
		sources = append(sources, file)
	}
	if object := options.value["valuesObject"]; object != nil { // it takes the place of values
		sources = append(sources, gitops.ValuesSource{Inline: gitops.ParseValues(gitops.Encode(object), options.at.Under("valuesObject"))})
	} else if written := options.text("values"); placeholder.IsWhollyUnknown(strings.TrimSpace(written)) {
		sources = append(sources, gitops.ValuesSource{File: strings.TrimSpace(written), At: options.at.Under("values")})
	} else if written != "" {
		sources = append(sources, gitops.ValuesSource{Inline: gitops.ParseValues(written, options.at.Under("values").Embedded(0))})
	}
	for _, at := range manifest.Expand(options.value, manifest.P("parameters.*")) {
		parameter := options.under(at...)
		name, value := gitops.Unknown(parameter.text("name")), gitops.Unknown(a.withEnvironment(source, parameter.text("value")))
		assigned := helm.Assign(name, value, parameter.flag("forceString"), parameter.at.Under("value"))
		sources = append(sources, gitops.ValuesSource{Inline: assigned})
	}
	for _, at := range manifest.Expand(options.value, manifest.P("fileParameters.*.path")) {
		file := a.fileAt(source, options, at)
		name := manifest.String(options.value, at.Parent().Child("name"))
		file.Assign = func(content string, at origin.Finder) *helm.Values { return helm.AssignText(name, content, at) }
		file.TargetPath, file.Unknown = name, file.Assign(placeholder.StandIn("<"+file.File+">"), file.At)
		sources = append(sources, file)
	}
	return sources
}

// fileAt reads a path. $name/a.yaml is a file of the source whose ref has that name, which is most likely this repository.
func (a *application) fileAt(source, options traced, at manifest.Path) gitops.ValuesSource {
	file := gitops.ValuesSource{File: a.withEnvironment(source, manifest.String(options.value, at)), At: options.at.Under(at...)}
	file.File = decrypted.ReplaceAllString(gitops.Unknown(file.File), "")
	first, rest, _ := strings.Cut(file.File, "/")
	if name, isRef := strings.CutPrefix(first, "$"); isRef || first == "" {
		file.File, file.FromTop = rest, true
		var refs []string
		for _, other := range a.sources {
			refs = append(refs, other.text("ref"))
		}
		if isRef && !slices.Contains(refs, name) && !placeholder.IsUnknown(name+strings.Join(refs, " ")) {
			a.Problems = append(a.Problems, origin.Failure(file.At(nil), "no source of the Application has `ref: %s`", name))
		}
	}
	return file
}

var (
	// decrypted is the scheme by which the helm-secrets plugin is asked to decrypt a file, with the key that it may name.
	decrypted = regexp.MustCompile(`^secrets(://|\+[\w-]+://[^?]*\?)\??`)
	variable  = regexp.MustCompile(`\$\{ARGOCD_\w+\}|\$ARGOCD_\w+`)
)

// withEnvironment expands the variables of a build. Those that only the build knows become unknown.
func (a *application) withEnvironment(source traced, written string) string {
	return variable.ReplaceAllStringFunc(written, func(use string) string {
		known := map[string]string{
			"NAME": a.Name, "NAMESPACE": manifest.String(a.Value, gitops.DestinationNamespace), "SOURCE_PATH": source.text("path"),
			"SOURCE_REPO_URL": source.text("repoURL"), "SOURCE_TARGET_REVISION": source.text("targetRevision"),
			"PROJECT_NAME": manifest.String(a.Value, manifest.P("spec.project")),
		}
		return cmp.Or(known[strings.TrimPrefix(strings.Trim(use, "${}"), "ARGOCD_APP_")], placeholder.StandIn(use))
	})
}
