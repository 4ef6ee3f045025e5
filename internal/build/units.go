package build

import (
	"sync"
	"sync/atomic"

	"github.com/capi-ls/capi-ls/internal/parallel"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// Units is all that a snapshot deploys. It is built on first use, never changes, and is safe for concurrent use.
type Units struct {
	*workspace.Snapshot
	once sync.Once
	// latest is this snapshot's result once it is built, and until then that of the nearest earlier snapshot, to reuse units from.
	latest atomic.Pointer[result]
}

// result is what building a snapshot gives.
type result struct {
	plain    map[*workspace.File]plainFile
	overlays overlays
	// units are in order of path.
	units []*Unit
	index func() *index
}

// plainFile is the unit of a file, with what it was made from besides the file.
type plainFile struct {
	inChart bool
	// alone is the unit that the file makes by itself, and unit is that with what kustomizations may do to it.
	alone, unit *Unit
}

// Of returns the units of a snapshot.
func Of(snapshot *workspace.Snapshot) *Units { return &Units{Snapshot: snapshot} }

// Next returns the units of another snapshot. Those whose files are the same in both are shared, and not built again.
func (u *Units) Next(snapshot *workspace.Snapshot) *Units {
	if snapshot == u.Snapshot {
		return u
	}
	next := Of(snapshot)
	next.latest.Store(u.latest.Load())
	return next
}

// With returns the units of the snapshot in which the given texts, by path, are added or replaced.
func (u *Units) With(texts map[string]string) *Units { return u.Next(u.Snapshot.With(texts)) }

// WithoutDefaultsIn returns the units with every defaulted placeholder of some files unknown, or u itself if they have none.
func (u *Units) WithoutDefaultsIn(files []*workspace.File) *Units {
	return u.Next(u.Snapshot.WithoutDefaultsIn(files))
}

func (u *Units) built() *result {
	u.once.Do(func() { u.latest.Store(buildAll(u.Snapshot, u.latest.Load())) })
	return u.latest.Load()
}

func buildAll(snapshot *workspace.Snapshot, earlier *result) *result {
	if earlier == nil {
		earlier = &result{}
	}
	var files []*workspace.File
	for _, file := range snapshot.Files() {
		if file.IsParsed() {
			files = append(files, file)
		}
	}
	r := &result{plain: make(map[*workspace.File]plainFile, len(files))}
	for i, built := range parallel.Map(files, func(file *workspace.File) plainFile {
		known, chart := earlier.plain[file], inChart(snapshot, file.Path)
		if known.alone == nil || known.inChart != chart {
			known = plainFile{inChart: chart, alone: plainUnit(file, chart)}
		}
		return known
	}) {
		r.plain[files[i]] = built
	}
	r.overlays = findOverlays(snapshot, r.plain)
	for _, file := range files {
		built := r.plain[file]
		built.unit = r.overlays.applyTo(built.alone)
		r.plain[file], r.units = built, append(r.units, built.unit)
	}
	r.index = sync.OnceValue(func() *index { return newIndex(r.units) })
	return r
}

// All returns every unit, in order of path.
func (u *Units) All() []*Unit { return u.built().units }

// Plain returns the unit of a file as it is written. That of a file with no Cluster API content is empty.
func (u *Units) Plain(file *workspace.File) *Unit {
	if built := u.built().plain[file]; built.unit != nil {
		return built.unit
	}
	return newUnit(file, nil, asWritten{})
}

// ObjectsIn returns the Cluster API objects that are written in a file.
func (u *Units) ObjectsIn(file *workspace.File) []*Object { return u.Plain(file).Objects }

// Objects returns every whole object, in order of path and position. Fragments are left out.
func (u *Units) Objects() []*Object { return u.built().index().objects }

// OfKind returns the whole objects of a kind, in order of path and position.
func (u *Units) OfKind(group, kind string) []*Object {
	return u.built().index().byKind[groupKind{group, kind}]
}

// Object returns the object with an ID, or nil.
func (u *Units) Object(id ID) *Object { return u.built().index().byID()[id] }
