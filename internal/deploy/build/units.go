package build

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Units is all that a snapshot deploys. It is built on first use, never changes, and is safe for concurrent use.
type Units struct {
	*workspace.Snapshot
	once sync.Once
	// latest is this snapshot's result once it is built, and until then that of the nearest earlier snapshot, to reuse units from.
	latest atomic.Pointer[result]
	// written is the result of AsWritten.
	written     *Units
	writtenOnce sync.Once
}

// result is what building a snapshot gives.
type result struct {
	plain    map[*workspace.File]plainFile
	roots    roots
	releases releases
	graph    *Graph
	// allReleases is the result of Releases.
	allReleases func() []*Unit
	// hasUnbuilt marks a result with HelmReleases that are taken as written, although a kustomization has them.
	hasUnbuilt bool
	// units are in order of path, and builds are those of them that are no plain file.
	units, builds   []*Unit
	index           func() *index
	isBuilt         func() map[*root]bool
	problems        func() []Problem
	builtFrom       func() map[*manifest.Object][]*Object
	buildsWith      func() map[string][]*Unit
	oneForEachChart func() []*Unit
}

// plainFile is the unit of a file, with what it was made from besides the file.
type plainFile struct {
	setting setting
	// alone is the unit that the file makes by itself. written is that with its patches marked as fragments,
	// and unit is what is left of it besides the objects that builds have taken.
	alone, written, unit *Unit
	part                 part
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
	r.findBuilds(snapshot, earlier)
	uses := templateUses(r.releases.listed)
	for i, built := range parallel.Map(files, func(file *workspace.File) plainFile {
		known, now := earlier.plain[file], settingOf(snapshot, file.Path, uses[file.Path])
		if known.alone == nil || known.setting != now {
			known = plainFile{setting: now, alone: plainUnit(file, now)}
		}
		return known
	}) {
		r.plain[files[i]] = built
	}
	parts := findParts(snapshot, r.roots)
	for _, file := range files {
		r.plain[file] = r.plain[file].playing(parts.of(r.plain[file].alone))
		r.units = append(r.units, r.plain[file].unit)
	}
	for _, built := range r.roots.built {
		r.builds = append(r.builds, built.output().unit)
	}
	for _, release := range r.releases.listed {
		r.builds = append(r.builds, release.rendered().unit)
	}
	if r.builds != nil {
		byPath := func(a, b *Unit) int { return strings.Compare(a.File.Path, b.File.Path) }
		r.units = append(r.units, r.graph.withoutOverridden(r.builds)...)
		slices.SortStableFunc(r.builds, byPath)
		slices.SortStableFunc(r.units, byPath)
	}
	r.finish(snapshot)
	return r
}

// findBuilds builds the kustomizations and renders the releases.
func (r *result) findBuilds(snapshot *workspace.Snapshot, earlier *result) {
	f := newFinder(snapshot, earlier.roots, earlier.releases)
	f.findAll()
	f.build()
	parallel.Map(f.listed, func(release *release) *rendered { return release.rendered() })
	r.roots, r.releases, r.graph = f.roots, f.releases, newGraph(f.appliers, f.walked)
	r.hasUnbuilt = f.unbuilt != nil
	r.allReleases = sync.OnceValue(func() []*Unit { return r.releasesBuilding(snapshot, func(*root, *Applier) bool { return true }) })
}

// releasesBuilding returns every release, in order of key. One that a check takes as it is written is built if buildsToo says so.
func (r *result) releasesBuilding(snapshot *workspace.Snapshot, buildsToo func(*root, *Applier) bool) []*Unit {
	byKey := r.releases.byKey
	if r.hasUnbuilt {
		again := newFinder(snapshot, r.roots, r.releases)
		again.buildsToo = buildsToo
		again.findAll()
		byKey = again.byKey
	}
	return parallel.Map(manifest.Keys(byKey), func(key string) *Unit { return byKey[key].rendered().unit })
}

// finish sets up what is worked out on first use.
func (r *result) finish(snapshot *workspace.Snapshot) {
	r.index = sync.OnceValue(func() *index { return newIndex(r.units) })
	r.isBuilt = sync.OnceValue(func() map[*root]bool {
		built := make(map[*root]bool, len(r.roots.built))
		for _, root := range r.roots.built {
			built[root] = true
		}
		return built
	})
	r.problems = sync.OnceValue(func() []Problem { return gatherProblems(snapshot, r.roots.built, r.releases.listed) })
	r.builtFrom, r.buildsWith = sync.OnceValue(r.indexSources), sync.OnceValue(r.indexInputs)
	r.oneForEachChart = sync.OnceValue(r.findOneForEachChart)
}

// All returns every unit, in order of path.
func (u *Units) All() []*Unit { return u.built().units }

// Plain returns the unit of a file as it is written, even if only builds apply it. Without Cluster API content it is empty.
func (u *Units) Plain(file *workspace.File) *Unit {
	if built := u.built().plain[file]; built.written != nil {
		return built.written
	}
	return newUnit(file, nil)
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
