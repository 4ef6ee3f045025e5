package migrate

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// application is a Kustomize patch as one build applies it to one object.
type application struct {
	kustomize.Patch
	// base is the object as it is written, and built what the build makes of it.
	base, built *build.Object
}

// spot is where a YAML node starts. It names a patch in every build that uses it.
type spot struct {
	path  string
	start int
}

func spotOf(file *workspace.File, written *manifest.Object) spot {
	return spot{file.Path, written.Locate(nil).Node.Span.Start}
}

// overlays is what the builds do to the objects that need migration.
type overlays struct {
	byBase  map[*manifest.Object][]application
	byPatch map[spot][]application
}

func (m *migration) findOverlays() overlays {
	found := overlays{map[*manifest.Object][]application{}, map[spot][]application{}}
	m.eachBuilt(func(base, built *build.Object) {
		for _, patch := range built.Unit.Patches() {
			if patch.MayBeFor(built.Resource()) {
				a, body := application{patch, base, built}, patch.Body()(nil)
				at := spotOf(body.File, body.Written)
				found.byBase[base.Object], found.byPatch[at] = append(found.byBase[base.Object], a), append(found.byPatch[at], a)
			}
		}
	})
	return found
}

// eachBuilt visits what the builds make of each object that needs migration, even if its file is outside the workspace.
func (m *migration) eachBuilt(visit func(base, built *build.Object)) {
	for _, unit := range m.built.Overlays() {
		for _, built := range unit.Objects {
			if base := m.Plain(built.File).Adopt(built.Source()); m.needsMigration(base) {
				visit(base, built)
			}
		}
	}
}

// overlayObstacles returns the patches that change a class's own patches, which are migrated only as they are written in the class.
func (m *migration) overlayObstacles(object *build.Object) (obstacles []*reshape.Obstacle) {
	for _, a := range m.overlays().byBase[object.Object] {
		if len(m.oldSlots(object)) > 0 && slices.ContainsFunc(a.Writes(), patchesPath.Overlaps) {
			obstacles = append(obstacles, reshape.Obstaclef(patchesPath,
				"%s %q changes its patches; migrate the class that Kustomize builds", a.built.Unit.Noun, a.built.Unit.Name))
		}
	}
	return obstacles
}

// inheritArgs repeats in a fragment the arguments that it finds in the object: Kustomize merges two maps, but replaces a list.
// Where builds differ in those, the proof says so.
func (m *migration) inheritArgs(fragment *build.Object, root *yamledit.Node, field reshape.Field) *reshape.Obstacle {
	applications := m.overlays().byPatch[spotOf(fragment.File, fragment.Object)]
	if len(applications) == 0 {
		return reshape.Obstaclef(field.Old, "Kustomize merged %s as a map, but replaces it as a list, "+
			"and the object that this patches is not in the workspace; name its file too", field.Old.Last())
	}
	a, list := applications[0], root.At(field.Places[0])
	if list == nil || slices.ContainsFunc(field.Old, manifest.IsIndex) { // inside a list's item, nothing was merged
		return nil
	}
	found := manifest.Map(a.Before(a.built.Resource()), field.Old)
	for _, name := range manifest.Keys(found) {
		if _, own := manifest.Get(field.Value, manifest.Path{name}); !own {
			list.Append("", m.argument(a.base, field, name, found[name]))
		}
	}
	return nil
}

// argument returns an item for a list of arguments. It has the base's own text, quotes and all, if the value is the base's.
func (m *migration) argument(base *build.Object, field reshape.Field, name string, value any) *yamledit.Node {
	if shaped := m.newShape(base); shaped != nil && shaped.At(field.Places[0]) != nil {
		for _, item := range shaped.At(field.Places[0]).Children {
			written := item.Value.At(manifest.Path{"value"})
			if manifest.String(item.Value.Value(), manifest.Path{"name"}) == name && written != nil && any(written.Text()) == value {
				return item.Value.Copy()
			}
		}
	}
	return yamledit.New(manifest.Fields{{Key: "name", Value: name}, {Key: "value", Value: value}})
}

// overlayEdits are the changes in a file that holds entries of a build: inline and JSON patches, targets and replacements.
// A patch that is an old object in a file of its own is migrated like any other object.
type overlayEdits struct {
	edits     map[spot][]text.Edit
	leftovers []Remark
	// ties pair a place in the file with an object that it is for.
	ties [][2]*build.Object
}

// overlayEditor gathers the edits of every file, by path.
type overlayEditor struct {
	*migration
	byPath map[string]*overlayEdits
}

func (m *migration) findOverlayEdits() map[string]*overlayEdits {
	e := overlayEditor{m, map[string]*overlayEdits{}}
	m.eachBuilt(func(base, built *build.Object) {
		if !isOld(base) {
			return
		}
		for _, a := range m.overlays().byBase[base.Object] {
			if a.built == built {
				e.rewritePatch(a)
			}
		}
		for _, replacement := range built.Unit.Replacements() {
			for _, selection := range replacement.Selections(built.Resource()) {
				e.rewriteSelection(base, selection)
			}
		}
	})
	return e.byPath
}

// record notes what one object needs of a place: some edits, or with an obstacle none. Every object must need the same.
func (e overlayEditor) record(base *build.Object, at origin.Origin, edits []text.Edit, obstacle *reshape.Obstacle) {
	file := e.byPath[at.File.Path]
	if file == nil {
		file = &overlayEdits{edits: map[spot][]text.Edit{}}
		e.byPath[at.File.Path] = file
	}
	place := spot{at.File.Path, at.Locate().Node.Span.Start}
	if known, seen := file.edits[place]; obstacle == nil && seen && !slices.Equal(known, edits) {
		obstacle = reshape.Obstaclef(nil, "this would have to change in another way for another object or build; give each its own")
	} else if obstacle == nil && len(edits) > 0 && !at.Editable {
		obstacle = reshape.Obstaclef(nil, "this must change for v1beta2; write it as a literal block, after `|`, or in a file of its own")
	}
	file.edits[place] = edits
	if len(edits) == 0 && obstacle == nil {
		return
	}
	patch := asPatchOf(base, at)
	if file.ties = append(file.ties, [2]*build.Object{patch, base}); obstacle != nil {
		file.leftovers = append(file.leftovers, remarkAt(patch, at.Path.Child(obstacle.Path...), "%s", obstacle.Advice))
	}
}

// asPatchOf returns the YAML at an origin as a fragment of an object's kind and name.
func asPatchOf(base *build.Object, at origin.Origin) *build.Object {
	written := *at.Written
	written.APIVersion, written.Kind, written.Name = base.APIVersion, base.Kind, base.Name
	return &build.Object{Object: &written, Unit: base.Unit, File: at.File, Fragment: true}
}

// replace records that the string at an origin must become another.
func (e overlayEditor) replace(base *build.Object, at origin.Origin, value string) {
	var obstacle *reshape.Obstacle
	edits := yamledit.Replace(at.Written, at.Path, value)
	if edits == nil {
		obstacle = reshape.Obstaclef(nil, "this must become %s; write it as a plain string", value)
	}
	e.record(base, at, edits, obstacle)
}

func (e overlayEditor) rewriteVersion(base *build.Object, selector origin.Finder) {
	if version, _ := selector.At("version").Value(); version == any(base.Version()) {
		e.replace(base, selector.At("version"), model.V1Beta2)
	}
}

func (e overlayEditor) rewritePatch(a application) {
	if a.HasTarget() {
		e.rewriteVersion(a.base, a.Entry().Under("target"))
	}
	body := a.Body()(nil)
	if a.File() != nil && isOldType(body.Written.APIVersion, body.Written.Kind) {
		return
	}
	if len(body.Path) > 0 || body.Locate().Node.Kind == manifest.Scalar { // its text could not be found, as in a string with escapes
		if slices.ContainsFunc(a.Writes(), func(path manifest.Path) bool { return isChanged(a.base.Kind, path) }) || !a.HasTarget() {
			e.record(a.base, body, nil, reshape.Obstaclef(nil, "this patch must change for v1beta2; write it as a literal block, after `|`"))
		}
		return
	}
	d, err := yamledit.Read(body.Written.Document)
	if err != nil {
		e.record(a.base, body, nil, reshape.Obstaclef(nil, "%v; write each key in the usual form `key: value`", err))
		return
	}
	var obstacle *reshape.Obstacle
	if a.IsJSON() {
		obstacle = e.convertOperations(a, d.Root)
	} else {
		_, obstacle = e.convert(asPatchOf(a.base, body), d.Root)
	}
	var edits []text.Edit
	if edit := d.Edit(); edit.Text != edit.Span.In(body.File.Text) {
		edits = []text.Edit{edit}
	}
	e.record(a.base, body, edits, obstacle)
}

// isChanged reports whether v1beta2 has a field, or anything in it, in another place or shape.
func isChanged(kind string, path manifest.Path) bool {
	moved, move := model.ToV1Beta2(kind, path)
	return !moved.Equal(path) || reshape.Reaches(kind, path) || move != nil && (move.Change == model.ToArgs || path.Last() == "apiVersion")
}

// rewriteSelection renames the fields of a replacement. One whose value changes its shape has no translation.
func (e overlayEditor) rewriteSelection(base *build.Object, selection kustomize.Selection) {
	e.rewriteVersion(base, selection.Selector)
	for _, field := range selection.FieldPaths {
		value, _ := field(nil).Value()
		written := manifest.String(value, nil)
		path, join := kustomize.SplitFieldPath(written)
		moved, move := model.ToV1Beta2(base.Kind, path)
		isArgument := move != nil && move.Change == model.ToArgs && len(path) == len(move.Old)+1
		switch {
		case written == "" || !isChanged(base.Kind, path):
		case isArgument:
			e.replace(base, field(nil), join(moved[:len(move.New)])+".[name="+path.Last()+"].value")
		case moved == nil || reshape.Reaches(base.Kind, path) || moved.Equal(path):
			e.record(base, field(nil), nil,
				reshape.Obstaclef(nil, "v1beta2 changes the shape of %s, so a replacement cannot copy it; use a patch", written))
		default:
			e.replace(base, field(nil), join(moved))
		}
	}
}

// editsOf returns the edits in a file's entries, and why some cannot be made.
func (m *migration) editsOf(file *workspace.File) (edits []text.Edit, leftovers []Remark) {
	found := m.overlayEdits()[file.Path]
	if found == nil {
		return nil, nil
	}
	for _, some := range found.edits {
		edits = append(edits, some...)
	}
	return edits, found.leftovers
}
