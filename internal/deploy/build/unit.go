// Package build turns a snapshot's files into units, the sets of objects that are applied together. It finds the object that a
// reference names, and leads from each field of an object back to the text that wrote it.
//
// It reads files only through the snapshot, and knows nothing of what Cluster API does with an object.
package build

import (
	"strconv"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Unit is a set of objects that are applied together, such as those of one plain file. It never changes, and stays the same value
// from snapshot to snapshot for as long as the files that it is made from do.
type Unit struct {
	// File is the file that defines the unit.
	File    *workspace.File
	Objects []*Object
	// Outcome says whether the unit could be built.
	Outcome ledger.Outcome
	// Templating names the tool, such as Helm, that must render the file before it is YAML.
	Templating string
	// IsRendered marks such a file that the releases of its chart answer for.
	IsRendered bool
	// Noun and Name are how messages name a build, such as overlay "sites/north". They are empty for a plain file.
	Noun, Name string
	// NeverClusterctl marks a plain file that another tool substitutes, or that Helm has printed, so that clusterctl's rules on
	// placeholders do not hold in it.
	NeverClusterctl bool

	tracer Tracer
	// output is set for a kustomization, and rendered for a release.
	output   *output
	rendered *rendered
	explored explored
}

// Tracer leads from the fields of a unit's objects to the text that wrote them. It is asked only about findings, so it may be slow.
type Tracer interface {
	Origin(object *Object, path manifest.Path) Origin
	KeyOrigin(object *Object, path manifest.Path) Origin
}

// Origin is the place in a source file that wrote a field.
type Origin = origin.Origin

// Contribution is a place that had a part in a field's value, with words that say which.
type Contribution = origin.Contribution

// Object is an object as a cluster would receive it.
type Object struct {
	// Object holds the value. Its own text is the author's only in a plain file, so places come from Origin.
	*manifest.Object
	Unit *Unit
	// File is the file that declares the object.
	File *workspace.File
	// Fragment marks a kustomize patch, which holds only the fields that it changes.
	Fragment bool
	// Unknown lists the fields that something which was not built may write.
	Unknown []manifest.Path
	// LeftToUser lists the absent fields that a chart would write with values which are not known.
	LeftToUser []manifest.Path
	// Encrypted marks an object with values that SOPS has encrypted. They are unknown, like placeholders.
	Encrypted bool
	// LacksData marks a Secret that has its keys without their values, since Kustomize has generated or changed those.
	LacksData bool
	// Unset lists the variables that Flux has made empty, since they have no value.
	Unset []UnsetVariable
	// LacksNamespace marks an object that a Flux Kustomization applies with none.
	LacksNamespace bool

	// Twin is an earlier object of the same unit, kind, namespace and name, or nil.
	Twin *Object
	// resource is the object as Kustomize gave it, or nil.
	resource *kustomize.Resource
	// fromChart is the object as Helm gave it, or nil.
	fromChart *helm.Object
	// patched is that object as Flux's post-renderers leave it, or nil.
	patched    *kustomize.Resource
	id         ID
	digestOnce sync.Once
	digest     digest.Sum
}

// UnsetVariable is a variable in the string at a path. Suggestion is the variable that it may be a misspelling of.
type UnsetVariable struct {
	Path             manifest.Path
	Name, Suggestion string
	// Fails marks one that keeps Flux from applying anything.
	Fails bool
}

// ID names an object across snapshots: it stays the same while the object keeps its unit, its kind, its namespace and its name.
type ID digest.Sum

// newUnit completes the unit of a plain file, whose objects have their values and files.
func newUnit(file *workspace.File, objects []*Object) *Unit {
	unit := &Unit{File: file, Objects: objects, Outcome: ledger.Judged("the YAML parser"), tracer: asWritten{}}
	unit.identify(file.Path)
	return unit
}

// identify ties the objects to the unit, which a key names across snapshots.
func (u *Unit) identify(unitKey string) {
	repeats, last := map[objectKey]int{}, map[objectKey]*Object{}
	for _, object := range u.Objects {
		object.hideEncrypted()
		key := objectKey{object.name(), object.Namespace}
		object.Unit, object.Twin, last[key] = u, last[key], object
		object.id = ID(digest.Of(unitKey, key.group, key.kind, key.namespace, object.Name, strconv.Itoa(repeats[key])))
		repeats[key]++
	}
}

// ID returns the object's name across snapshots.
func (o *Object) ID() ID { return o.id }

// Digest names all that a cluster would be told by the object. Comments, layout and the object's place do not count.
func (o *Object) Digest() digest.Sum {
	o.digestOnce.Do(func() {
		var b digest.Builder
		b.JSON(o.Value)
		b.Bool(o.Fragment)
		b.Bool(o.LacksData)
		b.Bool(o.Encrypted)
		b.Bool(o.LacksNamespace)
		b.Bool(o.Document.Incomplete)
		for _, paths := range [][]manifest.Path{o.Untyped, o.Unknown, o.LeftToUser} {
			b.Int(len(paths))
			for _, path := range paths {
				b.Strings(path...)
			}
		}
		for _, unset := range o.Unset {
			b.Strings(unset.Path.Child(unset.Name, unset.Suggestion)...)
			b.Bool(unset.Fails)
		}
		o.digest = b.Sum()
	})
	return o.digest
}

// WithValue returns the object as it would be with another value, for asking what a cluster would do then.
func (o *Object) WithValue(value map[string]any) *Object {
	written := *o.Object
	written.Value = value
	return &Object{
		Object: &written, Unit: o.Unit, File: o.File, Fragment: o.Fragment, Unknown: o.Unknown, LeftToUser: o.LeftToUser,
		resource: o.resource, fromChart: o.fromChart, patched: o.patched, id: o.id,
	}
}

// Origin returns the place that wrote the field at a path, or the nearest place above it if nothing did.
func (o *Object) Origin(path manifest.Path) Origin { return o.Unit.tracer.Origin(o, path) }

// KeyOrigin is Origin for a field's key, which a JSON patch writes apart from its value, and a substitution does not write at all.
func (o *Object) KeyOrigin(path manifest.Path) Origin { return o.Unit.tracer.KeyOrigin(o, path) }

// Is reports whether the object is of a core kind.
func (o *Object) Is(kind string) bool { return o.Kind == kind && o.Group() == workspace.CoreGroup }

// IsPartial reports whether any field may be missing from the object, because it is a patch or a placeholder may add fields to it.
func (o *Object) IsPartial() bool { return o.Fragment || o.Document.Incomplete }

// IsWholeAt reports whether the object shows all that a cluster will get at a path.
func (o *Object) IsWholeAt(path manifest.Path) bool {
	for _, unknown := range o.Unknown {
		if path.Overlaps(unknown) {
			return false
		}
	}
	return !o.IsPartial()
}
