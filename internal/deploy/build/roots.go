package build

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// root is a kustomization, or a deployment's folder, that may be built. It stays the same value while its inputs do.
type root struct {
	// key names the root across snapshots.
	key  string
	tree *kustomize.Tree
	// file is the kustomization, or the file that describes the deployment.
	file *workspace.File
	// deployer and deployment are nil for a kustomization that is built alone. isNested marks one whose deployer is applied by another.
	deployer   *gitops.Deployer
	deployment *gitops.Deployment
	isNested   bool
	variables  *gitops.Variables
	source     kustomize.FluxSource
	// describers are the files that say how it is deployed, which are those that have a part in the deployers above it too.
	describers []*workspace.File
	// credentials are those that have gone into its deployer.
	credentials []string

	// output builds the root on first use. last is its result, and until then that of the nearest earlier root with the same key.
	output func() *output
	last   atomic.Pointer[output]
}

// roots is what a snapshot's kustomizations and deployments come to.
type roots struct {
	// loaded has every root that was looked at, by key, and built are those that make a unit.
	loaded map[string]*root
	built  []*root
	// folders has the kustomization of each folder that has one.
	folders map[string]*workspace.File
	// tops are the roots that nothing else includes, whether or not they reach Cluster API.
	tops []*root
	// passedOver are the roots that the configuration leaves out.
	passedOver []*root
}

// finder works out which roots, releases and deployers a snapshot has.
type finder struct {
	roots
	releases
	snapshot *workspace.Snapshot
	// earlier and before are what another snapshot had, to keep what is the same.
	earlier map[string]*root
	before  releases
	// buildsToo picks more of the roots that have a release. Otherwise one whose charts are not at hand is not worth its time.
	buildsToo func(r *root, owner *Applier) bool
	mutex     sync.Mutex // guards loaded
	keys      map[string]int

	// written has the deployers of each file, and sources has Flux's by kind and name, both as they are written.
	written map[string][]*Applier
	sources map[[2]string][]*gitops.Source
	// appliers and walked are what the walk has reached. stopped are those below which it has not gone on.
	appliers   []*Applier
	walked     []*root
	stopped    map[*Applier]bool
	hasStopped bool
	recursions int
	// applied has the files that the walked roots name, and isGiven those from which a build has given a deployer.
	applied, isGiven map[string]bool
	// unbuilt are the HelmReleases of the roots that are not worth building.
	unbuilt []*Applier
	// installers are the roots that describe a release of ours.
	installers map[*root]bool

	// These keep answers that are needed more than once.
	installsOurs map[*Applier]bool
	fetched      map[chartcache.Reference][]*helm.Chart
	listings     map[string][]string
	keyValues    func() map[gitops.Reference][]*gitops.KeyValues
	versions     func() *gitops.Versions
	// hasOurPolicies reports whether an admission policy names one of our groups. An overlay may then patch it, or its binding.
	hasOurPolicies func() bool
	mentionsOurs   func() bool
	served         func() []string
}

func newFinder(snapshot *workspace.Snapshot, earlier roots, before releases) *finder {
	f := &finder{
		snapshot: snapshot, earlier: earlier.loaded, before: before, keys: map[string]int{},
		buildsToo: func(*root, *Applier) bool { return false },
		roots:     roots{loaded: map[string]*root{}, folders: kustomizationsOf(snapshot)},
		releases:  releases{charts: map[string]*helm.Chart{}, byKey: map[string]*release{}},
		written:   map[string][]*Applier{}, sources: map[[2]string][]*gitops.Source{}, stopped: map[*Applier]bool{},
		applied: map[string]bool{}, isGiven: map[string]bool{}, installers: map[*root]bool{}, installsOurs: map[*Applier]bool{},
		fetched: map[chartcache.Reference][]*helm.Chart{}, listings: map[string][]string{},
	}
	hasFileWith := func(topics ...workspace.Topic) func() bool {
		return sync.OnceValue(func() bool {
			return slices.ContainsFunc(snapshot.Files(), func(file *workspace.File) bool {
				return !slices.ContainsFunc(topics, func(topic workspace.Topic) bool { return !file.Mentions(topic) })
			})
		})
	}
	f.hasOurPolicies, f.mentionsOurs = hasFileWith(workspace.Policies, workspace.APIVersions), hasFileWith(workspace.APIVersions)
	f.keyValues, f.versions = sync.OnceValue(f.indexKeyValues), sync.OnceValue(func() *gitops.Versions { return gitops.VersionsIn(snapshot) })
	catalog := snapshot.Catalog() // a release keeps this function, and must not keep the snapshot
	f.served = sync.OnceValue(func() []string { return servedBy(catalog) })
	return f
}

// findAll finds the releases, each deployer's folders, and each kustomization that neither a deployer nor another kustomization includes.
func (f *finder) findAll() {
	alone := f.topKustomizations()
	f.walk(alone)
	deployed := f.deployedRoots()
	covered := filesOf(deployed)
	alone = slices.DeleteFunc(alone, func(r *root) bool { return covered[r.file.Path] })
	if f.snapshot.Config.Kustomizations != nil {
		alone, deployed = f.asConfigured(alone, deployed)
		f.descend(f.givenBy(slices.DeleteFunc(slices.Clone(alone), func(r *root) bool { return slices.Contains(f.walked, r) }), nil))
	}
	f.tops = slices.Concat(alone, deployed)
	f.finishWalk()
	f.addExamples()
}

func (f *finder) deployedRoots() (deployed []*root) {
	for _, a := range f.appliers {
		deployed = append(deployed, a.roots...)
	}
	return deployed
}

// build builds the roots that may give an object of ours, and those that install a chart which may.
func (f *finder) build() {
	isForeign := func(r *root) bool { return !f.installers[r] && !f.reachesClusterAPI(r) }
	f.built = slices.DeleteFunc(slices.Clone(f.tops), isForeign)
	parallel.Map(f.built, func(r *root) *output { return r.output() })
}

// kustomizationsOf also looks in the folders above the workspace's files, since a patch that is checked alone is still a patch.
func kustomizationsOf(snapshot *workspace.Snapshot) map[string]*workspace.File {
	folders, visited := map[string]*workspace.File{}, map[string]bool{}
	for _, file := range snapshot.Files() {
		if !file.IsParsed() && !kustomize.IsKustomization(file.Path) {
			continue
		}
		for dir := filepath.Dir(file.Path); filepath.IsAbs(dir) && !visited[dir]; dir = filepath.Dir(dir) {
			visited[dir] = true
			for _, name := range slices.Backward(kustomize.FileNames) {
				if found := snapshot.Find(filepath.Join(dir, name)); found != nil && !snapshot.Config.Excludes(found.Path) {
					folders[dir] = found
				}
			}
		}
	}
	return folders
}

// topKustomizations loads the kustomizations that no other includes. A component is never one, but its files are still noted.
func (f *finder) topKustomizations() (tops []*root) {
	included := map[string]bool{}
	for _, paths := range parallel.Map(manifest.Keys(f.folders), func(dir string) []string { return kustomize.Includes(f.folders[dir]) }) {
		for _, path := range paths {
			included[path] = true
		}
	}
	add := func(loaded ...*root) {
		tops = append(tops, slices.DeleteFunc(loaded, func(r *root) bool { return r == nil || r.tree.IsComponent })...)
	}
	add(parallel.Map(slices.DeleteFunc(manifest.Keys(f.folders), func(dir string) bool { return included[dir] }), f.loadAlone)...)
	reached := filesOf(tops)
	// An entry that goes through a symbolic link does not show which kustomization it includes, until it is loaded.
	inner := map[string]bool{}
	for _, r := range tops {
		for _, file := range r.tree.Kustomizations[1:] {
			inner[file.Path] = file.Path != r.file.Path
		}
	}
	tops = slices.DeleteFunc(tops, func(r *root) bool { return inner[r.file.Path] })
	// What is left is in a cycle, or only in a component that nothing uses.
	for _, dir := range manifest.Keys(f.folders) {
		if included[dir] && !reached[f.folders[dir].Path] {
			known := len(tops)
			add(f.loadAlone(dir))
			maps.Copy(reached, filesOf(tops[known:]))
		}
	}
	return tops
}

func filesOf(some []*root) map[string]bool {
	paths := map[string]bool{}
	for _, r := range some {
		for _, file := range r.tree.Files() {
			paths[file.Path] = true
		}
	}
	return paths
}

func (f *finder) loadAlone(dir string) *root {
	old := f.earlier[dir]
	if old != nil && old.tree.HoldsIn(f.snapshot) {
		return f.keep(old)
	}
	tree := kustomize.Load(f.snapshot, dir, nil)
	if tree == nil {
		return nil
	}
	r := &root{key: dir, tree: tree, file: tree.File, describers: []*workspace.File{tree.File}}
	r.prepare(f.snapshot, old)
	return f.keep(r)
}

func (f *finder) keep(r *root) *root {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.loaded[r.key] = r
	return r
}

// asConfigured keeps the roots whose folders the configuration names, and adds those of them that discovery took for bases.
func (f *finder) asConfigured(alone, deployed []*root) (named, namedAndDeployed []*root) {
	isDeployed := map[string]bool{}
	for _, r := range slices.Concat(alone, deployed) {
		if !f.snapshot.Config.Builds(r.tree.Dir) {
			f.passedOver = append(f.passedOver, r)
		} else if r.deployment != nil {
			namedAndDeployed, isDeployed[r.tree.Dir] = append(namedAndDeployed, r), true
		}
	}
	for _, dir := range manifest.Keys(f.folders) {
		if !f.snapshot.Config.Builds(dir) || isDeployed[dir] {
			continue
		}
		r := f.loaded[dir]
		if r == nil {
			r = f.loadAlone(dir)
		}
		if r != nil && !r.tree.IsComponent {
			named = append(named, r)
		}
	}
	return named, namedAndDeployed
}

// reachesClusterAPI reports whether a root may give an object of ours, without parsing any file for it.
func (f *finder) reachesClusterAPI(r *root) bool {
	t := r.tree
	inWorkspace := func(file *workspace.File) bool { return f.snapshot.File(file.Path) != nil }
	if !inWorkspace(r.file) && !slices.ContainsFunc(t.Files(), inWorkspace) {
		return false
	}
	if slices.ContainsFunc(slices.Concat(t.Resources, t.Patches), (*workspace.File).IsParsed) {
		return true
	}
	if slices.ContainsFunc(t.Resources, func(file *workspace.File) bool { return file.Mentions(workspace.Policies) }) && f.hasOurPolicies() {
		return true
	}
	if !t.HasGaps() {
		return false
	}
	// The objects may be in just the entry that is missing.
	holdsOurs := func(path string) bool {
		file := f.snapshot.File(path)
		return file != nil && file.IsParsed() || slices.ContainsFunc(f.snapshot.FilesUnder(path), (*workspace.File).IsParsed)
	}
	isBesideOurs := func(file *workspace.File) bool {
		dir := filepath.Dir(file.Path)
		return patchesOurs.MatchString(file.WithText().Text) ||
			slices.ContainsFunc(f.snapshot.FilesUnder(dir), func(o *workspace.File) bool { return o.IsParsed() && filepath.Dir(o.Path) == dir })
	}
	isOurKind := func(kind string) bool { return isClusterAPIKind(f.snapshot, kind) }
	return slices.ContainsFunc(t.Missing, holdsOurs) || slices.ContainsFunc(t.Kustomizations, isBesideOurs) ||
		slices.ContainsFunc(t.TargetKinds(), isOurKind) || t.IsUnreadable && slices.ContainsFunc(f.snapshot.Files(), (*workspace.File).IsParsed)
}

// patchesOurs finds one of our groups in an inline patch or a target, and not in a label.
var patchesOurs = regexp.MustCompile(`(apiVersion|group)"?:\s*["']?[a-z0-9.]*cluster\.x-k8s\.io`)

func isClusterAPIKind(snapshot *workspace.Snapshot, name string) bool {
	for _, kind := range snapshot.Catalog().Kinds() {
		if kind.Name == name && snapshot.Classifier().IsOurs(kind.Group, kind.Name) {
			return true
		}
	}
	return false
}

// uniqueKey returns a key that is not taken, since one file may describe two deployers of one name.
func uniqueKey(taken map[string]int, parts ...string) string {
	key := strings.Join(parts, "\x00")
	if taken[key]++; taken[key] > 1 {
		key += "\x00#" + strconv.Itoa(taken[key])
	}
	return key
}
