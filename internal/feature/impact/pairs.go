package impact

import (
	"cmp"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// pair is one Cluster before and after the change.
type pair struct {
	namespace, name string
	before, after   source
}

// source is a Cluster on one side of the change.
type source struct {
	*analysis.Analysis
	// cluster is nil if the Cluster is not there. It may have members all the same, if it is kept somewhere else.
	cluster *build.Object
	// members are the objects that name the Cluster in spec.clusterName.
	members []*build.Object
	// generated is what the Cluster's topology generates, once parts has run. existing is that of the side before a change.
	generated, existing *topology.Result

	// inputs is every object that the Cluster's parts are made from, and unresolved marks a reference that leads to none.
	inputs     []*build.Object
	unresolved bool
}

var memberKinds = []string{"MachineDeployment", "MachinePool", "MachineSet", "Machine", "MachineHealthCheck"}

func sourceOf(a *analysis.Analysis, cluster *build.Object) source {
	s := source{Analysis: a, cluster: cluster}
	if cluster != nil {
		for _, kind := range memberKinds {
			s.members = append(s.members, a.Referrers(cluster, kind)...)
		}
	}
	return s
}

// pairsOf returns the Clusters of either side, and those that only members name.
func pairsOf(before, after *analysis.Analysis) (pairs []*pair) {
	add := func(old, current *build.Object) {
		named := cmp.Or(current, old)
		pairs = append(pairs, &pair{named.Namespace, named.Name, sourceOf(before, old), sourceOf(after, current)})
	}
	for _, cluster := range after.OfKind(workspace.CoreGroup, "Cluster") {
		add(before.Counterpart(cluster, after.Units), cluster)
	}
	for _, cluster := range before.OfKind(workspace.CoreGroup, "Cluster") {
		if after.Counterpart(cluster, before.Units) == nil {
			add(cluster, nil)
		}
	}
	return append(pairs, pairsWithoutCluster(before, after, pairs)...)
}

// pairsWithoutCluster groups the members that belong to none of some pairs by the Cluster that they name.
func pairsWithoutCluster(before, after *analysis.Analysis, known []*pair) (pairs []*pair) {
	taken := map[*build.Object]bool{}
	for _, p := range known {
		for _, member := range slices.Concat(p.before.members, p.after.members) {
			taken[member] = true
		}
	}
	byName := map[[2]string]*pair{}
	for _, side := range []struct{ own, other *analysis.Analysis }{{before, after}, {after, before}} {
		for _, kind := range memberKinds {
			for _, member := range side.own.OfKind(workspace.CoreGroup, kind) {
				// A member whose Cluster comes or goes is covered by that Cluster's pair.
				if taken[member] || taken[side.other.Counterpart(member, side.own.Units)] {
					continue
				}
				key := [2]string{member.Namespace, manifest.String(member.Value, manifest.P("spec.clusterName"))}
				if byName[key] == nil {
					byName[key] = &pair{key[0], key[1], source{Analysis: before}, source{Analysis: after}}
					pairs = append(pairs, byName[key])
				}
				if p := byName[key]; side.own == before {
					p.before.members = append(p.before.members, member)
				} else {
					p.after.members = append(p.after.members, member)
				}
			}
		}
	}
	return pairs
}

func (s *source) hasTopology() bool { return s.cluster != nil && analysis.HasTopology(s.cluster) }

// written returns the Cluster, and its control plane and members that are written out.
func (s *source) written() []*build.Object {
	if s.cluster == nil {
		return s.members
	}
	objects := []*build.Object{s.cluster}
	for _, ref := range s.Refs(s.cluster) {
		if ref.Role == model.ControlPlane && !s.hasTopology() {
			if plane := s.Resolve(s.cluster.Unit, ref.Referent).Object; plane != nil {
				objects = append(objects, plane)
			}
		}
	}
	return append(objects, s.members...)
}

func (p *pair) findInputs() {
	p.before.findInputs()
	p.after.findInputs()
}

func (s *source) findInputs() {
	s.inputs = slices.Clone(s.written())
	if s.hasTopology() {
		if class := s.ResolveClass(s.cluster).Object; class != nil {
			s.inputs = append(s.inputs, class)
		}
	}
	for _, object := range slices.Clone(s.inputs) {
		for _, ref := range s.Refs(object) {
			// The objects of a single Machine, and remediation templates, are not compared.
			if ref.Role == model.ClusterRole || ref.Role == model.Remediation || object.Is("Machine") {
				continue
			}
			if target := s.Resolve(object.Unit, ref.Referent).Object; target != nil {
				s.inputs = append(s.inputs, target)
			} else {
				s.unresolved = true
			}
		}
	}
}

func sameContent(a, b *build.Object) bool { return a == b || a.Digest() == b.Digest() }

func (p *pair) isUnchanged() bool {
	return slices.EqualFunc(p.before.inputs, p.after.inputs, sameContent)
}

func (p *pair) liesIn(paths []string) bool {
	within := func(o *build.Object) bool { return liesIn(o, paths) }
	return slices.ContainsFunc(p.before.inputs, within) || slices.ContainsFunc(p.after.inputs, within)
}

func liesIn(object *build.Object, paths []string) bool {
	return object.IsWithin(paths) || workspace.Within(paths, object.Unit.File.Path)
}
