package gitops

import (
	"cmp"
	"path/filepath"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

const (
	fluxHelmGroup   = "helm.toolkit.fluxcd.io"
	fluxSourceGroup = "source.toolkit.fluxcd.io"
)

// Release is a Helm chart that a tool installs, with where its values come from.
type Release struct {
	Tool                  string
	Kind, Name, Namespace string
	// At leads into the object that describes the release, and ChartAt to where that names the chart.
	At, ChartAt                  origin.Finder
	ReleaseName, TargetNamespace string
	Chart                        ChartChoice
	// Revision is that of the git repository with the chart, where the object names one.
	Revision string
	// Values are in order: a later one wins.
	Values []ValuesSource
	// PatchedKinds are those that Flux patches after rendering. "" stands for every kind.
	PatchedKinds []string
	// MayBeNoChart marks an Argo CD source that is a release only if its folder holds a chart.
	MayBeNoChart bool
}

// ChartChoice says which chart is meant. With neither a Path nor a Repository, Source has to tell.
type ChartChoice struct {
	// Path is the chart's folder, from the top of some git repository.
	Path string
	chartcache.Reference
	Source SourceReference
}

// SourceReference names one of Flux's sources.
type SourceReference struct{ Kind, Name, Namespace string }

// ValuesSource is values that are written inline, or are in a file, a ConfigMap or a Secret.
type ValuesSource struct {
	Inline *helm.Values
	// File is relative to the chart, or with FromTop to the top of the repository.
	File    string
	FromTop bool
	// From has the values under Key. With a TargetPath, that is the one value at this path.
	From            Reference
	Key, TargetPath string
	// Unknown stands for the one value, where it cannot be seen.
	Unknown  *helm.Values
	Optional bool
	At       origin.Finder
}

// Source is one of Flux's sources of charts.
type Source struct {
	SourceReference
	// Chart is as much of the choice as the source makes.
	Chart ChartChoice
}

// Releases is what some objects say about charts.
type Releases struct {
	Releases []*Release
	Sources  []*Source
}

// NamesCharts reports whether objects of a kind may describe a release or a source of charts.
func NamesCharts(group, kind string) bool {
	return group == fluxHelmGroup || group == fluxSourceGroup || group == argoGroup && Describes(group, kind)
}

// Add reads one object. Its value must have its placeholders as the tool would find them.
func (r *Releases) Add(object *manifest.Object, at origin.Finder) {
	var found []*Release
	switch group := object.Group(); {
	case group == fluxSourceGroup:
		r.Sources = append(r.Sources, readSource(object))
	case group == fluxHelmGroup && object.Kind == "HelmRelease":
		found = readHelmRelease(object, at)
	case group == argoGroup && object.Kind == "Application":
		found = readArgoReleases(object.Value, at)
	case group == argoGroup && object.Kind == "ApplicationSet":
		found = readArgoReleases(applicationOf(object.Value), at.Under("spec", "template"))
	}
	for _, release := range found {
		release.Kind, release.Name, release.Namespace, release.At = object.Kind, object.Name, object.Namespace, at
	}
	r.Releases = append(r.Releases, found...)
}

// ReleasesIn returns the releases and the sources in a file, as they are before any build changes them.
func ReleasesIn(file *workspace.File) Releases {
	if !file.Mentions(workspace.Releases) {
		return Releases{}
	}
	return workspace.Derive(file, func(file *workspace.File) (found Releases) {
		eachObject(file, found.Add)
		return found
	})
}

func stringsOf(object map[string]any) func(dotted string) string {
	return func(dotted string) string { return unknownIfPlaceholder(manifest.String(object, manifest.P(dotted))) }
}

// unknownIfPlaceholder leaves a script as it is, in which ${x} is more likely the shell's.
func unknownIfPlaceholder(value string) string {
	if strings.Contains(value, "${") && !strings.ContainsAny(value, " \n") {
		return unknownIn(value)
	}
	return value
}

// inlineValues gives numbers the type that they have in Helm, and makes unknown what something unseen will substitute.
func inlineValues(value any, at origin.Finder) *helm.Values {
	return withUnknowns(helm.ParseValues(manifest.JSON(value), at))
}

func withUnknowns(values *helm.Values) *helm.Values {
	manifest.Walk(values.Value, nil, func(path manifest.Path, leaf any) {
		if written, isString := leaf.(string); isString {
			manifest.Set(values.Value, path, unknownIfPlaceholder(written))
		}
	})
	return values
}

func chartOf(spec map[string]any, namespace string) ChartChoice {
	field := stringsOf(spec)
	source := SourceReference{field("sourceRef.kind"), field("sourceRef.name"), cmp.Or(field("sourceRef.namespace"), namespace)}
	if source.Kind == "GitRepository" || source.Kind == "Bucket" {
		return ChartChoice{Path: field("chart")}
	}
	return ChartChoice{Reference: chartcache.Reference{Name: field("chart"), Version: field("version")}, Source: source}
}

func readSource(object *manifest.Object) *Source {
	spec := manifest.Map(object.Value, manifest.P("spec"))
	field, s := stringsOf(spec), &Source{SourceReference: SourceReference{object.Kind, object.Name, object.Namespace}}
	switch url := strings.TrimRight(field("url"), "/"); object.Kind {
	case "HelmRepository":
		s.Chart.Repository = url
	case "OCIRepository":
		if slash := strings.LastIndexByte(url, '/'); slash >= 0 {
			version := cmp.Or(field("ref.digest"), field("ref.semver"), field("ref.tag"), "latest")
			s.Chart.Reference = chartcache.Reference{Repository: url[:slash], Name: url[slash+1:], Version: version}
		}
	case "HelmChart":
		s.Chart = chartOf(spec, object.Namespace)
	}
	return s
}

// Through returns the choice with what its source adds.
func (c ChartChoice) Through(source *Source) ChartChoice {
	next := source.Chart
	next.Name, next.Version = cmp.Or(next.Name, c.Name), cmp.Or(next.Version, c.Version)
	return next
}

func readHelmRelease(object *manifest.Object, at origin.Finder) []*Release {
	spec := manifest.Map(object.Value, manifest.P("spec"))
	field, chartSpec := stringsOf(spec), manifest.Map(spec, manifest.P("chart.spec"))
	r := &Release{Tool: Flux, TargetNamespace: cmp.Or(field("targetNamespace"), unknownIfPlaceholder(object.Namespace))}
	r.ReleaseName = cmp.Or(field("releaseName"), strings.TrimPrefix(field("targetNamespace")+"-"+unknownIfPlaceholder(object.Name), "-"))
	switch {
	case field("chartRef.name") != "":
		r.Chart.Source = SourceReference{field("chartRef.kind"), field("chartRef.name"), cmp.Or(field("chartRef.namespace"), object.Namespace)}
		r.ChartAt = at.Under("spec", "chartRef", "name")
	case field("chart.spec.chart") != "":
		r.Chart, r.ChartAt = chartOf(chartSpec, object.Namespace), at.Under("spec", "chart", "spec", "chart")
	default: // it is a patch
		return nil
	}
	for _, path := range manifest.Expand(spec, manifest.P("chart.spec.valuesFiles.*")) {
		r.Values = append(r.Values, ValuesSource{
			File: manifest.String(spec, path), FromTop: r.Chart.Path != "", At: at.Under("spec").Under(path...),
			Optional: manifest.Bool(chartSpec, manifest.P("ignoreMissingValuesFiles")),
		})
	}
	var targeted []ValuesSource
	for _, path := range manifest.Expand(spec, manifest.P("valuesFrom.*")) {
		entry := stringsOf(manifest.Map(spec, path))
		source := ValuesSource{
			From: Reference{entry("kind"), entry("name")}, Key: cmp.Or(entry("valuesKey"), "values.yaml"), TargetPath: entry("targetPath"),
			Optional: manifest.Bool(spec, path.Child("optional")), At: at.Under("spec").Under(path.Child("name")...),
		}
		if source.TargetPath != "" { // these win over the inline values too
			source.Unknown = helm.Assign(source.TargetPath, placeholder.StandIn("<"+source.Key+" of "+source.From.Name+">"), false, source.At)
			targeted = append(targeted, source)
		} else {
			r.Values = append(r.Values, source)
		}
	}
	if spec["values"] != nil {
		r.Values = append(r.Values, ValuesSource{Inline: inlineValues(spec["values"], at.Under("spec", "values"))})
	}
	r.Values = append(r.Values, targeted...)
	for _, path := range manifest.Expand(spec, manifest.P("postRenderers.*.kustomize.patches.*")) {
		r.PatchedKinds = append(r.PatchedKinds, cmp.Or(manifest.String(spec, path.Dot("target.kind")), kindIn(spec, path.Child("patch"))))
	}
	return []*Release{r}
}

func kindIn(spec map[string]any, patch manifest.Path) string {
	value, _ := manifest.ParseValue(manifest.String(spec, patch)) // a patch that is no YAML may be for any kind
	return manifest.String(value, manifest.P("kind"))
}

func readArgoReleases(object map[string]any, at origin.Finder) (releases []*Release) {
	for _, path := range argoSources(object) {
		source, sourceAt := manifest.Map(object, path), at.Under(path...)
		field, options := stringsOf(source), manifest.Map(source, manifest.P("helm"))
		r := &Release{
			Tool: ArgoCD, ReleaseName: cmp.Or(field("helm.releaseName"), stringsOf(object)("metadata.name")),
			TargetNamespace: cmp.Or(field("helm.namespace"), manifest.String(object, DestinationNamespace)),
		}
		switch url := field("repoURL"); {
		case source["plugin"] != nil || source["kustomize"] != nil || source["directory"] != nil:
			continue
		case field("chart") != "":
			if !strings.Contains(url, "://") {
				url = "oci://" + url
			}
			r.Chart.Reference = chartcache.Reference{Repository: url, Name: field("chart"), Version: field("targetRevision")}
			r.ChartAt = sourceAt.Under("chart")
		case field("path") != "":
			r.Revision = field("targetRevision")
			r.Chart.Path, r.ChartAt, r.MayBeNoChart = field("path"), sourceAt.Under("path"), options == nil
		default:
			continue
		}
		r.Values, releases = argoValues(options, sourceAt.Under("helm")), append(releases, r)
	}
	return releases
}

func argoValues(options map[string]any, at origin.Finder) (sources []ValuesSource) {
	for _, path := range manifest.Expand(options, manifest.P("valueFiles.*")) {
		source := ValuesSource{
			File: manifest.String(options, path), At: at.Under(path...), Optional: manifest.Bool(options, manifest.P("ignoreMissingValueFiles")),
		}
		// $values/a.yaml is a file of another of the Application's sources, which is most likely this repository.
		if strings.HasPrefix(source.File, "$") || strings.HasPrefix(source.File, "/") {
			_, source.File, _ = strings.Cut(source.File, "/")
			source.FromTop = true
		}
		sources = append(sources, source)
	}
	if options["valuesObject"] != nil { // it takes the place of values
		sources = append(sources, ValuesSource{Inline: inlineValues(options["valuesObject"], at.Under("valuesObject"))})
	} else if source := manifest.String(options, manifest.P("values")); source != "" {
		sources = append(sources, ValuesSource{Inline: withUnknowns(helm.ParseValues(source, at.Under("values").Embedded(0)))})
	}
	for _, path := range manifest.Expand(options, manifest.P("parameters.*")) {
		field, asString := stringsOf(manifest.Map(options, path)), manifest.Bool(options, path.Child("forceString"))
		value := field("value")
		if strings.Contains(value, "$ARGOCD_") {
			value = placeholder.StandIn(value)
		}
		sources = append(sources, ValuesSource{Inline: helm.Assign(field("name"), value, asString, at.Under(path.Child("value")...))})
	}
	return sources
}

// ChartPath returns the folder or the archive that a path names in the repository of a file, or "".
func ChartPath(snapshot *workspace.Snapshot, describedIn, path string) string {
	return findFromTop(snapshot, describedIn, path, func(found string) bool {
		return snapshot.Find(filepath.Join(found, workspace.ChartFile)) != nil ||
			filepath.Ext(found) == workspace.ArchiveExtension && snapshot.Find(found) != nil
	})
}

// FileFromTop returns the file that a path names in the repository of another, or nil.
func FileFromTop(snapshot *workspace.Snapshot, describedIn, path string) *workspace.File {
	if found := findFromTop(snapshot, describedIn, path, func(found string) bool { return snapshot.Find(found) != nil }); found != "" {
		return snapshot.Find(found)
	}
	return nil
}

// Values returns the values that a source takes from a ConfigMap, or nil if it lacks the key. The result is the same each time.
func (k *KeyValues) Values(source ValuesSource) *helm.Values {
	content, has := k.values[source.Key]
	if !has || placeholder.IsWhollyUnknown(content) && source.TargetPath == "" {
		return nil
	}
	entry, _ := k.parsed.LoadOrStore(source.Key+"\x00"+source.TargetPath, sync.OnceValue(func() *helm.Values {
		at := k.at.Under(source.Key)
		if source.TargetPath != "" {
			return helm.Assign(source.TargetPath, unknownIfPlaceholder(content), false, at)
		}
		// A generator takes the text from a file of its own.
		if file := at(nil).File; file != nil && strings.TrimSpace(file.Text) == strings.TrimSpace(content) {
			return withUnknowns(helm.ParseValues(content, origin.InFile(file)))
		}
		return withUnknowns(helm.ParseValues(content, at.Embedded(0)))
	}))
	return entry.(func() *helm.Values)()
}
