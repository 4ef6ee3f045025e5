package analysis

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

type groupKind struct{ group, kind string }

// Refs returns an object's references. The caller must not change them.
func (a *Analysis) Refs(object *build.Object) []model.Ref {
	if model.RefFields(object.Group(), object.Kind) == nil {
		return nil
	}
	return a.cache.refs.get(object.Digest(), func() []model.Ref { return model.Refs(object.Object) })
}

// ResolveClass finds the class of a Cluster. Any other object, and a Cluster without a topology, gives neither an object nor Missing.
func (a *Analysis) ResolveClass(cluster *build.Object) build.Resolution {
	if cluster.Is("Cluster") {
		for _, ref := range a.Refs(cluster) {
			if ref.Role == model.ClassRole && ref.Name != "" {
				resolved := a.Resolve(cluster.Unit, ref.Referent)
				if a.assumed.cluster == cluster.ID() && a.assumed.candidate < len(resolved.Candidates) {
					resolved.Object = resolved.Candidates[a.assumed.candidate]
				}
				return resolved
			}
		}
	}
	return build.Resolution{}
}

// referrer is an object with a reference that may name another.
type referrer struct {
	object *build.Object
	// certain is false where the reference may as well name a different object of the same name.
	certain bool
}

// referrersTo returns the objects of a core kind whose references may name an object, in order of path.
func (a *Analysis) referrersTo(object *build.Object, kind string) []referrer {
	return a.referrers.get(groupKind{workspace.CoreGroup, kind}, func() map[*build.Object][]referrer {
		byTarget := map[*build.Object][]referrer{}
		for _, from := range a.OfKind(workspace.CoreGroup, kind) {
			for _, ref := range a.Refs(from) {
				resolved := a.Resolve(from.Unit, ref.Referent)
				for _, candidate := range resolved.Candidates {
					if known := byTarget[candidate]; known == nil || known[len(known)-1].object != from {
						byTarget[candidate] = append(known, referrer{from, resolved.Object == candidate})
					}
				}
			}
		}
		return byTarget
	})[object]
}

// Referrers returns the objects of a core kind that refer to an object, in order of path.
func (a *Analysis) Referrers(object *build.Object, kind string) (objects []*build.Object) {
	for _, r := range a.referrersTo(object, kind) {
		if r.certain {
			objects = append(objects, r.object)
		}
	}
	return objects
}

// Users returns the Clusters of a class, in order of path.
func (a *Analysis) Users(class *build.Object) []*build.Object { return a.Referrers(class, "Cluster") }

// Workers returns the MachineDeployments and MachinePools that are written out for a Cluster.
func (a *Analysis) Workers(cluster *build.Object) (workers []*build.Object) {
	for _, part := range model.WorkerParts {
		workers = append(workers, a.Referrers(cluster, part.Kind())...)
	}
	return workers
}

// InNamespace returns the whole objects of a kind that may be in a namespace. The caller must not change the list.
func (a *Analysis) InNamespace(group, kind, namespace string) []*build.Object {
	if build.IsOpen(namespace) {
		return a.OfKind(group, kind)
	}
	byNamespace := a.byNamespace.get(groupKind{group, kind}, func() map[string][]*build.Object {
		byNamespace := map[string][]*build.Object{}
		for _, object := range a.OfKind(group, kind) {
			own := object.Namespace
			if build.IsOpen(own) {
				own = ""
			}
			byNamespace[own] = append(byNamespace[own], object)
		}
		return byNamespace
	})
	if open := byNamespace[""]; open != nil {
		return slices.Concat(byNamespace[namespace], open)
	}
	return byNamespace[namespace]
}

// withRole returns the objects that are known to fit a reference's field, in any namespace.
func (a *Analysis) withRole(field model.RefField) []*build.Object {
	field.Pattern = ""
	return a.byRole.get(field, func() []*build.Object {
		return slices.DeleteFunc(slices.Clone(a.Objects()), func(o *build.Object) bool { return !field.Takes(o) })
	})
}

// memberIndex holds the objects that have or make Machines, by the Cluster that they name.
type memberIndex struct {
	byCluster map[string][]*build.Object
	// byNamespace has the same objects by their Cluster and their namespace, which is "" where it may be any.
	byNamespace  map[[2]string][]*build.Object
	all, unknown []*build.Object
}

var clusterNamePath = manifest.P("spec.clusterName")

// Members returns the Machines, and the objects that make Machines, that may belong to a Cluster.
func (a *Analysis) Members(cluster *build.Object) []*build.Object {
	x := a.members.get(struct{}{}, a.indexMembers)
	suspects := x.all
	switch {
	case placeholder.IsUnknown(cluster.Name):
	case build.IsOpen(cluster.Namespace):
		suspects = slices.Concat(x.byCluster[cluster.Name], x.unknown)
	default:
		suspects = slices.Concat(x.byNamespace[[2]string{cluster.Name, cluster.Namespace}],
			x.byNamespace[[2]string{cluster.Name}], x.unknown)
	}
	return slices.DeleteFunc(slices.Clone(suspects), func(o *build.Object) bool {
		return !build.SameNamespace(o.Namespace, cluster.Namespace) ||
			!placeholder.MayEqual(manifest.String(o.Value, clusterNamePath), cluster.Name)
	})
}

func (a *Analysis) indexMembers() *memberIndex {
	x := &memberIndex{byCluster: map[string][]*build.Object{}, byNamespace: map[[2]string][]*build.Object{}}
	for _, object := range a.Objects() {
		if model.MachineSpec(object) == nil {
			continue
		}
		x.all = append(x.all, object)
		key := [2]string{manifest.String(object.Value, clusterNamePath)}
		if placeholder.IsUnknown(key[0]) {
			x.unknown = append(x.unknown, object)
			continue
		}
		if !build.IsOpen(object.Namespace) {
			key[1] = object.Namespace
		}
		x.byCluster[key[0]] = append(x.byCluster[key[0]], object)
		x.byNamespace[key] = append(x.byNamespace[key], object)
	}
	return x
}

// Supplier returns the first operation that writes at or around a path of a template, and its class.
func (a *Analysis) Supplier(template *build.Object, path manifest.Path) (class *build.Object, operation *model.Operation) {
	for _, r := range a.referrersTo(template, "ClusterClass") {
		written := a.Written(r.object)
		slots := slices.DeleteFunc(slices.Clone(written.Slots), func(slot *model.Slot) bool {
			return slot.Kind != template.Kind || !slices.Contains(a.Resolve(r.object.Unit, slot.Referent).Candidates, template)
		})
		selects := func(slot *model.Slot) bool { return slices.Contains(slots, slot) }
		for _, candidate := range written.Operations() {
			if candidate.Op != "remove" && candidate.Target.Overlaps(path) && slices.ContainsFunc(candidate.Definition.Slots, selects) {
				return r.object, candidate
			}
		}
	}
	return nil, nil
}

// IsLeftToPatch reports whether a provider's template lacks a field that a patch supplies.
// Unless its defaults are known, the provider's own webhook may give such a field a zero value, and so let the template in.
func (a *Analysis) IsLeftToPatch(template *build.Object, missing manifest.Path) bool {
	_, operation := a.Supplier(template, missing)
	return operation != nil && !model.IsUpstream(template.Group(), template.Kind) &&
		!a.Target.KnowsDefaults(template.APIVersion, template.Kind)
}
