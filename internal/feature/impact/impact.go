// Package impact says what a change does to each Cluster: which fields change, whose Machines are replaced, and what is deleted.
// It also says what it could not compare.
//
// It compares two snapshots, and knows nothing of git or of output formats.
package impact

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/deploy/apply"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// Input is a workspace before and after a change.
type Input struct {
	Before, After *build.Units
	// Asked are the paths asked for. A Cluster counts only if something that it is made from lies under one of them.
	Asked []string
	// Unknown lists the files and folders whose state before the change cannot be known.
	Unknown []workspace.Gap
	// Generators are the sources of tools that make manifests, which may or may not have changed.
	Generators []string
	// History and Cache may be nil.
	History apply.History
	Cache   *analysis.Cache
}

// Result is what a change does.
type Result struct {
	// Clusters are those that differ, in order of namespace and name.
	Clusters []Cluster
	// Samples are Clusters that nobody has here, and that show what no Cluster here does.
	Samples []Sample
	// NotCompared lists the changed files that could matter to a Cluster and were not compared, in order of path.
	NotCompared []workspace.Gap
	// Broken marks a change that leaves a file unreadable.
	Broken bool
}

// Add appends the result for another workspace.
func (r *Result) Add(other Result) {
	r.Clusters, r.NotCompared = append(r.Clusters, other.Clusters...), append(r.NotCompared, other.NotCompared...)
	r.Samples, r.Broken = append(r.Samples, other.Samples...), r.Broken || other.Broken
}

// counted returns the Clusters, and the samples of charts that nothing here installs, since all their users are elsewhere.
func (r Result) counted() []Cluster {
	all := slices.Clip(r.Clusters)
	for _, sample := range r.Samples {
		if sample.isOfExample {
			all = append(all, sample.Cluster)
		}
	}
	return all
}

// Rolls reports whether any Machines will or may be replaced.
func (r Result) Rolls() bool {
	return slices.ContainsFunc(r.counted(), func(c Cluster) bool { return len(c.Rolls) > 0 })
}

// Deletes reports whether a Cluster, or a part of one that has Machines, is deleted.
func (r Result) Deletes() bool {
	return slices.ContainsFunc(r.counted(), func(c Cluster) bool { return len(c.Deletes) > 0 })
}

// IsComplete reports whether all that could matter was compared.
func (r Result) IsComplete() bool {
	return len(r.NotCompared) == 0 && !slices.ContainsFunc(r.Clusters, func(c Cluster) bool { return !c.Complete })
}

// Cluster is what a change does to one Cluster.
type Cluster struct {
	Name      string     `json:"name"`
	Namespace string     `json:"namespace"`
	Changes   []Change   `json:"changes"`
	Rolls     []Roll     `json:"rolls"`
	Deletes   []Deletion `json:"deletes"`
	// Notes say what could not be compared, or holds only on a condition.
	Notes []string `json:"notes"`
	// Complete is false if some of the Cluster could not be compared.
	Complete bool `json:"complete"`
	// Through is the class by which the change comes, or nil if the Cluster itself was edited.
	Through *build.Object `json:"-"`
	// Parts describes the control plane and the workers, by their names in Changes, Rolls and Deletes.
	Parts map[string]Part `json:"parts,omitempty"`

	// patches are those of its class that write to its objects, on either side.
	patches []patchOf
}

// Part is a control plane or a worker, as it was before the change unless it is new.
type Part struct {
	// WorkerClass is empty but for a worker of a topology.
	WorkerClass string `json:"workerClass,omitempty"`
	// Machines is nil where the files do not say, as under an autoscaler.
	Machines *int64 `json:"machines,omitempty"`
}

// Change is one field of one object, or with no Path the whole object.
type Change struct {
	// Kind is the object's. Name is that of its part: a worker's name in the topology, control-plane, or "" for the Cluster's own.
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Path   string `json:"path"`
	Before any    `json:"before"`
	After  any    `json:"after"`
	Effect Effect `json:"effect"`
}

// Effect is what a change does to Machines.
type Effect string

// The effects.
const (
	// InPlace takes effect in the running cluster, and replaces no Machine.
	InPlace Effect = "in-place"
	// NewMachines reaches only the Machines that are created later.
	NewMachines Effect = "new-machines"
	// NoEffect reaches no Machine.
	NoEffect Effect = "none"
	// Deferred waits until the worker's upgrade is allowed.
	Deferred Effect = "deferred"
	MayRoll  Effect = "may-roll"
	Rolls    Effect = "rolls"
	Created  Effect = "created"
	Deleted  Effect = "deleted"
	// LeftBehind is an object that leaves the repository and stays in the cluster. HeldBack is one whose deployer waits for something.
	LeftBehind Effect = "left-behind"
	HeldBack   Effect = "held-back"
)

func (e Effect) replacesMachines() bool { return e == Rolls || e == MayRoll }

// Roll is a control plane, a deployment or a pool that replaces its Machines.
type Roll struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
	// Certain is false where the reason names a condition.
	Certain bool `json:"certain"`
}

// Deletion is a Cluster, a control plane or a worker that goes, with its Machines. Kind and Name are as in a Change.
type Deletion struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// Compare says what a change does. Its error is that of a cancelled context.
func Compare(ctx context.Context, in Input) (Result, error) {
	cache := cmp.Or(in.Cache, new(analysis.Cache))
	files := newFileComparison(in, cache)
	before, after := cache.Analyze(files.before), cache.Analyze(files.after)
	pairs := pairsOf(before, after)
	credentials := &sharedCredentials{}
	clusters := parallel.Map(pairs, func(p *pair) Cluster {
		if p.findInputs(); ctx.Err() != nil || p.isUnchanged() && !p.hasFate(files.applied) || !p.liesIn(in.Asked) || files.isOutOfSight(p) {
			return Cluster{}
		}
		return p.compareAsApplied(credentials, files.applied)
	})
	sampler := &sampler{files: files, cache: cache, credentials: credentials, clusters: clusters}
	samples := slices.Concat(sampler.ofCharts(ctx), sampler.ofClasses(ctx))
	clusters = slices.DeleteFunc(clusters, func(c Cluster) bool { return len(c.Changes)+len(c.Rolls)+len(c.Notes) == 0 })
	slices.SortStableFunc(clusters, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	// Several deployers may apply one folder.
	clusters = slices.CompactFunc(clusters, func(a, b Cluster) bool {
		return a.Name == b.Name && a.Namespace == b.Namespace && reflect.DeepEqual([]any{a.Changes, a.Notes}, []any{b.Changes, b.Notes})
	})
	return Result{clusters, samples, files.notCompared(pairs), files.broken}, ctx.Err()
}
