package impact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/apply"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file lays what Flux or Argo CD does over the comparison of a Cluster's objects.

// hasFate reports whether a deployer does something to the Cluster that its objects do not show.
func (p *pair) hasFate(applied *apply.Change) bool {
	return slices.ContainsFunc(p.before.inputs, func(object *build.Object) bool {
		fate, _ := applied.FateOf(object)
		return fate.Effect != apply.Applied && fate.Effect != apply.Unknown || fate.Caveat != ""
	})
}

func (p *pair) compareAsApplied(shared *sharedCredentials, applied *apply.Change) Cluster {
	c := p.newComparison(shared)
	if fate, _ := applied.FateOf(p.before.cluster); fate.Effect == apply.Deleted && p.after.cluster != nil {
		c.delete("Cluster", "")
		c.describe(p.before.ownParts())
		c.note("it is deleted, although the repository still describes it, since %s", fate.Why)
		return c.Cluster
	}
	if !p.isUnchanged() {
		c.compare(p)
	}
	if why := p.heldBecause(applied); why != "" {
		c.holdBack(why)
	}
	hasMachines := map[*build.Object]bool{}
	for _, object := range p.before.written() {
		hasMachines[object] = !object.Is("MachineHealthCheck")
	}
	for _, object := range p.before.inputs {
		fate, _ := applied.FateOf(object)
		if fate.Caveat != "" {
			c.note("%s", fate.Caveat)
		}
		c.addFate(p, object, fate, hasMachines[object])
	}
	return c.Cluster
}

// addFate reports an object that is deleted by a deployer, or that stays although the repository no longer gives it.
func (c *comparison) addFate(p *pair, object *build.Object, fate apply.Fate, hasMachines bool) {
	name, subject := object.Name, object.Kind+" "+object.Name
	if object == p.before.cluster {
		name, subject = "", "it"
	}
	// What happens to all of a Cluster is said once.
	isSaid := slices.ContainsFunc(c.Notes, func(note string) bool { return strings.HasSuffix(note, c.sentence(fate.Why)) })
	isKept := slices.Contains(p.after.inputs, object) // a template that has been replaced may stay without harm
	switch {
	case fate.Why == "":
	case fate.Effect == apply.Deleted && hasMachines && !isSaid && (p.after.cluster != nil || p.before.cluster == nil || name == ""):
		if !slices.Contains(c.Deletes, Deletion{object.Kind, placeholder.Restore(name)}) && p.after.Counterpart(object, p.before.Units) != nil {
			c.delete(object.Kind, name)
		}
		c.note("%s is deleted, since %s", subject, fate.Why)
	case fate.Effect == apply.Deleted && hasMachines && p.after.cluster != nil && p.after.Counterpart(object, p.before.Units) != nil:
		c.delete(object.Kind, name)
	case isSaid || !isKept:
	case fate.Effect == apply.LeftBehind:
		c.Changes = append(c.Changes, Change{Kind: object.Kind, Name: placeholder.Restore(name), Effect: LeftBehind})
		c.note("%s stays, with nothing to manage it, since %s", subject, fate.Why)
	case fate.Effect == apply.HeldBack:
		c.Changes = append(c.Changes, Change{Kind: object.Kind, Name: placeholder.Restore(name), Effect: HeldBack})
		c.note("%s is not deleted yet, since %s", subject, fate.Why)
	}
}

// heldBecause returns why the Cluster's changes wait, or "" if any of them is applied at once.
func (p *pair) heldBecause(applied *apply.Change) (why string) {
	for _, object := range slices.Concat(p.before.inputs, p.after.inputs) {
		switch fate, isConcerned := applied.FateOf(object); {
		case !isConcerned || p.before.Object(object.ID()) == p.after.Object(object.ID()):
		case fate.Effect != apply.HeldBack:
			return ""
		default:
			why = cmp.Or(why, fate.Why)
		}
	}
	return why
}

// holdBack turns what the change does into what it will do.
func (c *comparison) holdBack(why string) {
	if len(c.Changes)+len(c.Rolls) == 0 {
		return
	}
	for i, change := range c.Changes {
		switch {
		case change.Effect.replacesMachines():
			c.Changes[i].Effect = MayRoll
		case change.Effect == Deleted:
			c.Changes[i].Effect = HeldBack
			c.note("%s will then be deleted", strings.TrimSpace(change.Kind+" "+change.Name))
		case change.Effect != NoEffect && change.Effect != Created:
			c.Changes[i].Effect = Deferred
		}
	}
	for i := range c.Rolls {
		c.Rolls[i].Certain, c.Rolls[i].Reason = false, c.Rolls[i].Reason+"; once it is applied"
	}
	c.Deletes = []Deletion{}
	c.Notes = slices.Insert(c.Notes, 0, c.sentence("the change is held back, since "+why))
}
