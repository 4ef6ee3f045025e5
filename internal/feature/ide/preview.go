package ide

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/render"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Lens is an action shown above an object.
type Lens struct {
	// Span is the object's first key, and Extent the whole object.
	Span, Extent text.Span
	Title        string
	// Object names the object among those of its kind in the file, and survives edits.
	Object string
	// Previews marks a lens for Preview. The others are for Users.
	Previews bool
}

func qualifiedName(object *build.Object) string {
	return placeholder.Restore(strings.TrimPrefix(object.Namespace+"/"+object.Name, "/"))
}

func lensOn(object *build.Object, title string) Lens {
	root := object.Locate(nil)
	return Lens{Span: root.KeySpan(), Extent: root.Node.Span, Title: title, Object: qualifiedName(object)}
}

// Previewable returns a lens for each Cluster with a topology, and for each build with a Cluster.
func Previewable(units *build.Units, file *workspace.File) (lenses []Lens) {
	units, file = mended(units, file)
	for _, object := range units.ObjectsIn(file) {
		if slices.ContainsFunc(builtOf(units, object), analysis.HasTopology) {
			lens := lensOn(object, "Preview generated objects")
			lens.Previews = true
			lenses = append(lenses, lens)
		}
	}
	return append(lenses, buildLenses(units, file)...)
}

// Lenses adds to Previewable a lens on each class, which counts its Clusters.
func Lenses(units *build.Units, file *workspace.File) []Lens {
	units, file = mended(units, file)
	lenses := Previewable(units, file)
	for _, object := range units.ObjectsIn(file) {
		if object.Is("ClusterClass") && !object.Fragment {
			lenses = append(lenses, lensOn(object, text.Count(len(usersOf(units, object)), "Cluster")))
		}
	}
	return lenses
}

func usersOf(units *build.Units, class *build.Object) []*build.Object {
	return slices.DeleteFunc(slices.Clone(units.OfKind(workspace.CoreGroup, "Cluster")), func(cluster *build.Object) bool {
		used := model.ClassOf(units, cluster).Object
		return used == nil || used.Source() != class.Object
	})
}

// Users returns the names of the Clusters that the lens on a class counts.
func Users(units *build.Units, file *workspace.File, name string) (locations []Location) {
	units, file = mended(units, file)
	for _, object := range units.ObjectsIn(file) {
		if object.Is("ClusterClass") && qualifiedName(object) == name {
			for _, cluster := range usersOf(units, object) {
				name := cluster.Origin(namePath)
				if at := (Location{name.File.Path, name.ValueSpan()}); !slices.Contains(locations, at) {
					locations = append(locations, at)
				}
			}
		}
	}
	return locations
}

// Preview returns, as YAML, the objects that the Cluster of a lens generates. What went wrong is said in comments.
func Preview(a *analysis.Analysis, file *workspace.File, name string) string {
	units, file := mended(a.Units, file)
	if units != a.Units {
		a = a.On(units)
	}
	var out strings.Builder
	for _, unit := range units.BuildsWith(file.Path) {
		if (unit.File.Path == file.Path || unit.IsRelease()) && lensName(unit) == name {
			out.WriteString(previewBuild(a, unit))
		}
	}
	for _, object := range units.ObjectsIn(file) {
		if out.Len() > 0 || qualifiedName(object) != name {
			continue
		}
		for _, cluster := range builtOf(units, object) {
			if analysis.HasTopology(cluster) {
				out.WriteString(previewCluster(a, cluster))
			}
		}
	}
	if out.Len() > 0 {
		return out.String()
	}
	if overlay, isBuild := strings.CutPrefix(name, buildPrefix); isBuild {
		return comment(fmt.Sprintf("The file no longer defines a build %q.", overlay))
	}
	return comment(fmt.Sprintf("The file no longer has a Cluster %q with a topology.", name))
}

func previewCluster(a *analysis.Analysis, cluster *build.Object) string {
	output := render.Cluster(a, cluster, render.Options{Explain: true})
	if output.Err != nil {
		return comment("Not rendered: "+output.Err.Error()) + errorsBehind(a, cluster)
	}
	if output.Failed {
		return errorsBehind(a, cluster) + comment(strings.Join(output.Notes, "\n")) + output.YAML
	}
	return comment(strings.Join(output.Notes, "\n")) + output.YAML
}

// errorsBehind returns a comment for each of the first errors of a Cluster, its class and its templates, which starts with its place.
func errorsBehind(a *analysis.Analysis, cluster *build.Object) (comments string) {
	const mostShown = 3
	file := a.File(cluster.File.Path)
	if file == nil {
		return ""
	}
	// It fails only if it is cancelled.
	report, _ := engine.Check(context.Background(), a.Units, Companions(a.Units, file), engine.Options{Quick: true, ForEditor: true})
	errs := slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return f.Severity != finding.Error })
	for _, f := range errs[:min(len(errs), mostShown)] {
		comments += comment(lineOf(f.File, f.Span) + ": " + f.Message)
	}
	return comments
}

func comment(message string) string {
	var out strings.Builder
	for line := range strings.Lines(message) {
		out.WriteString("# " + strings.TrimRight(line, "\r\n") + "\n")
	}
	return out.String()
}
