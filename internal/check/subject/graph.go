package subject

import (
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file builds the graph of a Cluster, for written and generated objects alike. Nothing is looked up until a need reads it.

// Vertex is one object of a graph.
type Vertex struct {
	// Written is nil for an object that Trial generates.
	Written   *build.Object
	Trial     *Trial
	Generated *topology.Object

	atlas *atlas
	load  func() *provider.Object
}

// atlas holds the vertices and the graphs that one pass has come to.
type atlas struct {
	*analysis.Reader
	vertices map[*build.Object]*Vertex
	graphs   map[*build.Object]provider.Graph
}

func newAtlas(reader *analysis.Reader) *atlas {
	return &atlas{reader, map[*build.Object]*Vertex{}, map[*build.Object]provider.Graph{}}
}

// node returns nil for a nil object.
func (a *atlas) node(object *build.Object) provider.Node {
	if object == nil {
		return nil
	}
	if a.vertices[object] == nil {
		a.add(object, func() *provider.Object { return a.Stored(object) })
	}
	return a.vertices[object]
}

func (a *atlas) add(object *build.Object, stored func() *provider.Object) {
	a.vertices[object] = &Vertex{Written: object, atlas: a, load: sync.OnceValue(func() *provider.Object {
		if object.IsPartial() {
			return nil
		}
		unknown := slices.Concat(object.Unknown, object.LeftToUser)
		if role, isTemplate := model.RoleOf(object.Group(), object.Kind); isTemplate && role == model.ControlPlane {
			for _, owned := range model.OwnedFields {
				unknown = append(unknown, contract.TemplateSpec.Child(owned.Path...))
			}
		}
		return withUnknown(stored(), unknown)
	})}
}

func withUnknown(object *provider.Object, unknown []manifest.Path) *provider.Object {
	if object == nil || unknown == nil {
		return object
	}
	return &provider.Object{Value: object.Value, Version: object.Version, Unknown: slices.Concat(object.Unknown, unknown)}
}

func (a *atlas) nodes(objects []*build.Object) (nodes []provider.Node) {
	for _, object := range objects {
		nodes = append(nodes, a.node(object))
	}
	return nodes
}

// Value returns the object as it is written or generated.
func (v *Vertex) Value() map[string]any {
	if v.Written != nil {
		return v.Written.Value
	}
	return v.Generated.Value
}

// From returns the written object from which the vertex's references are looked up.
func (v *Vertex) From() *build.Object {
	if v.Written != nil {
		return v.Written
	}
	return v.Trial.Cluster
}

// Type is for provider.Node.
func (v *Vertex) Type() (group, kind string) {
	if v.Written != nil {
		return v.Written.Group(), v.Written.Kind
	}
	group, _ = manifest.SplitAPIVersion(v.Generated.APIVersion())
	return group, v.Generated.Kind()
}

// Load is for provider.Node.
func (v *Vertex) Load() *provider.Object { return v.load() }

// Links returns the vertex's references that the packs know.
func (v *Vertex) Links() []provider.Link {
	group, kind := v.Type()
	return v.atlas.Target().Packs.Links(group, kind, v.Value())
}

// Target is for provider.Node.
func (v *Vertex) Target(name manifest.Path) provider.Node {
	for _, link := range v.Links() {
		if wanted := model.Referents(link); link.Path.Equal(name) && wanted != nil {
			return v.atlas.node(v.atlas.Resolve(v.From(), wanted[0]).Object)
		}
	}
	return nil
}

// mostNeighbours bounds the users and the peers that a need sees, which it may compare pair by pair.
const mostNeighbours = 32

// Users is for provider.Node.
func (v *Vertex) Users() []provider.Node {
	if v.Written == nil {
		return nil
	}
	users := v.atlas.LinkedFrom(v.Written)
	return v.atlas.nodes(users[:min(len(users), mostNeighbours)])
}

// Peers is for provider.Node. An object that may have the same name is taken for another copy of this one.
func (v *Vertex) Peers(kind string, at manifest.Path, value string) (peers []provider.Node) {
	group, ownKind := v.Type()
	name := manifest.String(v.Value(), manifest.P("metadata.name"))
	alike := v.atlas.Alike(v.From(), group, kind, at, value)
	for _, other := range alike[:min(len(alike), mostNeighbours)] {
		if other.Kind != ownKind || !placeholder.MayEqual(other.Name, name) {
			peers = append(peers, v.atlas.node(other))
		}
	}
	return peers
}

// clusterGraph is the graph of one Cluster.
type clusterGraph struct {
	cluster                      provider.Node
	controlPlane, infrastructure func() provider.Node
	groups                       func() []provider.Group
}

func (g *clusterGraph) Cluster() provider.Node        { return g.cluster }
func (g *clusterGraph) ControlPlane() provider.Node   { return g.controlPlane() }
func (g *clusterGraph) Infrastructure() provider.Node { return g.infrastructure() }
func (g *clusterGraph) Groups() []provider.Group      { return g.groups() }

// follow returns what an object's reference of a role leads to, or nil.
func (a *atlas) follow(from *build.Object, roles ...model.Role) *build.Object {
	if from != nil {
		for _, ref := range a.Refs(from) {
			if slices.Contains(roles, ref.Role) {
				return a.Resolve(from, ref.Referent).Object
			}
		}
	}
	return nil
}

func (a *atlas) group(owner *build.Object) provider.Group {
	return provider.Group{
		Owner: a.node(owner), Bootstrap: a.node(a.follow(owner, model.Bootstrap)),
		Machine: a.node(a.follow(owner, model.InfraMachine, model.InfraMachinePool)),
	}
}

var groupKinds = []string{"MachineDeployment", "MachinePool", "Machine"}

// graph returns the graph of a Cluster as far as it is written, or nil for a nil Cluster.
func (a *atlas) graph(cluster *build.Object) provider.Graph {
	if cluster != nil && a.graphs[cluster] == nil {
		plane := sync.OnceValue(func() *build.Object { return a.follow(cluster, model.ControlPlane) })
		a.graphs[cluster] = &clusterGraph{
			cluster:        a.node(cluster),
			controlPlane:   func() provider.Node { return a.node(plane()) },
			infrastructure: sync.OnceValue(func() provider.Node { return a.node(a.follow(cluster, model.InfraCluster)) }),
			groups: sync.OnceValue(func() (groups []provider.Group) {
				if plane() != nil {
					groups = append(groups, a.group(plane()))
				}
				for _, kind := range groupKinds {
					for _, owner := range a.Referrers(cluster, kind) {
						groups = append(groups, a.group(owner))
					}
				}
				return groups
			}),
		}
	}
	return a.graphs[cluster]
}

// sitesOf returns each place that a written object has in a Cluster. One that has none gets a site of which nothing is known.
func (a *atlas) sitesOf(object *build.Object) (sites []provider.Site) {
	inClusters := func(part *build.Object, group provider.Group) {
		clusters := []*build.Object{a.follow(part, model.ClusterRole)}
		if model.MachineSpec(part) == nil {
			clusters = a.Referrers(part, "Cluster")
		}
		if clusters == nil {
			sites = append(sites, provider.Site{Group: group})
		}
		for _, cluster := range clusters {
			sites = append(sites, provider.Site{Graph: a.graph(cluster), Group: group})
		}
	}
	switch role, isTemplate := model.RoleOf(object.Group(), object.Kind); {
	case object.Is("Cluster"):
		return []provider.Site{{Graph: a.graph(object)}}
	case model.MachineSpec(object) != nil, role == model.ControlPlane && !isTemplate:
		inClusters(object, a.group(object))
	case role == model.InfraCluster:
		inClusters(object, provider.Group{})
	case role == model.InfraMachine, role == model.InfraMachinePool, role == model.Bootstrap:
		var owners []*build.Object
		if role == model.InfraMachine {
			owners = slices.Clone(a.ControlPlanesOf(object))
		}
		for _, kind := range groupKinds {
			owners = append(owners, a.Referrers(object, kind)...)
		}
		for _, owner := range owners {
			inClusters(owner, a.group(owner))
		}
	}
	if sites == nil {
		return []provider.Site{{}}
	}
	return sites
}

// trialSites returns the objects that a real Cluster generates, each with its site, and then the site of the Cluster itself.
func (a *atlas) trialSites(t *Trial) (vertices []*Vertex, sites []provider.Site, whole provider.Site) {
	var plane, infrastructure provider.Node
	byPart := map[*topology.Part]*provider.Group{}
	var parts []*topology.Part
	for _, object := range t.Objects {
		if object.Kind() == "MachineHealthCheck" {
			continue
		}
		v := &Vertex{Trial: t, Generated: object, atlas: a, load: sync.OnceValue(func() *provider.Object {
			if object.Empty || object.External {
				return nil
			}
			var unknown []manifest.Path
			for _, path := range object.Unknown {
				unknown = append(unknown, object.FromTemplate(path))
			}
			return withUnknown(a.StoredFrom(t.admitted[object], object.Value), unknown)
		})}
		if vertices = append(vertices, v); byPart[object.Part] == nil {
			byPart[object.Part], parts = &provider.Group{}, append(parts, object.Part)
		}
		switch group := byPart[object.Part]; {
		case object.Slot == nil:
			group.Owner = v
		case object.Slot.Role == model.ControlPlane:
			group.Owner, plane = v, v
		case object.Slot.Role == model.InfraCluster:
			infrastructure = v
		case object.Slot.Role == model.Bootstrap:
			group.Bootstrap = v
		case object.Slot.Role != model.Remediation:
			group.Machine = v
		}
	}
	var groups []provider.Group
	for _, part := range parts {
		if group := *byPart[part]; group.Owner == plane && plane != nil {
			groups = slices.Insert(groups, 0, group)
		} else if group.Owner != nil {
			groups = append(groups, group)
		}
	}
	whole.Graph = &clusterGraph{
		cluster: a.node(t.Cluster), groups: func() []provider.Group { return groups },
		controlPlane: func() provider.Node { return plane }, infrastructure: func() provider.Node { return infrastructure },
	}
	for _, v := range vertices {
		sites = append(sites, provider.Site{Graph: whole.Graph, Group: *byPart[v.Generated.Part]})
	}
	return vertices, sites, whole
}

// Neighbours returns the other written objects whose needs may find fault with some of a list.
func Neighbours(from *analysis.Analysis, objects []*build.Object) (found []*build.Object) {
	if objects == nil {
		return nil
	}
	a, seen := newAtlas(from.Reader(objects[0])), map[*build.Object]bool{}
	for _, object := range objects {
		seen[object] = true
	}
	take := func(nodes ...provider.Node) {
		for _, node := range nodes {
			if v, isKnown := node.(*Vertex); isKnown && !seen[v.Written] && from.Target.Packs.HasNeeds(v.Type()) {
				seen[v.Written], found = true, append(found, v.Written)
			}
		}
	}
	for _, object := range objects {
		for _, site := range a.sitesOf(object) {
			take(site.Group.Owner, site.Group.Bootstrap, site.Group.Machine)
			if site.Graph != nil && !analysis.HasTopology(site.Graph.Cluster().(*Vertex).Written) {
				take(site.Graph.Cluster(), site.Graph.ControlPlane(), site.Graph.Infrastructure())
			}
		}
	}
	return found
}
