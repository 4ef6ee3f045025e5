package workspace

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/placeholder"
)

// Target is what a reference names.
type Target struct{ Group, Kind, Name, Namespace string }

// Resolution is the answer to a lookup: found, missing, or neither when it cannot be known.
type Resolution struct {
	Object  *Object
	Missing bool
	// Candidates are the objects of the nearest scope that fit. Several different ones leave Object nil.
	Candidates []*Object
}

// Resolve finds a target as seen from a file: in that file, then in its folder, then in the workspace.
func (s *Snapshot) Resolve(from *File, target Target) Resolution {
	kind := groupKind{target.Group, target.Kind}
	candidates := Nearest(from, target.Namespace, s.index().byName[objectName{kind, target.Name}])
	if len(candidates) == 0 {
		return Resolution{Missing: !s.mayExist(target)}
	}
	differs := func(other *Object) bool { return !reflect.DeepEqual(other.Value, candidates[0].Value) }
	if slices.ContainsFunc(candidates[1:], differs) {
		return Resolution{Candidates: candidates}
	}
	return Resolution{Object: candidates[0], Candidates: candidates}
}

// Nearest returns those of the objects in a namespace that lie in the scope nearest to a file.
func Nearest(from *File, namespace string, objects []*Object) []*Object {
	var nearest []*Object
	best := 0
	for _, object := range objects {
		if !SameNamespace(namespace, object.Namespace) {
			continue
		}
		if closeness := Closeness(from, object.File); closeness > best {
			best, nearest = closeness, []*Object{object}
		} else if closeness == best {
			nearest = append(nearest, object)
		}
	}
	return nearest
}

// Closeness ranks the scopes: 3 for the same file, 2 for the same folder, and 1 for the workspace.
func Closeness(a, b *File) int {
	switch {
	case a == b:
		return 3
	case folder(a.Path) == folder(b.Path):
		return 2
	}
	return 1
}

func folder(path string) string { return path[:strings.LastIndexByte(path, filepath.Separator)+1] }

// SameNamespace reports whether two namespaces may be one. An absent or unknown one matches any.
func SameNamespace(a, b string) bool {
	return a == b || a == "" || b == "" || placeholder.IsUnknown(a) || placeholder.IsUnknown(b)
}

func (s *Snapshot) mayExist(target Target) bool {
	if !IsClusterAPIGroup(target.Group) || placeholder.IsUnknown(target.Kind) || placeholder.IsWhollyUnknown(target.Name) {
		return true
	}
	return slices.ContainsFunc(s.OfKind(target.Group, target.Kind), func(o *Object) bool {
		return placeholder.MayEqual(o.Name, target.Name) && SameNamespace(o.Namespace, target.Namespace)
	}) || slices.ContainsFunc(s.index().unread, func(f *File) bool { return f.hides(target.Kind) })
}

// hides reports whether an object of a kind may be in the part of the file that could not be read.
func (f *File) hides(kind string) bool {
	if f.Templating != "" {
		return strings.Contains(f.Text, kind)
	}
	for _, problem := range f.Problems {
		if problem.Document == nil || problem.Document.Value == nil && strings.Contains(problem.Document.Span.In(f.Text), kind) {
			return true
		}
	}
	return false
}

// Counterpart returns this snapshot's version of an object of another: the one of the same kind, namespace and name.
// Among several it takes the one in the same file; one in another file counts only if it is gone from there, and so has moved.
func (s *Snapshot) Counterpart(object *Object, other *Snapshot) *Object {
	name := objectName{groupKind{object.Group(), object.Kind}, object.Name}
	var moved []*Object
	for _, candidate := range s.index().byName[name] {
		if candidate.Namespace != object.Namespace {
			continue
		}
		if candidate.File.Path == object.File.Path {
			return candidate
		}
		if !slices.ContainsFunc(other.index().byName[name], func(o *Object) bool { return o.File.Path == candidate.File.Path }) {
			moved = append(moved, candidate)
		}
	}
	if len(moved) == 1 {
		return moved[0]
	}
	return nil
}
