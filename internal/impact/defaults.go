package impact

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/text"
)

var variablesPath = manifest.P("spec.topology.variables")

// allowForStoredDefaults makes a condition of what only a changed default brings about.
// A Cluster that exists has the old default stored in it, and keeps it until its list of variables is replaced.
func (c *comparison) allowForStoredDefaults(old []*part, p *pair) {
	if len(c.Changes) == 0 || !p.before.hasTopology() || !p.after.hasTopology() {
		return
	}
	names, stored := storedDefaults(p.before, p.after)
	if names == nil {
		return
	}
	kept := runtime.DeepCopyJSON(p.after.cluster.Value)
	manifest.Set(kept, variablesPath, append(manifest.List(kept, variablesPath), stored...))
	withOldDefaults := p.after
	withOldDefaults.cluster = p.after.cluster.WithValue(kept)
	parts, err := withOldDefaults.parts(c.secrets)
	if err != nil {
		c.gap("with the old default of %s, which is stored in the Cluster, %v", text.List(names, len(names)), err)
		return
	}
	certain := comparison{secrets: c.secrets}
	certain.compareParts(old, parts)
	for i, change := range c.Changes {
		isSame := func(o Change) bool { return o.Kind == change.Kind && o.Name == change.Name && o.Path == change.Path }
		if change.Effect == Rolls && !slices.ContainsFunc(certain.Changes, isSame) {
			c.Changes[i].Effect = MayRoll
		}
	}
	for i, roll := range c.Rolls {
		if !slices.ContainsFunc(certain.Rolls, func(o Roll) bool { return o.Kind == roll.Kind && o.Name == roll.Name }) {
			c.Rolls[i].Certain, c.Rolls[i].Reason = false, roll.Reason+"; only once the new default applies"
		}
	}
	c.note("the old default of %s is stored in the Cluster; the new one applies once its list of variables is replaced, "+
		"as a client-side apply does", text.List(names, len(names)))
}

// storedDefaults returns the variables that the Cluster leaves to a default which has changed, and entries with their old values.
func storedDefaults(before, after source) (names []string, entries []any) {
	old, current := before.ClassOf(before.cluster), after.ClassOf(after.cluster)
	if old == nil || current == nil {
		return nil, nil
	}
	for _, variable := range current.Variables {
		was := old.Variable(variable.Name)
		if was == nil || was.Schema == nil || variable.Schema == nil ||
			sets(before.cluster, variable.Name) || sets(after.cluster, variable.Name) {
			continue
		}
		if value := was.Schema.Default.Object; value != nil && !reflect.DeepEqual(value, variable.Schema.Default.Object) {
			names, entries = append(names, variable.Name), append(entries, map[string]any{"name": variable.Name, "value": value})
		}
	}
	return names, entries
}

func sets(cluster *build.Object, variable string) bool {
	return slices.ContainsFunc(manifest.List(cluster.Value, variablesPath), func(entry any) bool {
		return manifest.String(entry, manifest.P("name")) == variable
	})
}
