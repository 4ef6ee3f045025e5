package ide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/feature/render"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// written is a scalar in a file.
type written struct {
	file *workspace.File
	node *manifest.Node
}

func (w written) location() Location { return Location{w.file.Path, contentSpan(w.node)} }

// writtenAt returns the scalar that gives a field of an object its value. Its node is nil if there is none.
func writtenAt(object *build.Object, path manifest.Path) written {
	if object.Unit.IsRelease() { // a template computes its names
		return written{file: object.File}
	}
	at := object.Origin(path)
	// A name to which a build has only added a prefix is still declared where it is written.
	if value, _ := at.Value(); object.Unit.IsBuilt() && path.Equal(namePath) && value != any(object.Name) {
		if key := object.KeyOrigin(path); key.Part == nil {
			at = key
		}
	}
	return scalarOf(at)
}

func scalarOf(at build.Origin) written {
	if found := at.Locate(); found.Found && found.Node.Resolved().Kind == manifest.Scalar && !found.Node.IsEmpty() {
		return written{at.File, found.Node}
	}
	return written{file: at.File}
}

// keyLocation returns where a field of an object is written, or the nearest place above it.
func keyLocation(object *build.Object, path manifest.Path) Location {
	at := object.KeyOrigin(path)
	return Location{at.File.Path, at.KeySpan()}
}

// inSelections records where a build's patches and replacements select the object by its name.
func (f *occurrenceFinder) inSelections(own symbol) {
	if !f.Unit.IsBuilt() || !f.wanted(own) {
		return
	}
	declared := writtenAt(f.Object, namePath)
	add := func(at build.Origin) {
		if name := scalarOf(at); name.node != nil && declared.node != nil && name.node.Text == declared.node.Text {
			f.found = append(f.found, occurrence{symbol: own, file: name.file, node: name.node, span: contentSpan(name.node)})
		}
	}
	for _, patch := range f.Unit.Patches() {
		if patch.Selects(f.Resource()) {
			add(patch.Entry().At("target", "name"))
			add(patch.Body()(namePath))
		}
	}
	for _, replacement := range f.Unit.Replacements() {
		for _, selection := range replacement.Selections(f.Resource()) {
			add(selection.Selector.At("name"))
		}
	}
}

// checkBuilds makes the edits, and refuses them unless every build then gives what it did, but for the name.
func (r *renaming) checkBuilds(edits map[string][]text.Edit, name string) error {
	if len(r.units.Builds()) == 0 {
		return nil
	}
	texts := map[string]string{}
	for path, some := range edits {
		texts[path], _ = text.Apply(r.units.Read(path).Text, some) // each edit is of a name of its own
	}
	after := r.units.With(texts)
	// The longer name goes first, since it may hold the other.
	names := []string{name, placeholder.Expand(r.written(), placeholder.Values{Set: r.units.Variables}).Text}
	slices.SortFunc(names, func(a, b string) int { return len(b) - len(a) })
	unnamed := strings.NewReplacer(names[0], "", names[1], "")
	isSame := func(a, b *build.Object) bool {
		return a == b || unnamed.Replace(manifest.JSON(a.Value)) == unnamed.Replace(manifest.JSON(b.Value))
	}
	for _, unit := range r.units.Builds() {
		renamed := after.SameBuild(unit)
		if renamed == nil || renamed.Outcome.IsRefused() != unit.Outcome.IsRefused() ||
			!slices.EqualFunc(unit.Objects, renamed.Objects, isSame) {
			return fmt.Errorf("%s %q selects by %s in a way that a rename cannot follow", unit.Noun, unit.Name, r.written())
		}
	}
	return nil
}

// buildPrefix starts the name of a build in a lens. No object's name has a space.
const buildPrefix = "build "

func lensName(unit *build.Unit) string { return buildPrefix + unit.Name }

// buildLenses returns a lens for each build that a file defines, if it has a Cluster.
func buildLenses(units *build.Units, file *workspace.File) (lenses []Lens) {
	for _, unit := range units.BuildsWith(file.Path) {
		isListed := func(lens Lens) bool { return lens.Object == lensName(unit) }
		isWorthSeeing := slices.ContainsFunc(unit.Objects, isCluster) || unit.IsRelease() && unit.Objects != nil
		if unit.File.Path != file.Path || !isWorthSeeing || slices.ContainsFunc(lenses, isListed) {
			continue
		}
		root, title := unit.Definition().Locate(), "Preview the built Clusters"
		if root.Node == nil {
			continue
		}
		if unit.IsRelease() {
			title = releaseTitle(unit)
		}
		lenses = append(lenses, Lens{Span: root.KeySpan(), Extent: root.Node.Span, Title: title, Object: lensName(unit), Previews: true})
	}
	return append(lenses, releaseLenses(units, file)...)
}

func isCluster(object *build.Object) bool { return object.Is("Cluster") }

// previewBuild shows a build's Clusters, each with what it generates. Without a topology, the build's own objects are all there is.
func previewBuild(a *analysis.Analysis, unit *build.Unit) string {
	var out strings.Builder
	out.WriteString(comment(fmt.Sprintf("Built from %s %q.", unit.Noun, unit.Name)))
	for _, problem := range a.Problems() {
		if (problem.Kind == origin.Failed || problem.Kind == origin.LeftOut) && slices.Contains(problem.Units, unit) {
			out.WriteString(comment("Left out: the entry at " + lineOf(problem.At.File, problem.Span()) + "."))
		}
	}
	isWrittenOut := func(o *build.Object) bool { return isCluster(o) && !analysis.HasTopology(o) }
	onlyClusters := !unit.IsRelease() && !slices.ContainsFunc(unit.Objects, isWrittenOut)
	for _, object := range unit.Objects {
		if isCluster(object) || !onlyClusters {
			out.WriteString(render.Objects(a, []*build.Object{object}, render.Options{}).YAML)
		}
		if analysis.HasTopology(object) {
			out.WriteString(previewCluster(a, object))
		}
	}
	return out.String()
}

// builtOf returns what the builds make of an object of a file, be it a resource or a patch, or else the object itself.
func builtOf(units *build.Units, object *build.Object) (built []*build.Object) {
	if built = units.BuiltFrom(object.Object); built != nil {
		return built
	}
	if !object.Fragment {
		return []*build.Object{object}
	}
	for _, unit := range units.BuildsWith(object.File.Path) {
		for _, patch := range unit.Patches() {
			if patch.File() == nil || patch.File().Path != object.File.Path || patch.Body()(nil).Written != object.Object {
				continue
			}
			for _, target := range unit.Objects {
				if patch.Selects(target.Resource()) {
					built = append(built, target)
				}
			}
		}
	}
	return built
}
