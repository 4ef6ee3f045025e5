package analysis

import (
	"maps"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/cluster/gates"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Excuses lists, for each object, the fields whose faults its author has chosen to ignore.
type Excuses map[build.ID][]manifest.Path

// Excusing returns an analysis in which a cluster accepts those faults, so that the later stages run.
func (a *Analysis) Excusing(excuses Excuses) *Analysis {
	excusing := *a
	excusing.excused, excusing.indexes = excuses, &indexes{}
	return &excusing
}

// content names all that the admission of an object depends on, other than a Cluster's class.
func (a *Analysis) content(object *build.Object) digest.Sum {
	excused := a.excused[object.ID()]
	// Only an older release's webhooks compare namespaces. On the others, equal objects share their results wherever they lie.
	isOpen := !a.Target.Release.IsLinked() && hasOpenNamespace(object)
	if excused == nil && !isOpen {
		return object.Digest()
	}
	var b digest.Builder
	b.Add(object.Digest())
	b.Bool(isOpen)
	for _, path := range excused {
		b.Strings(path...)
	}
	return b.Sum()
}

// assumption picks a class for a Cluster, by its index among the candidates. The zero value picks none.
type assumption struct {
	cluster   build.ID
	candidate int
}

func (a *Analysis) assuming(assumed assumption) *Analysis {
	if assumed == a.assumed {
		return a
	}
	variant := *a
	variant.assumed = assumed
	return &variant
}

// maxAlternatives bounds the different classes of one name that a Cluster is tried with.
const maxAlternatives = 8

// Alternatives returns, for a Cluster whose class may be any of several different ones, a reader that assumes each.
// They add to the record of r. It returns nil for any other object, and where there are too many.
func (r *Reader) Alternatives(cluster *build.Object) (readers []*Reader) {
	if !cluster.Is("Cluster") {
		return nil
	}
	r.recordClassOf(cluster)
	resolved := r.analysis.ResolveClass(cluster)
	if resolved.Object != nil {
		return nil
	}
	var seen []digest.Sum
	for i, class := range resolved.Candidates {
		if slices.Contains(seen, class.Digest()) {
			continue
		}
		if seen = append(seen, class.Digest()); len(seen) > maxAlternatives {
			return nil
		}
		readers = append(readers, &Reader{r.analysis.assuming(assumption{cluster.ID(), i}), r.inputs})
	}
	return readers
}

// WithoutGate returns an analysis on a cluster that has a feature gate off.
func (a *Analysis) WithoutGate(gate string) *Analysis {
	settings := maps.Collect(maps.All(a.Config.FeatureGates))
	settings[gate] = false
	without := *a
	without.Target.Gates, without.indexes = gates.Of(a.Target.Release.Gates(settings)), &indexes{}
	return &without
}
