package build

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// loadFolders gives an applier a root for each of its folders that is here.
func (f *finder) loadFolders(a *Applier) {
	if a.Source.Name != "" {
		a.From = f.findSource(a, a.Source)
	}
	var variables *gitops.Variables
	for i, d := range a.Deployments {
		if d.PostBuild != nil {
			variables = d.PostBuild.Variables(func(wanted gitops.Reference) (*gitops.KeyValues, bool) { return f.findKeyValues(a, wanted) })
			variables.IsStrict, a.variableFiles = f.versions().IsStrict(a.entry), variables.Files()
		}
		dir, top := d.Folder(f.snapshot, a.from.file.Path)
		switch {
		case d.MayBeChart && gitops.ChartPath(f.snapshot, a.from.file.Path, d.Path) != "":
		case dir == "":
			a.IsOpaque = true
		case d.IsPlugin:
			a.IsOpaque, a.programs = true, slices.Concat(a.programs, f.snapshot.FilesUnder(dir))
		default:
			r := &root{key: a.key + "\x00" + strconv.Itoa(i), file: a.from.file, deployer: a.Deployer, deployment: d, variables: variables}
			r.describers, r.isNested, r.source.Top = distinct(a.describers(), a.variableFiles), !a.isEntry, top
			r.credentials = a.inheritedCredentials()
			if a.From != nil {
				r.source.Ignore, r.source.IsKnown = a.From.Ignore, true
				r.describers = distinct(r.describers, a.From.Inputs)
			}
			if r = f.loadDeployment(r, dir); r != nil {
				a.roots = append(a.roots, r)
			}
		}
	}
}

// loadDeployment completes a root, or returns the earlier snapshot's if that is the same. It is nil for a folder with nothing to build.
func (f *finder) loadDeployment(r *root, dir string) *root {
	old := f.earlier[r.key]
	if old != nil && old.deployment == r.deployment && old.tree.Dir == dir && old.source == r.source && old.variables.Equal(r.variables) &&
		slices.Equal(old.describers, r.describers) && old.tree.HoldsIn(f.snapshot) {
		return f.keep(old)
	}
	edits := r.deployment.Edits
	edits.Source = r.source
	if r.tree = kustomize.Load(f.snapshot, dir, &edits); r.tree == nil || r.tree.IsComponent {
		return nil
	}
	r.prepare(f.snapshot, old)
	return f.keep(r)
}

// givers returns the builds that apply a deployer and those above it, the nearest first.
func (a *Applier) givers() (givers []*given) {
	for above := a; above != nil; above = above.Parent {
		if above.giver != nil {
			givers = append(givers, above.giver.output().given())
		}
	}
	return givers
}

// near returns the folder in which a management cluster keeps what belongs with a deployer.
func (a *Applier) near() []string {
	if filepath.IsAbs(a.Scope) {
		return []string{a.Scope}
	}
	return []string{filepath.Dir(a.from.file.Path)}
}

// findSource looks among what is applied with a deployer and above it, and then among the workspace's files.
func (f *finder) findSource(a *Applier, wanted gitops.SourceReference) *gitops.Source {
	key, isIt := [2]string{wanted.Kind, wanted.Name}, func(s *gitops.Source) bool { return SameNamespace(s.Namespace, wanted.Namespace) }
	for _, given := range a.givers() {
		if at := slices.IndexFunc(given.sources[key], isIt); at >= 0 {
			return given.sources[key][at]
		}
	}
	isNear := func(s *gitops.Source) bool { return isIt(s) && workspace.Within(a.near(), s.Inputs[0].Path) }
	for _, fits := range []func(*gitops.Source) bool{isNear, isIt} {
		if at := slices.IndexFunc(f.sources[key], fits); at >= 0 {
			return f.sources[key][at]
		}
	}
	return nil
}

// findKeyValues looks as findSource does.
func (f *finder) findKeyValues(a *Applier, wanted gitops.Reference) (found *gitops.KeyValues, certain bool) {
	isOther := func(k *gitops.KeyValues) bool { return !SameNamespace(k.Namespace, a.Namespace) }
	givers := a.givers()
	for _, given := range givers {
		for _, k := range given.keyValues[wanted] {
			if !isOther(k.KeyValues) {
				return k.KeyValues, !k.isPartial
			}
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(f.keyValues()[wanted]), isOther)
	if len(candidates) > 1 { // each management cluster may have its own, beside its deployments
		candidates = slices.DeleteFunc(candidates, func(k *gitops.KeyValues) bool { return !workspace.Within(a.near(), k.Inputs[0].Path) })
	}
	if len(candidates) != 1 {
		return nil, false
	}
	// A kustomization beside it may patch in more keys, and one that is applied apart from a deployment may be another cluster's.
	return candidates[0], givers == nil && f.folders[filepath.Dir(candidates[0].Inputs[0].Path)] == nil
}

func (f *finder) indexKeyValues() map[gitops.Reference][]*gitops.KeyValues {
	index := map[gitops.Reference][]*gitops.KeyValues{}
	for _, found := range parallel.Map(f.snapshot.Files(), gitops.KeyValuesIn) {
		for _, k := range found {
			index[k.Reference] = append(index[k.Reference], k)
		}
	}
	return index
}
