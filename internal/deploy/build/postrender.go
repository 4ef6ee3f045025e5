package build

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// printedName stands for the file of what Helm prints, which no finding may be about.
const printedName = "<printed>"

// postRender applies Flux's post-renderers to all that a release prints, and returns what is left of the objects that isWanted chose.
func (o *rendered) postRender(objects []*Object, isWanted func(*manifest.Object) bool) (left []*Object) {
	if o.release.postRenderers == nil || objects == nil {
		return objects
	}
	var printed strings.Builder
	byName := map[[4]string]*Object{}
	for _, object := range objects {
		byName[[4]string{object.APIVersion, object.Kind, object.Namespace, object.Name}] = object
	}
	for _, object := range slices.Concat(manifestsOf(objects), slices.DeleteFunc(o.rendering.Printed(), isWanted)) {
		printed.WriteString("---\n" + gitops.Encode(object.Value) + "\n")
	}
	o.patches = kustomize.Over(workspace.Printed(printedName, printed.String()), o.release.postRenderers).Build()
	for _, problem := range o.patches.Problems {
		if problem.At.File.Path == printedName {
			problem.At = o.release.definition.At("spec", "postRenderers")
		}
		if problem.At = withoutPrinted(problem.At); problem.Kind == origin.Failed && o.release.LacksValues {
			problem = origin.Omission(problem.At, ledger.NotBuilt, "the patch cannot be applied without the values that are lacking", pipeChart)
		}
		o.problems = append(o.problems, problem)
	}
	for _, resource := range o.patches.Resources {
		source := resource.Source
		object := byName[[4]string{source.APIVersion, source.Kind, source.Namespace, source.Name}]
		if object == nil {
			continue
		}
		patched := *object.Object
		patched.Value, patched.Name, patched.Namespace = resource.Value(), resource.Name, resource.Namespace
		object.Object, object.patched = patched.Unquoted(), resource
		left = append(left, object)
	}
	return left
}

func withoutPrinted(at Origin) Origin {
	at.Others = slices.DeleteFunc(slices.Clone(at.Others), func(other Contribution) bool { return other.File.Path == printedName })
	return at
}

// trace follows a field back through what Flux does to it, and then through the chart.
func (o *rendered) trace(object *Object, path manifest.Path, inPatches func(*kustomize.Build, *kustomize.Resource, manifest.Path) Origin,
	inChart func(*helm.Object, manifest.Path) Origin) Origin {
	if at, isCommon := o.release.metadata.Origin(path); isCommon {
		return at
	}
	if object.patched == nil {
		return inChart(object.fromChart, path)
	}
	found := withoutPrinted(inPatches(o.patches, object.patched, path))
	if found.File.Path != printedName {
		return found
	}
	printed := inChart(object.fromChart, found.Path)
	printed.Others = slices.Concat(printed.Others, found.Others)
	return printed
}
