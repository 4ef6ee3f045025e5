package ide

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/manifest"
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

func qualifiedName(object *workspace.Object) string {
	return placeholder.Restore(strings.TrimPrefix(object.Namespace+"/"+object.Name, "/"))
}

func hasTopology(object *workspace.Object) bool {
	return object.Is("Cluster") && manifest.Has(object.Value, manifest.P("spec.topology"))
}

func lensOn(object *workspace.Object, title string) Lens {
	root := object.Locate(nil)
	return Lens{Span: root.KeySpan(), Extent: root.Node.Span, Title: title, Object: qualifiedName(object), Previews: hasTopology(object)}
}

// Previewable returns a lens for each Cluster with a topology.
func Previewable(snapshot *workspace.Snapshot, file *workspace.File) (lenses []Lens) {
	snapshot, file = mended(snapshot, file)
	for _, object := range file.Objects {
		if hasTopology(object) && !snapshot.IsFragment(object) {
			lenses = append(lenses, lensOn(object, "Preview generated objects"))
		}
	}
	return lenses
}

// Lenses adds to Previewable a lens on each class, which counts its Clusters.
func Lenses(snapshot *workspace.Snapshot, file *workspace.File) []Lens {
	snapshot, file = mended(snapshot, file)
	lenses := Previewable(snapshot, file)
	for _, object := range file.Objects {
		if object.Is("ClusterClass") && !snapshot.IsFragment(object) {
			lenses = append(lenses, lensOn(object, text.Count(len(usersOf(snapshot, object)), "Cluster")))
		}
	}
	return lenses
}

func usersOf(snapshot *workspace.Snapshot, class *workspace.Object) []*workspace.Object {
	return slices.DeleteFunc(slices.Clone(snapshot.OfKind(workspace.CoreGroup, "Cluster")), func(cluster *workspace.Object) bool {
		return model.ClassOf(snapshot, cluster).Object != class
	})
}

// Users returns the names of the Clusters that the lens on a class counts.
func Users(snapshot *workspace.Snapshot, file *workspace.File, name string) (locations []Location) {
	snapshot, file = mended(snapshot, file)
	for _, object := range file.Objects {
		if object.Is("ClusterClass") && qualifiedName(object) == name {
			for _, cluster := range usersOf(snapshot, object) {
				locations = append(locations, Location{cluster.File.Path, cluster.Locate(namePath).ValueSpan()})
			}
		}
	}
	return locations
}

// Preview returns, as YAML, the objects that the Cluster of a lens generates. What went wrong is said in comments.
func Preview(ctx context.Context, snapshot *workspace.Snapshot, file *workspace.File, name string) string {
	snapshot, file = mended(snapshot, file)
	for _, object := range file.Objects {
		if hasTopology(object) && qualifiedName(object) == name {
			output := render.Cluster(analysis.New(ctx, snapshot), object, true)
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
