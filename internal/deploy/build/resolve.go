package build

import (
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Referent is what a reference names.
type Referent struct{ Group, Kind, Name, Namespace string }

// Resolution is the answer to a lookup: found, missing, or neither when it cannot be known.
type Resolution struct {
	Object  *Object
	Missing bool
	// Candidates are the objects of the nearest scope that fit. Several different ones leave Object nil.
	Candidates []*Object
}

// Resolve finds an object as seen from a unit: in that unit, then in its folder, then in the workspace.
func (u *Units) Resolve(from *Unit, wanted Referent) Resolution {
	x := u.built().index()
	candidates := x.byName[objectName{groupKind{wanted.Group, wanted.Kind}, wanted.Name}].nearest(from, wanted.Namespace)
	if len(candidates) > 0 && candidates[0].Unit != from {
		// Another overlay's copy of an object that this build has renamed is no substitute for it.
		if renamed := from.Renamed(wanted); renamed != nil {
			candidates = slices.DeleteFunc(slices.Clone(candidates), func(o *Object) bool { return o.File == renamed.File })
		}
	}
	if len(candidates) == 1 && Distance(from, candidates[0].Unit) == inWorkspace {
		if rival := x.nearerRenamed(from, wanted, candidates[0]); rival != nil {
			candidates = []*Object{candidates[0], rival}
		}
	}
	if len(candidates) == 0 {
		mayBeLeftOut := from.output != nil && from.output.build.MayLackObjects && from.Renamed(wanted) == nil ||
			from.IsRelease() && (!from.Outcome.IsChecked() || from.rendered.release.LacksValues)
		return Resolution{Missing: !mayBeLeftOut && u.Classifier().IsOurs(wanted.Group, wanted.Kind) && !x.mayHold(wanted)}
	}
	if slices.ContainsFunc(candidates[1:], func(other *Object) bool { return other.Digest() != candidates[0].Digest() }) {
		return Resolution{Candidates: candidates}
	}
	return Resolution{Object: candidates[0], Candidates: candidates}
}

// nearerRenamed returns an object that is written with a referent's name, nearer to a unit than the one that was found, and that builds
// rename. Its file may be applied as it is too, so the one that was found is not certain to be meant.
func (x *index) nearerRenamed(from *Unit, wanted Referent, found *Object) (nearest *Object) {
	shared := func(object *Object) (length int) {
		for dir := filepath.Dir(object.File.Path); dir != filepath.Dir(dir) && length == 0; dir = filepath.Dir(dir) {
			if workspace.Within([]string{dir}, from.File.Path) {
				length = len(dir)
			}
		}
		return length
	}
	for file, object := range x.renamed[found.name()] {
		if object.Unit == from || !SameNamespace(object.resource.Source.Namespace, wanted.Namespace) || shared(object) <= shared(found) {
			continue
		}
		if nearest == nil || file.Path < nearest.File.Path {
			nearest = object
		}
	}
	return nearest
}

// Renamed returns the object of a build that had a referent's name where it was written, and no longer has it. Otherwise it is nil.
func (u *Unit) Renamed(wanted Referent) *Object {
	if u.output == nil {
		return nil
	}
	for _, object := range u.output.renamed[objectName{groupKind{wanted.Group, wanted.Kind}, wanted.Name}] {
		if SameNamespace(object.Namespace, wanted.Namespace) {
			return object
		}
	}
	return nil
}

// Distance ranks how far apart two units are: 0 for the same unit, 1 for the same folder, and 2 for the workspace.
func Distance(a, b *Unit) int {
	switch {
	case a == b:
		return 0
	case folderOf(a) == folderOf(b):
		return 1
	}
	return inWorkspace
}

const inWorkspace = 2

// SameNamespace reports whether two namespaces may be one. An absent or unknown one matches any.
func SameNamespace(a, b string) bool { return a == b || IsOpen(a) || IsOpen(b) }

// mayHold reports whether an object that was not found by its name may exist all the same.
func (x *index) mayHold(wanted Referent) bool {
	if placeholder.IsUnknown(wanted.Kind) || placeholder.IsWhollyUnknown(wanted.Name) {
		return true
	}
	kind := groupKind{wanted.Group, wanted.Kind}
	suspects := x.unknownNames[kind]
	if placeholder.IsUnknown(wanted.Name) {
		suspects = x.byKind[kind]
	}
	return x.mayHide(wanted.Kind) || slices.ContainsFunc(suspects, func(o *Object) bool {
		return SameNamespace(o.Namespace, wanted.Namespace) && placeholder.MayEqual(o.Name, wanted.Name)
	})
}

func (x *index) mayHide(kind string) bool {
	hidden, known := x.hidden.Load(kind)
	if !known {
		hidden = slices.ContainsFunc(x.unread, func(unit *Unit) bool { return unit.hides(kind) })
		x.hidden.Store(kind, hidden)
	}
	return hidden.(bool)
}

// Counterpart returns this snapshot's version of an object of another: the one of the same kind, namespace and name.
// Among several it takes the one in the same unit. One in another unit counts only if it is gone from there, and so has moved.
func (u *Units) Counterpart(object *Object, other *Units) *Object {
	if same := u.Object(object.id); same != nil && !same.Fragment {
		return same
	}
	var moved []*Object
	if named := u.built().index().byName[object.name()]; named != nil {
		for _, candidate := range named.all {
			if (candidate.Namespace == object.Namespace || isAdopted(candidate, object) || isAdopted(object, candidate)) &&
				other.Object(candidate.id) == nil {
				moved = append(moved, candidate)
			}
		}
	}
	if len(moved) == 1 {
		return moved[0]
	}
	return nil
}

// isAdopted reports whether an object is one of a plain file, to which an Application now gives its namespace.
func isAdopted(built, written *Object) bool {
	return written.Namespace == "" && !written.Unit.IsBuilt() && built.resource != nil && built.resource.Namespace == "" &&
		built.File.Path == written.File.Path
}
