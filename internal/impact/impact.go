// Package impact says what a change does to each Cluster: which fields change, and whose Machines are replaced.
//
// It compares two snapshots, and knows nothing of git or of output formats.
package impact

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/parallel"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// Cluster is what a change does to one Cluster.
type Cluster struct {
	Name      string   `json:"name"`
	Namespace string   `json:"namespace"`
	Changes   []Change `json:"changes"`
	Rolls     []Roll   `json:"rolls"`
	// Notes say what could not be compared, or holds only on a condition.
	Notes []string `json:"notes"`
	// Through is the class by which the change comes, or nil if the Cluster itself was edited.
	Through *build.Object `json:"-"`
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
	InPlace Effect = "in-place"
	MayRoll Effect = "may-roll"
	Rolls   Effect = "rolls"
	Created Effect = "created"
	Deleted Effect = "deleted"
)

// Roll is a control plane, a deployment or a pool that replaces its Machines.
type Roll struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
	// Certain is false where the reason names a condition.
	Certain bool `json:"certain"`
}

// Compare returns the Clusters that differ between two snapshots, in order of namespace and name.
// A Cluster counts only if its own file, or one that it is made from, lies under the paths asked for.
func Compare(ctx context.Context, before, after *build.Units, asked []string) ([]Cluster, error) {
	is := analysis.New(after)
	was := is.On(before)
	var pairs [][2]source
	for _, cluster := range after.OfKind(workspace.CoreGroup, "Cluster") {
		pairs = append(pairs, [2]source{{was, before.Counterpart(cluster, after)}, {is, cluster}})
	}
	for _, cluster := range before.OfKind(workspace.CoreGroup, "Cluster") {
		if after.Counterpart(cluster, before) == nil {
			pairs = append(pairs, [2]source{{was, cluster}, {is, nil}})
		}
	}
	clusters := parallel.Map(pairs, func(pair [2]source) Cluster {
		if ctx.Err() != nil {
			return Cluster{}
		}
		old, current := pair[0].inputs(), pair[1].inputs()
		if slices.EqualFunc(old, current, func(a, b *build.Object) bool { return a.Digest() == b.Digest() }) ||
			!slices.ContainsFunc(slices.Concat(old, current), func(o *build.Object) bool { return workspace.Within(asked, o.File.Path) }) {
			return Cluster{}
		}
		return compare(pair[0], pair[1])
	})
	clusters = slices.DeleteFunc(clusters, func(c Cluster) bool { return len(c.Changes)+len(c.Notes) == 0 })
	slices.SortStableFunc(clusters, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return clusters, ctx.Err()
}

func compare(before, after source) Cluster {
	named := cmp.Or(after.cluster, before.cluster)
	c := Cluster{
		Name: placeholder.Restore(named.Name), Namespace: placeholder.Restore(cmp.Or(named.Namespace, "default")),
		Changes: []Change{}, Rolls: []Roll{}, Notes: []string{},
	}
	if before.cluster == nil || after.cluster == nil {
		c.Changes = append(c.Changes, whole("Cluster", "", before.cluster == nil))
		return c
	}
	if class := after.ClassOf(after.cluster); class != nil && reflect.DeepEqual(before.cluster.Value, after.cluster.Value) {
		c.Through = class.Object
	}
	old, oldErr := before.parts()
	current, err := after.parts()
	switch {
	case err != nil:
		c.note("not compared: after the change, %v", err)
	case oldErr != nil:
		c.note("not compared: before the change, %v", oldErr)
	default:
		c.compareParts(old, current)
		c.allowForStoredDefaults(old, before, after)
	}
	return c
}

func (c *Cluster) note(format string, args ...any) {
	if note := placeholder.Restore(fmt.Sprintf(format, args...)); !slices.Contains(c.Notes, note) {
		c.Notes = append(c.Notes, note)
	}
}

func whole(kind, name string, created bool) Change {
	change := Change{Kind: kind, Name: placeholder.Restore(name), Effect: Deleted}
	if created {
		change.Effect = Created
	}
	return change
}

func (c *Cluster) compareParts(before, after []*part) {
	for _, p := range after {
		if at := slices.IndexFunc(before, p.isSame); at >= 0 {
			c.comparePart(before[at], p)
		} else {
			c.Changes = append(c.Changes, whole(p.kind(), p.name, true))
		}
		for _, gap := range p.gaps {
			c.note("%s", gap)
		}
	}
	for _, p := range before {
		if !slices.ContainsFunc(after, p.isSame) {
			c.Changes = append(c.Changes, whole(p.kind(), p.name, false))
		}
	}
}

func (c *Cluster) comparePart(before, after *part) {
	var verdicts []verdict
	for _, role := range roles {
		old, current := before.objects[role], after.objects[role]
		kind := cmp.Or(manifest.String(current, kindPath), manifest.String(old, kindPath))
		if role == healthCheck && (old == nil) != (current == nil) {
			c.Changes = append(c.Changes, whole(kind, after.name, old == nil))
		}
		if old == nil || current == nil {
			continue
		}
		for _, field := range changedFields(nil, old, current) {
			v := judge(before, after, role, field.path)
			verdicts = append(verdicts, v)
			c.Changes = append(c.Changes, Change{
				kind, placeholder.Restore(after.name), placeholder.Restore(field.path.String()),
				restored(field.before), restored(field.after), v.effect,
			})
		}
	}
	if roll, ok := rollOf(after, verdicts); ok {
		c.Rolls = append(c.Rolls, roll)
	}
}
