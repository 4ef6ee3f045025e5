package impact

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var variablesPath = manifest.P("spec.topology.variables")

// allowForStoredDefaults makes a condition of what only a changed default brings about.
// A Cluster that exists has the old default stored in it, and keeps it until its list of variables is replaced.
func (c *comparison) allowForStoredDefaults(old []*part, p *pair) {
	if len(c.Changes) == 0 {
		return
	}
	parts, names, err := c.storedParts(p)
	if names == nil {
		return
	}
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

// compareAsStored compares a Cluster that generates nothing from its file alone, and reports whether its stored defaults make up for that.
func (c *comparison) compareAsStored(old []*part, p *pair) bool {
	parts, names, err := c.storedParts(p)
	if names == nil || err != nil {
		return false
	}
	c.compareParts(old, parts)
	c.note("it reconciles only with the old default of %s, which is stored in the Cluster; `capi-ls check` says why",
		text.List(names, len(names)))
	return true
}

// storedParts returns the changed Cluster's parts with the old defaults that it keeps, and the names of those variables, if there are any.
func (c *comparison) storedParts(p *pair) (parts []*part, names []string, err error) {
	if !p.before.hasTopology() || !p.after.hasTopology() {
		return nil, nil, nil
	}
	withOldDefaults := p.after
	if withOldDefaults.cluster, names = p.after.AsStored(p.after.cluster, p.before.Analysis, p.before.cluster); names != nil {
		parts, err = withOldDefaults.parts(c.secrets)
	}
	return parts, names, err
}
