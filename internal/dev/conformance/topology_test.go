//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/feature/migrate"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// topology is one Cluster with its class and the class's templates, by the file that holds each.
type topology map[string]*object

func fileOf(kind, name string) string { return "/" + kind + "-" + name + ".yaml" }

// originalTopologies returns the one in testdata, in each version that the release serves. v1beta2 is there twice, to be chosen more often.
func originalTopologies(t *testing.T) []topology {
	read := func(units *build.Units) topology {
		all := topology{}
		for _, o := range units.AppliedFrom(units.Files()...) {
			all.add(objectOf(o.Value))
		}
		return all
	}
	units := fixture.Units(t, "testdata/topology")
	if !running().Has(release.V1Beta2) {
		return []topology{read(units)}
	}
	migrated := must(migrate.Plan(t.Context(), analysis.New(units), units.Files()))
	if len(migrated.Texts) == 0 {
		t.Fatalf("the topology is not migrated: %v", migrated.Leftovers)
	}
	newer := read(units.With(migrated.Texts))
	return []topology{read(units), newer, newer}
}

func (top topology) add(o *object) { top[fileOf(o.GetKind(), o.GetName())] = o }

func (top topology) clone() topology {
	copied := topology{}
	for _, o := range top {
		copied.add(o.DeepCopy())
	}
	return copied
}

func (top topology) cluster() *object { return top.inOrder()[len(top)-1] }

func (top topology) class() *object {
	return top[fileOf("ClusterClass", model.ViewOf(top.cluster().Object).String(model.ClassNamePath))]
}

// inOrder returns the objects as tools apply them: the templates, the classes, the Cluster.
func (top topology) inOrder() (objects []*object) {
	for _, file := range manifest.Keys(top) {
		objects = append(objects, top[file])
	}
	last := []string{"ClusterClass", "Cluster"}
	slices.SortStableFunc(objects, func(a, b *object) int { return slices.Index(last, a.GetKind()) - slices.Index(last, b.GetKind()) })
	return objects
}

func textOf(o *object) string {
	if o == nil {
		return ""
	}
	return string(must(yaml.Marshal(o.Object)))
}

func (top topology) units(settings workspace.Settings) *build.Units {
	files := map[string]string{}
	for file, o := range top {
		files[file] = textOf(o)
	}
	return build.Of(workspace.NewSnapshot(settings, files))
}

// changedFrom returns the objects that differ from those of an earlier state, in order.
func (top topology) changedFrom(before topology) []*object {
	return slices.DeleteFunc(top.inOrder(), func(o *object) bool { return textOf(o) == textOf(before[fileOf(o.GetKind(), o.GetName())]) })
}

// diffFrom shows the fields that differ. An object under a new name is compared with the one that it is a copy of.
func (top topology) diffFrom(before topology) (diff string) {
	for _, o := range top.changedFrom(before) {
		copied := before[fileOf(o.GetKind(), strings.TrimSuffix(o.GetName(), "-next"))]
		old := cmp.Or(before[fileOf(o.GetKind(), o.GetName())], copied, &object{})
		diff += fmt.Sprintf("%s %s\n%s", o.GetAPIVersion(), fileOf(o.GetKind(), o.GetName()), diffOfFields(old.Object, o.Object))
	}
	return diff
}

// diffOfFields returns "" for equal values. A patch and a variable are each shown whole, on one line.
func diffOfFields(old, current map[string]any) (diff string) {
	linesOf := func(root map[string]any) (lines []string) {
		manifest.Walk(root, nil, func(path manifest.Path, value any) {
			whole := slices.IndexFunc(path, func(key string) bool { return key == "patches" || key == "variables" }) + 2
			if whole > 1 && len(path) == whole {
				lines = append(lines, path.Parent().String()+": "+manifest.JSON(value))
			} else if (whole == 1 || len(path) < whole) && len(manifest.Segments(value)) == 0 {
				lines = append(lines, path.String()+" = "+manifest.JSON(value))
			}
		})
		return slices.Sorted(slices.Values(lines))
	}
	was, is := linesOf(old), linesOf(current)
	for _, line := range slices.Concat(was, is) {
		if !slices.Contains(is, line) {
			diff += "  - " + line + "\n"
		} else if !slices.Contains(was, line) {
			diff += "  + " + line + "\n"
		}
	}
	return diff
}
