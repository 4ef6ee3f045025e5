package build

import (
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// described is a deployment with the file that describes it, and the root whose build gave it, if one did.
type described struct {
	*gitops.Deployment
	file   *workspace.File
	parent *root
	key    string
}

// maxDeployments bounds the deployments that describe each other in ever new ways.
const maxDeployments = 20_000

// followDeployments returns the roots that Flux and Argo CD build. Their objects are often patched or substituted by the build that
// applies them, so they are taken from that build's output, from the top down. Only one that no build gives is taken as written.
func (f *finder) followDeployments(kustomizations []*root) (deployed []*root) {
	keys := map[string]bool{}
	var candidates []described
	for _, file := range f.snapshot.Files() {
		for _, d := range gitops.WrittenIn(file) {
			candidates = append(candidates, described{d, file.WithText(), nil, uniqueKey(keys, file.Path, d.Kind, d.Namespace, d.Name)})
		}
	}
	if candidates == nil {
		return nil
	}
	written := withoutNil(parallel.Map(candidates, f.loadDeployment))
	appliedByOthers := map[string]bool{}
	for _, r := range written {
		for _, file := range r.tree.Files() {
			appliedByOthers[file.Path] = appliedByOthers[file.Path] || file.Path != r.file.Path
		}
	}
	covered := filesOf(written)
	level := slices.DeleteFunc(slices.Clone(kustomizations), func(r *root) bool { return covered[r.file.Path] })
	applied := filesOf(level)
	for {
		// One that applies itself comes first, then any in a cycle or in a folder that nothing builds after all.
		isNext := func(r *root) bool { return !applied[r.file.Path] && !appliedByOthers[r.file.Path] }
		if level == nil && !slices.ContainsFunc(written, isNext) {
			first := slices.IndexFunc(written, func(r *root) bool { return !applied[r.file.Path] })
			if first < 0 {
				return deployed
			}
			appliedByOthers[written[first].file.Path] = false
		}
		for _, r := range written {
			if isNext(r) {
				level = append(level, r)
			}
		}
		for ; len(level) > 0 && len(deployed) < maxDeployments; level = f.childrenOf(level, keys) {
			level = parallel.Map(level, f.asItAppliesItself)
			for _, r := range level {
				if applied[r.file.Path] = true; r.deployment != nil {
					deployed = append(deployed, r)
				}
			}
			for path := range filesOf(level) {
				applied[path] = true
			}
		}
		level = nil
	}
}

func withoutNil(some []*root) []*root {
	return slices.DeleteFunc(some, func(r *root) bool { return r == nil })
}

// deploymentsFrom returns the deployments in a root's output. It builds the root only if one of its files describes any.
func deploymentsFrom(r *root) []described {
	if !slices.ContainsFunc(r.tree.Resources, func(file *workspace.File) bool { return gitops.WrittenIn(file) != nil }) {
		return nil
	}
	return r.output().deployments
}

// isSame reports whether a root's deployment is the one that another describes, before or after a build changed it.
func (r *root) isSame(d described) bool {
	return r.deployment != nil && r.file.Path == d.file.Path && r.deployment.Name == d.Name && r.deployment.Path == d.Path
}

// asItAppliesItself serves the deployment that `flux bootstrap` makes, which applies its own object with the user's patches.
func (f *finder) asItAppliesItself(r *root) *root {
	for _, d := range deploymentsFrom(r) {
		if r.parent == nil && r.isSame(d) && d.Differs(r.deployment) {
			d.key = r.key + "\x00patched"
			if patched := f.loadDeployment(d); patched != nil {
				return patched
			}
		}
	}
	return r
}

func (f *finder) childrenOf(parents []*root, keys map[string]bool) []*root {
	var children []described
	for _, parent := range parents {
		for _, d := range deploymentsFrom(parent) {
			isAncestor := false
			for above := parent; above != nil; above = above.parent {
				isAncestor = isAncestor || above.isSame(d)
			}
			if !isAncestor {
				d.key = uniqueKey(keys, parent.top().tree.Dir, d.file.Path, d.Kind, d.Namespace, d.Name)
				children = append(children, d)
			}
		}
	}
	return withoutNil(parallel.Map(children, f.loadDeployment))
}

func (r *root) top() *root {
	for r.parent != nil {
		r = r.parent
	}
	return r
}

// loadDeployment returns nil if the deployment's folder is not here, or is not one for Kustomize.
func (f *finder) loadDeployment(d described) *root {
	dir := d.Folder(f.snapshot, d.file.Path)
	if dir == "" {
		return nil
	}
	var variables *gitops.Variables
	if d.PostBuild != nil {
		variables = d.PostBuild.Variables(func(wanted gitops.Reference) (*gitops.KeyValues, bool) {
			return f.findKeyValues(d.file, d.parent, d.Namespace, wanted)
		})
	}
	r := f.earlier[d.key]
	if r == nil || r.deployment != d.Deployment || r.tree.Dir != dir || !r.variables.Equal(variables) || !r.tree.HoldsIn(f.snapshot) {
		tree := kustomize.Load(f.snapshot, dir, &d.Edits)
		if tree == nil || tree.IsComponent {
			return nil
		}
		r = &root{key: d.key, tree: tree, file: d.file, deployment: d.Deployment, parent: d.parent, variables: variables}
		r.output = lazyOutput(r, f.snapshot)
	}
	return f.keep(r)
}

// findKeyValues looks among what is applied with a deployment and above it, and then among the workspace's files.
func (f *finder) findKeyValues(file *workspace.File, parent *root, namespace string,
	wanted gitops.Reference) (found *gitops.KeyValues, certain bool) {
	isOther := func(k *gitops.KeyValues) bool {
		return k.Reference != wanted || !SameNamespace(k.Namespace, namespace)
	}
	for above := parent; above != nil; above = above.parent {
		for _, k := range above.output().keyValues() {
			if !isOther(k.KeyValues) {
				return k.KeyValues, !k.isPartial
			}
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(f.written()[wanted]), isOther)
	if len(candidates) > 1 { // each management cluster may have its own, beside its deployments
		near := filepath.Dir(file.Path)
		if parent != nil {
			near = parent.top().tree.Dir
		}
		candidates = slices.DeleteFunc(candidates, func(k *gitops.KeyValues) bool { return !workspace.Within([]string{near}, k.File.Path) })
	}
	if len(candidates) != 1 {
		return nil, false
	}
	// A kustomization beside it may patch in more keys, and one that is applied apart from a deployment may be another cluster's.
	return candidates[0], parent == nil && f.folders[filepath.Dir(candidates[0].File.Path)] == nil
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
