package gitops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Release is a Helm chart that a tool installs, with where its values come from.
type Release struct {
	// ChartAt leads to where the deployer names the chart.
	ChartAt                      origin.Finder
	ReleaseName, TargetNamespace string
	Chart                        ChartChoice
	// Place is that of its source among an Application's.
	Place int
	// Values are in order: a later one wins.
	Values []ValuesSource
	// PostRenderers are the patches and the images that Flux applies to what Helm prints, in turn.
	PostRenderers []*kustomize.Edits
	Metadata      Metadata
	// Settings has, as text, all else in the deployer that decides what becomes of the objects.
	Settings string
	// SkipsSchema marks a release whose values are not held to the chart's schema.
	SkipsSchema bool
	// MayBeNoChart marks an Argo CD source that is a release only if its folder holds a chart.
	MayBeNoChart bool
}

// ChartChoice says which chart is meant. With neither a Path nor a Repository, Source has to tell.
type ChartChoice struct {
	// Path is the chart's folder, from the top of some git repository.
	Path string
	chartcache.Reference
	Source SourceReference
	// Defaults take the place of the chart's values.yaml, as Flux's valuesFiles do.
	Defaults []ValuesSource
	// Packaging is the spec by which Flux packages a chart in git. While that and the chart's version stay, so does the package,
	// unless FollowsRevision is set.
	Packaging       string
	FollowsRevision bool
}

// SourceReference names one of Flux's sources.
type SourceReference struct{ Kind, Name, Namespace string }

// ValuesSource is values that are written inline, or are in a file, a ConfigMap or a Secret.
type ValuesSource struct {
	Inline *helm.Values
	// File is relative to the chart, or with FromTop to the top of the repository. IsPattern marks one that may name several.
	File               string
	FromTop, IsPattern bool
	// From has the values under Key.
	From Reference
	Key  string
	// Assign is set where the text is one value. TargetPath is its path, and IsLiteral marks a text that is taken as it is.
	Assign     func(content string, at origin.Finder) *helm.Values
	TargetPath string
	IsLiteral  bool
	// Unknown stands for the one value, where it cannot be seen.
	Unknown  *helm.Values
	Optional bool
	At       origin.Finder
}

// Source is one of Flux's sources.
type Source struct {
	SourceReference
	// Chart is as much of the choice of a chart as the source makes.
	Chart ChartChoice
	// Ignore has the patterns of the files that it leaves out.
	Ignore string
	// Pin is the tag or the commit that it stays at, or "".
	Pin       string
	Suspended bool
	Unseen    []Unseen
	// Inputs are the files that it is made from.
	Inputs []*workspace.File
}

// Through returns the choice with what its source adds.
func (c ChartChoice) Through(source *Source) ChartChoice {
	next := source.Chart
	next.Name, next.Version = cmp.Or(next.Name, c.Name), cmp.Or(next.Version, c.Version)
	next.Defaults = slices.Concat(next.Defaults, c.Defaults)
	return next
}

// ParseValues reads values as Helm does, and makes unknown what something unseen will substitute.
func ParseValues(source string, at origin.Finder) *helm.Values {
	values := helm.ParseValues(source, at)
	manifest.Walk(values.Value, nil, func(path manifest.Path, leaf any) {
		if written, isString := leaf.(string); isString && strings.Contains(written, "${") {
			manifest.Set(values.Value, path, Unknown(written))
		}
	})
	return values
}
