package build

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// IsBuilt reports whether the unit is a build's output, and not a plain file.
func (u *Unit) IsBuilt() bool { return u.output != nil || u.rendered != nil }

// Inputs returns the files that a unit is made from. Their text may have been dropped.
func (u *Unit) Inputs() []*workspace.File {
	if u.rendered != nil {
		return u.rendered.inputs
	}
	if u.output == nil {
		return []*workspace.File{u.File}
	}
	return slices.Concat(u.output.root.tree.Files(), u.output.root.tree.Lists, u.output.root.describers)
}

// Definition returns the kustomization of a build, or the object that describes its deployment.
func (u *Unit) Definition() Origin {
	if u.rendered != nil {
		return u.rendered.release.definition(nil)
	}
	if d := u.output.root.deployer; d != nil {
		return d.At(nil)
	}
	return origin.InFile(u.File)(nil)
}

// IsShared reports whether a file lies outside a build's own folder and description, as a base does.
func (u *Unit) IsShared(file *workspace.File) bool {
	if u.rendered != nil {
		r := u.rendered.release
		isOwn := slices.ContainsFunc(r.inputs, func(own *workspace.File) bool { return own.Path == file.Path })
		return !isOwn && (!r.isExample || r.Values != nil)
	}
	r := u.output.root
	return file.Path != u.File.Path && (r.deployment != nil || !workspace.Within([]string{r.tree.Dir}, file.Path)) || r.isNested
}

// Inputs returns the files that may have a part in an object. It builds nothing, so it may name more than do.
func (o *Object) Inputs() []*workspace.File {
	if o.fromChart != nil {
		return o.Unit.Inputs()
	}
	if o.resource == nil {
		return []*workspace.File{o.File}
	}
	return append(o.Unit.output.build.Inputs(o.resource), o.Unit.output.root.describers...)
}

// IsWithin reports whether one of the files that may have a part in an object is, or lies under, one of some paths.
func (o *Object) IsWithin(paths []string) bool {
	return workspace.Within(paths, o.File.Path) ||
		o.Unit.IsBuilt() && slices.ContainsFunc(o.Inputs(), func(file *workspace.File) bool { return workspace.Within(paths, file.Path) })
}

// Source returns the object as it is written in its file, before any build changed it.
func (o *Object) Source() *manifest.Object {
	if o.resource == nil {
		return o.Object
	}
	return o.resource.Source.At(nil).Written
}

// Resource returns the object as Kustomize gave it, or nil for any other.
func (o *Object) Resource() *kustomize.Resource { return o.resource }

// Patches returns the patches of a build in order, with those that could not be applied.
func (u *Unit) Patches() []kustomize.Patch {
	if u.output == nil {
		return nil
	}
	return u.output.build.AllPatches()
}

// Replacements returns the replacements of a build in order.
func (u *Unit) Replacements() []kustomize.Replacement {
	if u.output == nil {
		return nil
	}
	return u.output.build.AllReplacements()
}

// Builds returns the units that are a build's output, in order of path.
func (u *Units) Builds() []*Unit { return u.built().builds }

// BuildsWith returns the builds that read a file, in order of path.
func (u *Units) BuildsWith(path string) []*Unit { return u.built().buildsWith()[path] }

func (r *result) indexInputs() map[string][]*Unit {
	byPath := map[string][]*Unit{}
	for _, unit := range r.builds {
		for _, file := range unit.Inputs() {
			if known := byPath[file.Path]; known == nil || known[len(known)-1] != unit {
				byPath[file.Path] = append(known, unit)
			}
		}
	}
	return byPath
}

// AppliedFrom returns the objects that a file has a part in, as a cluster would receive them: its own that no build takes,
// and those of the builds that read it.
func (u *Units) AppliedFrom(files ...*workspace.File) (objects []*Object) {
	paths := make(map[string]bool, len(files))
	for _, file := range files {
		paths[file.Path] = true
		if built := u.built().plain[file]; built.unit != nil {
			objects = append(objects, built.unit.Objects...)
		}
	}
	isAmong := func(file *workspace.File) bool { return paths[file.Path] }
	for _, unit := range u.Builds() {
		if !slices.ContainsFunc(unit.Inputs(), isAmong) {
			if u.isOnlyConfigured(unit) && len(files) == len(u.Files()) {
				objects = append(objects, unit.Objects...)
			}
			continue
		}
		for _, object := range unit.Objects {
			if isAmong(unit.File) || isAmong(object.File) || slices.ContainsFunc(object.Inputs(), isAmong) {
				objects = append(objects, object)
			}
		}
	}
	return objects
}

// isOnlyConfigured reports whether a unit is a release that is made from no file of the workspace.
func (u *Units) isOnlyConfigured(unit *Unit) bool {
	return unit.IsRelease() && !slices.ContainsFunc(unit.Inputs(), func(file *workspace.File) bool { return u.File(file.Path) != nil })
}

// Overlays returns the units that Kustomize builds, in order of path.
func (u *Units) Overlays() []*Unit {
	return slices.DeleteFunc(slices.Clone(u.Builds()), (*Unit).IsRelease)
}

// SameBuild returns this snapshot's version of a build of another, or nil.
func (u *Units) SameBuild(unit *Unit) *Unit {
	if unit.rendered != nil {
		if r := u.built().releases.byKey[unit.rendered.release.key]; r != nil {
			return r.rendered().unit
		}
	}
	if unit.output != nil {
		if r := u.built().roots.loaded[unit.output.root.key]; r != nil && u.built().isBuilt()[r] {
			return r.output().unit
		}
	}
	return nil
}

// BuiltFrom returns the objects that builds make of one that is written in a file, in order of their units.
func (u *Units) BuiltFrom(written *manifest.Object) []*Object { return u.built().builtFrom()[written] }

func (r *result) indexSources() map[*manifest.Object][]*Object {
	built := map[*manifest.Object][]*Object{}
	for _, unit := range r.builds {
		for _, object := range unit.Objects {
			built[object.Source()] = append(built[object.Source()], object)
		}
	}
	return built
}

// AsWritten returns the workspace as if nothing were built, for a tool that works on the author's text: each resource is an object
// of its own file, in which the fields that builds change are unknown, and each patch is a fragment.
func (u *Units) AsWritten() *Units {
	u.writtenOnce.Do(func() { u.written = u.built().withoutBuilds(u) })
	return u.written
}

func (r *result) withoutBuilds(u *Units) *Units {
	if len(r.builds) == 0 {
		return u
	}
	plain := &result{allReleases: func() []*Unit { return nil }, graph: newGraph(nil, nil)}
	plain.plain = make(map[*workspace.File]plainFile, len(r.plain))
	for _, file := range u.Files() {
		if f, parsed := r.plain[file]; parsed {
			f.written = u.withBuiltFieldsUnknown(f.written)
			f.unit = f.written
			plain.plain[file], plain.units = f, append(plain.units, f.unit)
		}
	}
	return u.view(plain)
}

// view returns units of the same snapshot that hold another result.
func (u *Units) view(r *result) *Units {
	r.finish(u.Snapshot)
	view := Of(u.Snapshot)
	view.once.Do(func() { view.latest.Store(r) })
	return view
}

func (u *Units) withBuiltFieldsUnknown(written *Unit) *Unit {
	if !slices.ContainsFunc(written.Objects, func(o *Object) bool { return u.BuiltFrom(o.Object) != nil }) {
		return written
	}
	var objects []*Object
	for _, object := range written.Objects {
		var unknown []manifest.Path
		for _, built := range u.BuiltFrom(object.Object) {
			unknown = append(unknown, built.Unit.output.build.Changed(built.resource)...)
		}
		slices.SortFunc(unknown, slices.Compare)
		unknown = slices.CompactFunc(unknown, manifest.Path.Equal)
		objects = append(objects, &Object{Object: object.Object, File: object.File, Fragment: object.Fragment, Unknown: unknown})
	}
	return written.withObjects(objects)
}

// withObjects returns a plain unit of the same file.
func (u *Unit) withObjects(objects []*Object) *Unit {
	unit := newUnit(u.File, objects)
	unit.Templating, unit.IsRendered, unit.Outcome, unit.NeverClusterctl = u.Templating, u.IsRendered, u.Outcome, u.NeverClusterctl
	return unit
}
