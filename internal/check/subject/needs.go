package subject

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Needs is what the controllers of an object, and of those that it generates, would lack.
type Needs struct {
	// Vertices are the object itself, and then those that it generates.
	Vertices []*Vertex
	Wants    []provider.Want
	// Failures are about the expressions that could not be evaluated.
	Failures []error
}

// NeedsOf runs the packs' needs on the object, in each Cluster and each group of Machines that it is a part of.
var NeedsOf = rule.Once(func(p *rule.Pass) (found Needs) {
	a, packs := newAtlas(p.Reader), p.Target().Packs
	a.add(p.Object, func() *provider.Object { return p.StoredFrom(p.Admission(), p.Object.Value) })
	survey := func(v *Vertex, sites func() []provider.Site) {
		if found.Vertices = append(found.Vertices, v); !packs.HasNeeds(v.Type()) {
			return
		}
		for _, site := range sites() {
			wants, err := packs.Wants(v, site)
			if found.Wants = append(found.Wants, wants...); err != nil {
				found.Failures = append(found.Failures, err)
			}
		}
	}
	if trials := TrialsOf(p); len(trials) == 1 && trials[0].Cluster != nil {
		vertices, sites, whole := a.trialSites(trials[0])
		survey(a.vertices[p.Object], func() []provider.Site { return []provider.Site{whole} })
		for i, v := range vertices {
			survey(v, func() []provider.Site { return sites[i : i+1] })
		}
	} else if !isOfUnseenClass(p) {
		survey(a.vertices[p.Object], func() []provider.Site { return a.sitesOf(p.Object) })
		found.Wants = slices.DeleteFunc(found.Wants, func(w provider.Want) bool {
			return slices.ContainsFunc(append(w.Reads, w.At), func(read provider.Read) bool {
				return read.Node == provider.Node(found.Vertices[0]) && MayBePatchedAt(p, read.Path)
			})
		})
	}
	return found
})

// isOfUnseenClass reports whether the object is a template that only a class can use, and whose patches are not known.
func isOfUnseenClass(p *rule.Pass) bool {
	role, _ := p.TemplateRole()
	isOnlyForClasses := role == model.InfraCluster || role == model.ControlPlane || role == model.InfraMachinePool
	return isOnlyForClasses && p.Referrers(p.Object, "ClusterClass") == nil
}

// MayBePatchedAt reports whether a class may change a field of the object. The class's Clusters then show what holds.
func MayBePatchedAt(p *rule.Pass, path manifest.Path) bool {
	_, isTemplate := p.TemplateRole()
	return isTemplate && mayBePatched(p, p.Object, Objection{Fault: provider.Fault{Path: path}})
}
