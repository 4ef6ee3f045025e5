package analysis

import (
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file answers the questions from which the graph of a Cluster is made, beyond Cluster API's own references.

// StoredFrom returns an admitted object as a controller would read it, or nil if too little of it is known.
// An object of a kind that nothing defines is taken as it is written.
func (r *Reader) StoredFrom(admitted Admission, written map[string]any) *provider.Object {
	return r.analysis.storedFrom(admitted, written)
}

func (a *Analysis) storedFrom(admitted Admission, written map[string]any) *provider.Object {
	if admitted = admitted.ForPacks(); admitted.IsWhole() {
		return &admitted.Result.Stored
	}
	apiVersion, kind := manifest.String(written, manifest.Path{"apiVersion"}), manifest.String(written, manifest.Path{"kind"})
	if group, _ := manifest.SplitAPIVersion(apiVersion); a.Target.Catalog.Kind(group, kind) != nil {
		return nil
	}
	return &provider.Object{Value: written, Version: schema.Open(apiVersion, kind)}
}

// Stored is StoredFrom for a written object.
func (r *Reader) Stored(object *build.Object) *provider.Object {
	r.record(object, (*Analysis).content)
	r.recordClassOf(object)
	a := r.analysis
	return a.stored.get(object, func() *provider.Object { return a.storedFrom(a.Admit(object), object.Value) })
}

// edges names a kind of reference that is not from a core kind. Each has an index of its own, since an edit makes a new
// analysis, and most checks ask for one kind or none.
type edges int

const (
	fromControlPlanes edges = iota
	byProviders
	inVariables
)

// edgeIndex has one kind of references, from their far end.
type edgeIndex struct {
	users map[*build.Object][]*build.Object
	// named has each name that they give, by kind. A variable's kind is "".
	named map[[2]string]bool
}

func (a *Analysis) edgeIndex(kind edges) *edgeIndex {
	return a.edges.get(kind, func() *edgeIndex {
		x := &edgeIndex{map[*build.Object][]*build.Object{}, map[[2]string]bool{}}
		for _, from := range a.Objects() {
			a.addEdges(x, kind, from)
		}
		return x
	})
}

func (a *Analysis) addEdges(x *edgeIndex, kind edges, from *build.Object) {
	add := func(wanted build.Referent) {
		to := a.Resolve(from.Unit, wanted).Object
		if known := x.users[to]; to != nil && (known == nil || known[len(known)-1] != from) {
			x.users[to] = append(known, from)
		}
	}
	switch kind {
	case fromControlPlanes:
		if role, _ := model.RoleOf(from.Group(), from.Kind); role == model.ControlPlane {
			for _, ref := range a.Refs(from) {
				add(ref.Referent)
			}
		}
	case byProviders:
		for _, link := range a.Target.Packs.Links(from.Group(), from.Kind, from.Value) {
			x.named[[2]string{link.Kind, placeholder.Restore(link.Name)}] = true
			for _, wanted := range model.Referents(link) {
				add(wanted)
			}
		}
	case inVariables:
		if HasTopology(from) {
			manifest.Walk(manifest.List(from.Value, clusterVariables), nil, func(_ manifest.Path, value any) {
				x.named[[2]string{"", placeholder.Restore(manifest.String(value, nil))}] = true
			})
		}
	}
}

// listing records a question whose answer is a list of an index.
func (r *Reader) listing(about *build.Object, list func(*Analysis, *build.Object) []*build.Object) []*build.Object {
	r.record(about, func(a *Analysis, about *build.Object) digest.Sum { return a.sharedListDigest(list(a, about)) })
	return list(r.analysis, about)
}

// LinkedFrom returns the objects that name one by a provider's reference. The caller must not change the list.
func (r *Reader) LinkedFrom(object *build.Object) []*build.Object {
	return r.listing(object, func(a *Analysis, object *build.Object) []*build.Object {
		return a.edgeIndex(byProviders).users[object]
	})
}

// ControlPlanesOf returns the control planes that make their Machines from a template. The caller must not change the list.
func (r *Reader) ControlPlanesOf(template *build.Object) []*build.Object {
	return r.listing(template, func(a *Analysis, template *build.Object) []*build.Object {
		return a.edgeIndex(fromControlPlanes).users[template]
	})
}

// IsNamed reports whether anything in the workspace may refer to an object of a kind by a name.
func (r *Reader) IsNamed(from *build.Object, kind, name string) bool {
	return r.whether(from, func(a *Analysis, _ *build.Object) bool {
		return a.edgeIndex(byProviders).named[[2]string{kind, name}] || a.edgeIndex(inVariables).named[[2]string{"", name}]
	})
}

type peerField struct {
	groupKind
	path string
}

// Alike returns the objects of a kind that have some string at a path of their spec, or all of them for no path.
// The caller must not change the list.
func (r *Reader) Alike(from *build.Object, group, kind string, at manifest.Path, value string) []*build.Object {
	field := peerField{groupKind{group, kind}, at.Pointer()}
	return r.listing(from, func(a *Analysis, _ *build.Object) []*build.Object {
		return a.peers.get(field, func() map[string][]*build.Object {
			byValue := map[string][]*build.Object{}
			for _, object := range a.OfKind(group, kind) {
				own := manifest.String(object.Value, specPath.Child(at...))
				byValue[own] = append(byValue[own], object)
			}
			return byValue
		})[value]
	})
}

func scopeOf(object *build.Object) nearScope {
	if object.Unit.IsBuilt() {
		return nearScope{unit: object.Unit}
	}
	return nearScope{folder: filepath.Dir(object.File.Path)}
}

// Near returns the objects of a kind that are built with another, or for a plain file lie in its folder.
// The caller must not change the list.
func (r *Reader) Near(from *build.Object, group, kind string) []*build.Object {
	return r.listing(from, func(a *Analysis, from *build.Object) []*build.Object {
		return a.nearby.get(groupKind{group, kind}, func() map[nearScope][]*build.Object {
			byScope := map[nearScope][]*build.Object{}
			for _, object := range a.OfKind(group, kind) {
				byScope[scopeOf(object)] = append(byScope[scopeOf(object)], object)
			}
			return byScope
		})[scopeOf(from)]
	})
}

// SecretsNear is Near for Secrets, which it gives by name. The caller must not change them.
func (r *Reader) SecretsNear(from *build.Object) map[string][]build.Secret {
	r.record(from, func(a *Analysis, from *build.Object) digest.Sum {
		return a.scopeSums.get(scopeOf(from), func() digest.Sum {
			var b digest.Builder
			byName := a.secretsIn(scopeOf(from))
			for _, name := range manifest.Keys(byName) {
				for _, secret := range byName[name] {
					b.Strings(slices.Concat([]string{name, secret.Namespace, secret.Type, manifest.JSON(secret.Labels)}, secret.Keys)...)
				}
			}
			return b.Sum()
		})
	})
	return r.analysis.secretsIn(scopeOf(from))
}
