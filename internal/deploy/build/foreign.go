package build

import (
	"cmp"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// This file has what a build prints besides objects of ours: those that were meant to be, and those that a cluster judges them by.

// slipProblem returns the problem of a printed object whose apiVersion is mistaken.
func slipProblem(slip classify.Slip, at origin.Finder) origin.Problem {
	problem := origin.Omission(at.At(cmp.Or(slip.Key, "kind")), ledger.Unreadable, "its apiVersion is mistaken", "correct it")
	problem.Kind, problem.Slip, problem.OnKey = origin.Slipped, slip, slip.Key != "apiVersion"
	return problem
}

// Foreign returns the objects of some kinds as a cluster gets them, whoever's they are: as builds give them, and as they are written
// where no build takes them. mayHold is a quick test of a file.
func (u *Units) Foreign(kinds []string, mayHold func(*workspace.File) bool) (objects []*manifest.Object) {
	isOther := func(object *manifest.Object) bool { return object == nil || !slices.Contains(kinds, object.Kind) }
	isBuilt := map[string]bool{}
	for _, file := range u.Files() {
		if !mayHold(file) {
			continue
		}
		builds := u.BuildsWith(file.Path)
		isBuilt[file.Path] = slices.ContainsFunc(builds, func(unit *Unit) bool { return unit.output != nil && unit.output.takes(file) })
		if !isBuilt[file.Path] && u.ChartOf(file.Path) == "" {
			objects = append(objects, origin.Parsed(file).Objects...)
		}
	}
	for _, unit := range u.Builds() {
		if unit.rendered != nil && unit.rendered.rendering != nil {
			objects = append(objects, slices.DeleteFunc(unit.rendered.rendering.Printed(), isOther)...)
		} else if unit.output != nil && len(isBuilt) > 0 {
			for _, resource := range unit.output.build.Resources {
				if slices.Contains(kinds, resource.Kind) {
					applied, _ := unit.output.asApplied(resource)
					objects = append(objects, applied)
				}
			}
		}
	}
	return slices.DeleteFunc(objects, isOther)
}

// takes reports whether a file is a resource or a patch of the build.
func (o *output) takes(file *workspace.File) bool {
	isIt := func(other *workspace.File) bool { return other.Path == file.Path }
	return slices.ContainsFunc(o.root.tree.Resources, isIt) || slices.ContainsFunc(o.root.tree.Patches, isIt)
}

// OtherObjects returns, as JSON, what a build prints besides objects of ours and the releases and deployments that it describes.
func (u *Unit) OtherObjects() (printed []string) {
	if u.rendered != nil && u.rendered.rendering != nil {
		for _, object := range slices.DeleteFunc(u.rendered.rendering.Printed(), meantAsOurs(u.rendered.classifier())) {
			printed = append(printed, manifest.JSON(object.Value))
		}
	} else if u.output != nil {
		isOurs := map[*kustomize.Resource]bool{}
		for _, object := range u.Objects {
			isOurs[object.resource] = true
		}
		for _, r := range u.output.build.Resources {
			if !isOurs[r] && !concernsDeployers(r) {
				printed = append(printed, string(r.JSON))
			}
		}
	}
	return printed
}

// ReadsKey reports whether an action of a release's templates names a key of the values.
func (u *Unit) ReadsKey(key string) bool {
	return u.rendered != nil && u.rendered.rendering != nil && u.rendered.rendering.NamesKey(key)
}
