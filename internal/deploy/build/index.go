package build

import (
	"cmp"
	"path/filepath"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

type groupKind struct{ group, kind string }

type objectName struct {
	groupKind
	name string
}

type objectKey struct {
	objectName
	namespace string
}

func (o *Object) name() objectName { return objectName{groupKind{o.Group(), o.Kind}, o.Name} }

// index finds objects without scanning them, so that a lookup costs the same in a workspace of any size.
type index struct {
	objects []*Object
	byKind  map[groupKind][]*Object
	byName  map[objectName]*namesakes
	byID    func() map[ID]*Object
	// renamed has, by the name that it was written with, an object that a build has renamed. It has one for each file.
	renamed map[objectName]map[*workspace.File]*Object
	// unknownNames holds the objects with a placeholder in their name.
	unknownNames map[groupKind][]*Object
	// unread holds the units whose objects cannot all be seen: templates, and files with a broken document.
	unread []*Unit
	// hidden remembers for each kind whether an unread unit may hold one.
	hidden sync.Map
}

func newIndex(units []*Unit) *index {
	x := &index{
		byKind: map[groupKind][]*Object{}, byName: make(map[objectName]*namesakes, len(units)), unknownNames: map[groupKind][]*Object{},
		renamed: map[objectName]map[*workspace.File]*Object{},
	}
	for _, unit := range units {
		if !unit.IsBuilt() && !unit.IsRendered && !unit.IsReadable() {
			x.unread = append(x.unread, unit)
		}
		for _, object := range unit.Objects {
			if !object.Fragment {
				x.add(object)
			}
		}
	}
	x.byID = sync.OnceValue(func() map[ID]*Object {
		byID := make(map[ID]*Object, len(x.objects))
		for _, unit := range units {
			for _, object := range unit.Objects {
				byID[object.id] = object
			}
		}
		return byID
	})
	return x
}

func (x *index) add(object *Object) {
	name := object.name()
	x.objects = append(x.objects, object)
	x.byKind[name.groupKind] = append(x.byKind[name.groupKind], object)
	if x.byName[name] == nil {
		x.byName[name] = &namesakes{}
	}
	x.byName[name].all = append(x.byName[name].all, object)
	if r := object.resource; r != nil && r.Name != r.Source.Name {
		first := objectName{name.groupKind, r.Source.Name}
		if x.renamed[first] == nil {
			x.renamed[first] = map[*workspace.File]*Object{}
		}
		x.renamed[first][object.File] = cmp.Or(x.renamed[first][object.File], object)
	}
	if placeholder.IsUnknown(object.Name) {
		x.unknownNames[name.groupKind] = append(x.unknownNames[name.groupKind], object)
	}
}

// namesakes are the objects of one kind and name. A fleet may have one in each of thousands of namespaces or folders.
type namesakes struct {
	all    []*Object
	once   sync.Once
	groups map[scope][]*Object
}

// scope is a unit, a folder or with neither the workspace, and in it one namespace, the open ones, or all.
type scope struct {
	unit      *Unit
	folder    string
	namespace string
}

// These stand for several namespaces in a scope. No namespace has such a name.
const (
	openNamespaces = "?"
	allNamespaces  = "*"
)

// IsOpen reports whether a namespace may turn out to be any: it is left to kubectl, or it is a placeholder.
func IsOpen(namespace string) bool { return namespace == "" || placeholder.IsUnknown(namespace) }

func folderOf(unit *Unit) string {
	if unit.output != nil {
		return unit.output.root.tree.Dir + string(filepath.Separator) + "."
	}
	path := unit.File.Path
	return path[:strings.LastIndexByte(path, filepath.Separator)+1] + "."
}

// scopesAround returns the scopes that hold a unit, nearest first.
func scopesAround(unit *Unit) [3]scope { return [3]scope{{unit: unit}, {folder: folderOf(unit)}, {}} }

// nearest returns those of the objects that may be in a namespace and lie in the scope nearest to a unit.
func (n *namesakes) nearest(from *Unit, namespace string) []*Object {
	switch {
	case n == nil || len(n.all) == 1 && !SameNamespace(namespace, n.all[0].Namespace):
		return nil
	case len(n.all) == 1:
		return n.all
	}
	n.once.Do(n.group)
	for _, s := range scopesAround(from) {
		var found []*Object
		if IsOpen(namespace) {
			found = n.in(s, allNamespaces)
		} else if found = n.in(s, namespace); found == nil {
			found = n.in(s, openNamespaces)
		} else if open := n.in(s, openNamespaces); open != nil {
			found = append(found[:len(found):len(found)], open...)
		}
		if found != nil {
			return found
		}
	}
	return nil
}

func (n *namesakes) in(s scope, namespace string) []*Object {
	s.namespace = namespace
	return n.groups[s]
}

func (n *namesakes) group() {
	n.groups = map[scope][]*Object{}
	for _, object := range n.all {
		own := object.Namespace
		if IsOpen(own) {
			own = openNamespaces
		}
		for _, s := range scopesAround(object.Unit) {
			for _, s.namespace = range []string{own, allNamespaces} {
				n.groups[s] = append(n.groups[s], object)
			}
		}
	}
}
