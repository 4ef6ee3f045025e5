package build

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/schema"
)

// rendered is what a release comes to. It is the tracer of its unit.
type rendered struct {
	release *release
	// rendering is nil if the chart is not at hand, or has nothing of ours but for a dependency that is not.
	rendering *helm.Rendering
	unit      *Unit
	problems  []origin.Problem
	inputs    []*workspace.File
	// patches is what Flux's post-renderers make of the output, or nil.
	patches   *kustomize.Build
	described described
}

func (r *release) render() *rendered {
	o := &rendered{release: r, problems: slices.Clone(r.problems), inputs: r.inputs}
	o.unit = &Unit{File: r.file, Noun: r.noun, Name: r.name, tracer: o, rendered: o}
	if r.Chart != nil {
		o.inputs = slices.Concat(r.inputs, r.Chart.Files())
	}
	switch {
	case r.isOnlyProblems:
	case r.Chart == nil:
		o.problems = slices.DeleteFunc(o.problems, func(p origin.Problem) bool { return !p.Quiet })
	case r.Chart.Unreadable != "":
		o.problems = []origin.Problem{r.Chart.NotUnpacked(r.At(nil))}
	case !r.reachesClusterAPI() && !r.printsDeployers():
		o.problems = r.Chart.Absences()
	default:
		spec := r.Release
		spec.APIVersions = r.served()
		o.rendering = helm.RenderAfter(&spec, r.last.Load())
		r.last.Store(o.rendering)
		o.problems = append(o.problems, o.rendering.Problems...)
		o.addPrinted()
	}
	if r.isExample && r.Values == nil && r.Chart.TestValues() != nil { // the tests have the values that the defaults lack
		o.problems = slices.DeleteFunc(o.problems, func(p origin.Problem) bool { return p.Remedy == helm.GiveValues })
	}
	o.unit.identify(r.key)
	o.unit.Outcome = outcomeOf(o.problems)
	return o
}

// classifier also knows the kinds that the release's own objects refer to.
func (o *rendered) classifier() classify.Classifier {
	return o.release.ours.With(classify.Referenced(o.rendering.Printed())...)
}

// meantAsOurs returns the test for an object that is ours, or would be but for a slip in its apiVersion.
func meantAsOurs(ours classify.Classifier) func(*manifest.Object) bool {
	return func(printed *manifest.Object) bool {
		_, isSlip := ours.SlipOf(printed)
		return isSlip || ours.Takes(printed)
	}
}

func (o *rendered) addPrinted() {
	ours := o.classifier()
	o.problems = append(o.problems, o.rendering.Refusals(meantAsOurs(ours))...)
	isDeployer := func(printed *manifest.Object) bool {
		return !o.release.isExample && deploys(printed.Group(), printed.Kind)
	}
	isWanted := func(printed *manifest.Object) bool { return isDeployer(printed) || meantAsOurs(ours)(printed) }
	var objects []*Object
	for _, from := range o.rendering.Objects(isWanted) {
		objects = append(objects, &Object{Object: from.Object, File: cmp.Or(from.File, o.release.file), fromChart: from})
	}
	for _, object := range o.postRender(objects, isWanted) {
		switch o.complete(object); {
		case isDeployer(object.Object):
			at := func(path manifest.Path) Origin { return o.Origin(object, path) }
			o.described.add(&description{
				object: object.Object, at: at, file: object.File, inputs: o.inputs, credentials: o.rendering.Credentials(),
			})
		case !o.reportsSlip(ours, object.fromChart):
			o.unit.Objects = append(o.unit.Objects, object)
		}
	}
}

func (o *rendered) reportsSlip(ours classify.Classifier, object *helm.Object) bool {
	slip, isSlip := ours.SlipOf(object.Object)
	if isSlip {
		o.problems = append(o.problems, slipProblem(slip, func(path manifest.Path) Origin { return o.rendering.Origin(object, path) }))
	}
	return isSlip
}

// servedBy returns what a management cluster with some CRDs adds to a chart's .Capabilities.APIVersions.
func servedBy(catalog *schema.Catalog) (served []string) {
	for _, kind := range catalog.Kinds() {
		for _, version := range kind.Versions {
			served = append(served, version.APIVersion(), version.APIVersion()+"/"+kind.Name)
		}
	}
	return served
}

// complete gives an object what its deployer adds, and marks what lacking values leave unknown.
func (o *rendered) complete(object *Object) {
	r, from, written := o.release, object.fromChart, *o.release.metadata.On(object.Object)
	object.Object = &written
	if metadata := manifest.Map(written.Value, manifest.P("metadata")); written.Namespace == "" && r.Namespace != "" && metadata != nil {
		written.Value, written.Namespace = maps.Clone(written.Value), r.Namespace
		written.Value["metadata"] = maps.Clone(metadata)
		manifest.Set(written.Value, namespacePath, r.Namespace)
	}
	if len(from.Unknown)+len(from.Blanks) > 0 {
		if version := r.catalog.Version(object.APIVersion, object.Kind); version != nil && version.Err() == nil {
			leaveToUser(object, from, version.Schema())
		}
	}
	if object.patched != nil {
		object.Unknown = append(object.Unknown, o.patches.Unknown(object.patched)...)
	}
}

// leaveToUser marks the absent fields that other values may supply. Such a field is no fault where it is required.
// Elsewhere the defaults are what is judged.
func leaveToUser(object *Object, from *helm.Object, schema *shape.Schema) {
	object.LeftToUser = slices.Clone(from.Unknown)
	for _, blank := range from.Blanks {
		if fields := shape.At(schema, blank); fields != nil {
			for _, name := range shape.FieldNames(fields) {
				if !manifest.Has(object.Value, blank.Child(name)) {
					object.LeftToUser = append(object.LeftToUser, blank.Child(name))
				}
			}
		}
	}
	slices.SortFunc(object.LeftToUser, slices.Compare)
	object.Unknown = slices.DeleteFunc(slices.Clone(object.LeftToUser), func(path manifest.Path) bool {
		parent := shape.At(schema, path.Parent())
		return parent == nil || !shape.Requires(parent, path.Last()) && len(manifest.Map(object.Value, path.Parent())) > 0
	})
}

// chartFiles returns the Chart.yaml of each chart that the release renders.
func (o *rendered) chartFiles() []*workspace.File {
	if o.rendering == nil {
		return nil
	}
	return o.rendering.ChartFiles()
}

func (o *rendered) Origin(object *Object, path manifest.Path) Origin {
	if path.Equal(namespacePath) && object.fromChart.Namespace == "" {
		return o.release.definition.Whole()(nil)
	}
	return o.trace(object, path, (*kustomize.Build).Origin, o.rendering.Origin)
}

func (o *rendered) KeyOrigin(object *Object, path manifest.Path) Origin {
	return o.trace(object, path, (*kustomize.Build).KeyOrigin, o.rendering.KeyOrigin)
}

// templateUse says what the releases make of a file among a chart's templates.
type templateUse int

const (
	notRendered templateUse = iota
	// isRendered is a template that a release runs. Its branches answer for what the release's values leave off.
	isRendered
)

func templateUses(all []*release) map[string]templateUse {
	uses := map[string]templateUse{}
	for _, r := range all {
		if o := r.rendered(); o.rendering != nil {
			for _, file := range o.rendering.Used {
				uses[file.Path] = isRendered
			}
		}
	}
	return uses
}

// IsRelease reports whether the unit is a release of a Helm chart.
func (u *Unit) IsRelease() bool { return u.rendered != nil }

// IsExample reports whether the unit is a chart that nothing here installs, with its defaults or the values of its tests.
func (u *Unit) IsExample() bool { return u.rendered != nil && u.rendered.release.isExample }

// InstallsAlike reports whether two releases have the same chart and the same values, even if neither can be rendered.
func (u *Unit) InstallsAlike(other *Unit) bool {
	return u.rendered.release.installsAlike(other.rendered.release)
}

// RemoteCharts returns the charts that a release takes from repositories, whether or not they are fetched.
func (u *Unit) RemoteCharts() (references []chartcache.Reference) {
	r := u.rendered.release
	if r.reference.Repository != "" {
		references = append(references, r.reference)
	}
	if r.Chart != nil {
		references = append(references, r.Chart.RemoteDependencies()...)
	}
	return references
}

// ValuesGivenTo returns a release's own values, and where it names its chart, if that is one from a repository with some name.
func (u *Unit) ValuesGivenTo(chart string) (values map[string]any, at origin.Origin) {
	if r := u.rendered.release; r.reference.Name == chart {
		return r.Merged(), r.At(nil)
	}
	return nil, at
}

// Releases returns every release, those of other projects' charts too, each as the builds that apply it leave it.
// It may build kustomizations that a check has no need of.
func (u *Units) Releases() []*Unit { return u.built().allReleases() }

// FieldWrittenAt returns a field of a rendered object whose key is written out at an offset of a template. Its object may be nil.
func (u *Units) FieldWrittenAt(file *workspace.File, offset int) (object *Object, path manifest.Path) {
	for _, unit := range u.BuildsWith(file.Path) {
		for _, object := range unit.Objects {
			if object.fromChart != nil {
				if path := unit.rendered.rendering.PathWrittenAt(object.fromChart, file, offset); path != nil {
					return object, path
				}
			}
		}
	}
	return nil, nil
}

// TemplateLinesFor returns the keys that a rendered object's template has at a path, whether or not its values switch them on.
func (o *Object) TemplateLinesFor(pattern manifest.Path) []Origin {
	return o.Unit.rendered.rendering.WrittenFor(o.fromChart, pattern)
}

// OriginOfWord is Origin for a part of a string. A chart may join the string from several values, of which one has the word.
func (o *Object) OriginOfWord(path manifest.Path, word string) Origin {
	at := o.Origin(path)
	if o.fromChart == nil || at.Editable || at.File == MadeUp || strings.Contains(at.ValueSpan().In(at.File.WithText().Text), word) {
		return at
	}
	if value, isFound := o.Unit.rendered.rendering.ValueEqualTo(word); isFound {
		value.Editable, value.Others, value.Doubt = false, at.Others, at.Doubt
		return value
	}
	return at
}
