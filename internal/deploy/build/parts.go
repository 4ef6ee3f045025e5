package build

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// role is what an object that is written in a file is to the builds.
type role byte

const (
	// appliedAsWritten is an object that no build has to do with.
	appliedAsWritten role = iota
	// builtResource and builtPatch are judged through the builds that take them.
	builtResource
	builtPatch
	// unbuilt is a patch that no build applies, or a resource that its build could not take. Only its own fields can be judged.
	unbuilt
)

// part is the role of each object of a file. The zero value is that of a file that is applied as it is written.
type part struct {
	roles           string
	neverClusterctl bool
}

// parts says what the builds make of each file.
type parts struct {
	snapshot *workspace.Snapshot
	roots    roots
	taken    map[*manifest.Document]bool
	// patches are the files that any kustomization names as one, and resources those that a root names.
	patches, resources map[string]bool
	// changedCarriers are the files in which a build changes an object that has one of ours inside it.
	changedCarriers map[string]bool
	// readByFlux is false for a file that a build without Flux reads.
	readByFlux map[string]bool
	// built has an object of each kind and first name that the builds give.
	built map[objectName]*Object
	// above has the folders that hold a kustomization's folder.
	above map[string]bool
}

func findParts(snapshot *workspace.Snapshot, found roots) *parts {
	p := &parts{
		snapshot: snapshot, roots: found, taken: map[*manifest.Document]bool{}, patches: map[string]bool{}, resources: map[string]bool{},
		readByFlux: map[string]bool{}, built: map[objectName]*Object{}, above: map[string]bool{}, changedCarriers: map[string]bool{},
	}
	for dir := range found.folders {
		p.above[filepath.Dir(dir)] = true
	}
	for _, r := range found.loaded {
		for _, file := range r.tree.Patches {
			p.patches[file.Path] = true
		}
	}
	for _, r := range slices.Concat(found.built, found.passedOver) {
		for _, file := range r.tree.Resources {
			p.resources[file.Path] = true
		}
	}
	for _, r := range found.built {
		for _, written := range r.output().taken() {
			p.taken[written.Document] = true
		}
		for _, resource := range r.output().build.Resources {
			if file := resource.Source.File; file != nil && file.Content.Carried != nil && r.output().changesMoreThanMetadata(resource) {
				p.changedCarriers[file.Path] = true
			}
		}
		for _, file := range r.tree.Files() {
			onlyFlux, known := p.readByFlux[file.Path]
			p.readByFlux[file.Path] = r.variables != nil && (onlyFlux || !known)
		}
		for _, object := range r.output().unit.Objects {
			p.built[objectName{object.name().groupKind, object.Source().Name}] = object
		}
	}
	return p
}

func (o *output) changesMoreThanMetadata(resource *kustomize.Resource) bool {
	return slices.ContainsFunc(o.build.Changed(resource), func(path manifest.Path) bool { return !path.Under(manifest.Path{"metadata"}) })
}

// findTaken returns the written objects that the build's own objects answer for: its resources, and the patches that it applies.
func (o *output) findTaken() (taken []*manifest.Object) {
	for _, source := range o.build.Uses() {
		if source.File.IsParsed() {
			taken = append(taken, source.At(nil).Written)
		}
	}
	for _, patch := range o.build.AllPatches() {
		if file := patch.File(); file == nil || !file.IsParsed() || patch.Failed() {
			continue
		}
		// One that writes nothing deletes its object.
		if !patch.HasTarget() || patch.Writes() == nil || slices.ContainsFunc(o.build.Resources, patch.Selects) {
			taken = append(taken, patch.Body()(nil).Written)
		}
	}
	return taken
}

func (p *parts) of(alone *Unit) part {
	if len(p.roots.loaded) == 0 {
		return part{}
	}
	roles := make([]byte, len(alone.Objects))
	for i, object := range alone.Objects {
		roles[i] = byte(p.roleOf(object))
	}
	if !slices.ContainsFunc(roles, func(r byte) bool { return role(r) != appliedAsWritten }) {
		roles = nil
	}
	return part{string(roles), p.readByFlux[alone.File.Path]}
}

func (p *parts) roleOf(object *Object) role {
	switch path := object.File.Path; {
	case slices.Contains(object.File.Content.Carried, object.Object) && !p.changedCarriers[path] && !p.patches[path]:
		return appliedAsWritten
	case slices.Contains(object.File.Content.Carried, object.Object):
		return unbuilt
	case p.taken[object.Document] && p.resources[path]:
		return builtResource
	case p.taken[object.Document]:
		return builtPatch
	case p.patches[path] || p.resources[path] || p.looksLikePatch(object):
		return unbuilt
	}
	return appliedAsWritten
}

var patchName = regexp.MustCompile(`(?i)(^|[^a-z])(patch|kustomiz)`)

// looksLikePatch recognises a patch that no kustomization names at present, by its directive, its name or where it lies.
func (p *parts) looksLikePatch(object *Object) bool {
	dir := filepath.Dir(object.File.Path)
	parent, isNamedSo := filepath.Dir(dir), filepath.Base(dir) == "patches"
	if _, hasDirective := object.Value["$patch"]; hasDirective || isNamedSo && (p.roots.folders[parent] != nil || p.above[parent]) {
		return true
	}
	// A script or a test may hand a file to Kustomize, and then only its name tells.
	isLikely := p.roots.folders[dir] != nil || isNamedSo || patchName.MatchString(filepath.Base(object.File.Path))
	if !isLikely && p.roots.folders[parent] == nil && !p.above[dir] && !p.above[parent] {
		return false
	}
	whole := p.built[object.name()]
	if whole != nil && !manifest.Exceeds(object.Value["spec"], sizeOf(whole.Value["spec"])/2) {
		return true
	}
	version := p.snapshot.Catalog().Version(object.APIVersion, object.Kind)
	return (isLikely || whole != nil) && version != nil && version.Err() == nil && lacksRequired(version.Schema(), object.Value)
}

func sizeOf(value any) (size int) {
	manifest.Walk(value, nil, func(manifest.Path, any) { size++ })
	return size
}

// lacksRequired does not look into lists, whose items a merge patch gives whole.
func lacksRequired(s *shape.Schema, fields map[string]any) bool {
	return s != nil && slices.ContainsFunc(shape.FieldNames(s), func(name string) bool {
		child := s.Properties[name]
		if inner := manifest.Map(fields, manifest.Path{name}); inner != nil {
			return lacksRequired(&child, inner)
		}
		return fields[name] == nil && shape.Requires(s, name) && child.Default.Object == nil
	})
}

// playing returns the file's units for its part. They stay the same values while the part does.
func (f plainFile) playing(p part) plainFile {
	if f.unit != nil && f.part == p {
		return f
	}
	if f.part, f.written, f.unit = p, f.alone, f.alone; p == (part{}) {
		return f
	}
	derive := func(keeps func(role) bool) *Unit {
		var objects []*Object
		for i, object := range f.alone.Objects {
			r := appliedAsWritten
			if p.roles != "" {
				r = role(p.roles[i])
			}
			if keeps(r) {
				isPatch := r == builtPatch || r == unbuilt
				written := object.Object
				if r == unbuilt { // it will pass through Kustomize before it is substituted
					written = written.Unquoted()
				}
				objects = append(objects, &Object{Object: written, File: object.File, Fragment: isPatch, Encrypted: object.Encrypted})
			}
		}
		unit := f.alone.withObjects(objects)
		unit.NeverClusterctl = unit.NeverClusterctl || p.neverClusterctl
		return unit
	}
	f.unit = derive(func(r role) bool { return r == appliedAsWritten || r == unbuilt })
	if f.written = f.unit; len(f.unit.Objects) < len(f.alone.Objects) {
		f.written = derive(func(role) bool { return true })
	}
	return f
}
