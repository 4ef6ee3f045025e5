package build

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// This file follows the deployers from the top down. Their objects are often patched or substituted by the build that applies them,
// so they are taken from that build's output. Only one that nothing lists is taken as it is written.

// These bound the deployers that describe each other in ever new ways.
const (
	maxAppliers = 25_000
	maxNesting  = 10
	// maxRecursions counts the releases of a chart that one above them has too. Each may print many more.
	maxRecursions = 100
)

// entry is where a walk may start: a deployer as it is written, or a kustomization that no other includes.
type entry struct {
	applier *Applier
	alone   *root
	file    string
	// lists has the files that it applies.
	lists []string
}

// walk finds every deployer, with its folders and its releases.
func (f *finder) walk(alone []*root) {
	entries := f.writtenEntries()
	listed := map[string]bool{}
	for _, e := range entries {
		for _, path := range e.lists {
			listed[path] = true
		}
	}
	// A kustomization that a deployer seems to build waits, in case that deployer turns out to be patched to build another.
	var waiting []*root
	for _, r := range alone {
		if listed[r.file.Path] {
			waiting = append(waiting, r)
		} else {
			entries = append(entries, &entry{alone: r, file: r.file.Path, lists: pathsOf([]*root{r}, r.file)})
		}
	}
	f.descend(f.printedBy(f.configuredReleases(), nil))
	for entries != nil {
		entries = f.startSome(entries)
	}
	for _, r := range waiting {
		if !f.applied[r.file.Path] {
			f.start([]*entry{{alone: r}})
		}
	}
}

// startSome starts from the entries that no other lists, and returns those that are left.
func (f *finder) startSome(entries []*entry) (left []*entry) {
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return f.applied[e.file] })
	listers := map[string]int{}
	for _, e := range entries {
		for _, path := range e.lists {
			listers[path]++
		}
	}
	isFree := func(e *entry) bool {
		return listers[e.file] == 0 || listers[e.file] == 1 && slices.Contains(e.lists, e.file)
	}
	// What a chart's Applications list cannot be told until it is rendered, so such charts go first. In a cycle, the first one does.
	for _, goes := range []func(*entry) bool{
		func(e *entry) bool { return isFree(e) && e.applier != nil && f.anyChart(e.applier, printsDeployers) },
		isFree,
		func(e *entry) bool { return slices.Contains(e.lists, e.file) },
		func(e *entry) bool { return e.lists != nil },
	} {
		var now []*entry
		for _, e := range entries {
			if goes(e) && (now == nil || isFree(e)) {
				now = append(now, e)
			} else {
				left = append(left, e)
			}
		}
		if now != nil {
			f.start(now)
			return left
		}
		left = nil
	}
	return nil
}

func pathsOf(roots []*root, except *workspace.File) (paths []string) {
	for _, r := range roots {
		for _, file := range r.tree.Files() {
			if except == nil || file.Path != except.Path {
				paths = append(paths, file.Path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// writtenEntries loads the folders of every deployer as it is written, which shows what it lists.
func (f *finder) writtenEntries() (entries []*entry) {
	var files []*workspace.File
	mayBeOurs := false
	for _, file := range f.snapshot.Files() {
		mayBeOurs = mayBeOurs || file.IsParsed() || file.Mentions(workspace.Releases)
		if file.Mentions(workspace.GitOps|workspace.Releases) && f.snapshot.ChartOf(file.Path) == "" {
			files = append(files, file)
		}
	}
	if !mayBeOurs {
		return nil
	}
	var written []*Applier
	for _, found := range parallel.Map(files, describedIn) {
		for _, source := range found.sources {
			f.sources[[2]string{source.Kind, source.Name}] = append(f.sources[[2]string{source.Kind, source.Name}], source)
		}
		for _, d := range found.deployers {
			written = append(written, &Applier{from: d, isEntry: true, entry: d.file.Path})
		}
	}
	for _, a := range f.load(written) {
		roots := slices.Clip(a.roots)
		for _, generated := range a.Children {
			roots = append(roots, generated.roots...)
		}
		f.written[a.from.file.Path] = append(f.written[a.from.file.Path], a)
		entries = append(entries, &entry{applier: a, file: a.from.file.Path, lists: pathsOf(roots, nil)})
	}
	return entries
}

// load reads some deployers, makes an applier of each generated Application, and loads all their folders.
func (f *finder) load(appliers []*Applier) (loaded []*Applier) {
	var all []*Applier
	for i, deployer := range parallel.Map(appliers, func(a *Applier) *gitops.Deployer { return a.from.read(f.snapshot) }) {
		a := appliers[i]
		if a.Deployer = deployer; deployer == nil || a.isItsOwnAncestor() {
			continue
		}
		a.key = uniqueKey(f.keys, a.Scope, a.from.file.Path, a.Kind, a.Namespace, a.Name)
		for _, app := range a.Generated {
			child := &Applier{Deployer: app, Parent: a, Scope: a.Scope, from: a.from, giver: a.giver, entry: a.entry, depth: a.depth}
			child.key, a.Children = uniqueKey(f.keys, a.key, app.Name), append(a.Children, child)
		}
		loaded, all = append(loaded, a), append(append(all, a), a.Children...)
	}
	parallel.Map(all, func(a *Applier) bool {
		f.loadFolders(a)
		return true
	})
	return loaded
}

// isSame reports whether two appliers are one object, before or after a build changed it.
func (a *Applier) isSame(from *description, d *gitops.Deployer) bool {
	samePath := func(x, y *gitops.Deployment) bool { return x.Path == y.Path }
	return a.from.file.Path == from.file.Path && a.Kind == d.Kind && a.Name == d.Name &&
		slices.EqualFunc(a.Deployments, d.Deployments, samePath)
}

func (a *Applier) isItsOwnAncestor() bool {
	for above := a.Parent; above != nil; above = above.Parent {
		if above.isSame(a.from, a.Deployer) {
			return true
		}
	}
	return false
}

func (f *finder) start(entries []*entry) {
	var level []*Applier
	var alone []*root
	for _, e := range entries {
		if e.alone != nil {
			alone = append(alone, e.alone)
		} else {
			level = append(level, e.applier)
		}
	}
	level = parallel.Map(level, f.asItAppliesItself)
	f.descend(append(level, f.givenBy(alone, nil)...))
}

// asItAppliesItself serves the deployer that `flux bootstrap` makes, which applies its own object with the user's patches.
func (f *finder) asItAppliesItself(a *Applier) *Applier {
	for _, r := range a.roots {
		if !slices.ContainsFunc(r.tree.Resources, func(file *workspace.File) bool { return file.Path == a.entry }) {
			continue
		}
		for _, d := range r.output().given().deployers {
			if d.object.Name != a.Name {
				continue
			}
			if own := d.read(f.snapshot); own != nil && a.isSame(d, own) && own.Differs(a.Deployer) {
				patched := &Applier{Deployer: own, key: a.key + "\x00patched", from: d, isEntry: true, entry: a.entry}
				if f.loadFolders(patched); patched.roots != nil {
					return patched
				}
			}
		}
	}
	return a
}

// descend enters some loaded appliers in the graph, and then all that they deploy.
func (f *finder) descend(level []*Applier) {
	for len(level) > 0 {
		var roots []*root
		var releases []*release
		owners := map[string]*Applier{}
		for i := 0; i < len(level); i++ {
			a := level[i]
			f.appliers, level = append(f.appliers, a), append(level, a.Children...)
			if f.isRecursive(a) {
				f.recursions++
			}
			if a.depth >= maxNesting || len(f.appliers) > maxAppliers || f.recursions > maxRecursions && f.isRecursive(a) {
				f.stopped[a] = true
				continue
			}
			f.resolveReleases(a)
			for _, r := range a.roots {
				roots, owners[r.key] = append(roots, r), a
			}
			for _, r := range a.releases {
				releases, owners[r.key] = append(releases, r), a
			}
		}
		level = append(f.givenBy(roots, owners), f.printedBy(releases, owners)...)
	}
}

func (f *finder) isRecursive(a *Applier) bool {
	for above := a.Parent; above != nil; above = above.Parent {
		for _, r := range above.releases {
			if r.printsDeployers() && a.Generated == nil && f.anyChart(a, func(chart *helm.Chart) bool { return chart == r.Chart }) {
				return true
			}
		}
	}
	return false
}

func childOf(parent *Applier, d *description, scope, entry string) *Applier {
	if parent == nil {
		return &Applier{from: d, Scope: scope, entry: entry}
	}
	return &Applier{from: d, Parent: parent, Scope: cmp.Or(parent.Scope, scope), entry: parent.entry, depth: parent.depth + 1}
}

func (f *finder) adopt(children []*Applier) []*Applier {
	children = f.load(children)
	for _, child := range children {
		if child.Parent != nil {
			child.Parent.Children = append(child.Parent.Children, child)
		}
	}
	return children
}

// givenBy returns the deployers in the outputs of some roots. A root is built only if one of them may lead to an object of ours.
// The HelmReleases of any other are taken as they are written.
func (f *finder) givenBy(roots []*root, owners map[string]*Applier) []*Applier {
	var worthBuilding []*root
	var asWritten, children []*Applier
	for _, r := range roots {
		var own []*Applier
		for _, file := range r.tree.Files() {
			f.applied[file.Path] = true
		}
		for _, file := range r.tree.Resources {
			own = append(own, f.written[file.Path]...)
		}
		f.walked = append(f.walked, r)
		f.installers[r] = slices.ContainsFunc(own, f.mayInstallOurs)
		leadsOn := func(a *Applier) bool {
			return a.Kind != gitops.HelmRelease || f.anyChart(a, printsDeployers)
		}
		if f.installers[r] || slices.ContainsFunc(own, leadsOn) || own != nil && f.buildsToo(r, owners[r.key]) || f.listsDeployersOutside(r) {
			worthBuilding = append(worthBuilding, r)
			continue
		}
		for _, a := range own {
			if a.isEntry {
				a.isEntry, asWritten = false, append(asWritten, a)
			}
		}
	}
	for i, given := range parallel.Map(worthBuilding, func(r *root) *given { return r.output().given() }) {
		r := worthBuilding[i]
		for _, d := range given.deployers {
			child := childOf(owners[r.key], d, r.tree.Dir, r.file.Path)
			child.giver, children = r, append(children, child)
			f.isGiven[d.file.Path] = true
		}
	}
	f.unbuilt = append(f.unbuilt, asWritten...)
	return f.adopt(children)
}

// listsDeployersOutside reports whether a root has a deployer in a file that is not part of the workspace.
func (f *finder) listsDeployersOutside(r *root) bool {
	return slices.ContainsFunc(r.tree.Resources, func(file *workspace.File) bool {
		return file.Mentions(workspace.GitOps) && f.snapshot.File(file.Path) == nil && describedIn(file).deployers != nil
	})
}

// printedBy returns the deployers that the charts of some releases print.
func (f *finder) printedBy(releases []*release, owners map[string]*Applier) []*Applier {
	releases = slices.DeleteFunc(releases, func(r *release) bool { return !r.printsDeployers() })
	var children []*Applier
	for i, o := range parallel.Map(releases, func(r *release) *rendered { return r.rendered() }) {
		for _, d := range o.described.deployers {
			children = append(children, childOf(owners[releases[i].key], d, releases[i].key, releases[i].file.Path))
		}
	}
	return f.adopt(children)
}

// finishWalk enters the HelmReleases that no build was run for, and works out which appliers matter.
func (f *finder) finishWalk() {
	f.descend(slices.DeleteFunc(f.unbuilt, func(a *Applier) bool { return f.isGiven[a.from.file.Path] }))
	for _, a := range slices.Backward(f.appliers) {
		a.matters = a.matters || slices.ContainsFunc(a.roots, f.reachesClusterAPI) ||
			slices.ContainsFunc(a.releases, (*release).reachesClusterAPI)
		if a.matters && a.Parent != nil {
			a.Parent.matters = true
		}
	}
	for _, a := range f.appliers {
		f.addProblemsOf(a)
	}
}

// addProblemsOf gives the faults of a deployer itself a unit. One that is not known to concern Cluster API draws no finding.
func (f *finder) addProblemsOf(a *Applier) {
	problems := slices.Clone(a.Problems)
	if f.stopped[a] && !f.hasStopped { // one stands for all
		f.hasStopped = true
		detail := fmt.Sprintf("it is past the limit of %d levels of deployers, of %d in all, or of %d releases of a chart that prints itself",
			maxNesting, maxAppliers, maxRecursions)
		problems = append(problems, origin.Omission(a.At(nil), ledger.NotBuilt, detail, "end the loop in which they make each other"))
	}
	if problems == nil {
		return
	}
	// A fault in one Application stops its whole set.
	matters := a.matters || a.Parent != nil && a.Parent.Kind == gitops.ApplicationSet && a.Parent.matters
	for i, problem := range problems {
		if !matters && problem.Kind == origin.Failed {
			problems[i] = origin.Omission(problem.At, ledger.NotBuilt, problem.Message, "correct that")
		}
		problems[i].Quiet = !matters
	}
	r := f.newRelease(a, "problems")
	r.problems, r.isOnlyProblems = problems, true
	isUnseen := func(r *release) bool { return r.Chart == nil || r.Chart.Absences() != nil }
	r.isUnlisted = !matters && !a.IsOpaque && !f.stopped[a] && !slices.ContainsFunc(a.releases, isUnseen)
	a.releases = append(a.releases, f.add(r))
}
