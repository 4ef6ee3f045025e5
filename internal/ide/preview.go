package ide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/render"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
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
	return Lens{
		Span: root.KeySpan(), Extent: root.Node.Span, Title: title, Object: qualifiedName(object), Previews: analysis.HasTopology(object),
	}
}

// Previewable returns a lens for each Cluster with a topology.
func Previewable(units *build.Units, file *workspace.File) (lenses []Lens) {
	units, file = mended(units, file)
	for _, object := range units.ObjectsIn(file) {
		if analysis.HasTopology(object) && !object.Fragment {
			lenses = append(lenses, lensOn(object, "Preview generated objects"))
		}
	}
	return lenses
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
		return model.ClassOf(units, cluster).Object != class
	})
}

// Users returns the names of the Clusters that the lens on a class counts.
func Users(units *build.Units, file *workspace.File, name string) (locations []Location) {
	units, file = mended(units, file)
	for _, object := range units.ObjectsIn(file) {
		if object.Is("ClusterClass") && qualifiedName(object) == name {
			for _, cluster := range usersOf(units, object) {
				locations = append(locations, Location{cluster.File.Path, cluster.Locate(namePath).ValueSpan()})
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
	for _, object := range units.ObjectsIn(file) {
		if analysis.HasTopology(object) && qualifiedName(object) == name {
			output := render.Cluster(a, object, true)
			if output.Err != nil {
				return comment("Not rendered: " + output.Err.Error())
			}
			return comment(strings.Join(output.Notes, "\n")) + output.YAML
		}
	}
	return comment(fmt.Sprintf("The file no longer has a Cluster %q with a topology.", name))
}

func comment(message string) string {
	var out strings.Builder
	for line := range strings.Lines(message) {
		out.WriteString("# " + strings.TrimRight(line, "\r\n") + "\n")
	}
	return out.String()
}
