package subject

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/policy"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Change is what a cluster has against an update, and would not have against a new object.
type Change struct {
	// Faults are those of the object's own update webhook and transition rules.
	Faults []admission.Fault
	// Objections are those of rule packs and policies, and all against the objects that a Cluster generates.
	Objections []ChangeObjection
	// Account has the stage of the update.
	Account ledger.Account
	// Caveat says on what condition the cluster has the old object, or is "".
	Caveat string
}

// ChangeObjection is an objection to a change.
type ChangeObjection struct {
	Objection
	Topic UpdateTopic
	// Generated is set, with its trial, for a change to an object that a Cluster generates.
	Generated *topology.Object
	Trial     *Trial
}

// UpdateTopic is what the refusal of an update is about. Each belongs to one rule.
type UpdateTopic int

// The topics of an update.
const (
	OtherChange UpdateTopic = iota
	ImmutableChange
	VersionChange
	StillInUse
	TemplateChange
)

// UseNewName is the advice for a change to a template.
const UseNewName = "add the changed template under a new name, and refer to that"

// ChangeOf judges an update.
var ChangeOf = rule.Once(func(p *rule.UpdatePass) *Change {
	c := &Change{}
	if p.IsChange() {
		c.judgeWritten(p.Update)
	} else {
		c.close(ledger.Exempt(ledger.Unchanged))
	}
	if analysis.HasTopology(p.Object) && analysis.HasTopology(p.Old) {
		c.judgeGenerated(p.Update)
	}
	return c
})

func (c *Change) close(ended ledger.Outcome) { c.Account.Close(ended, ledger.Update) }

func notCompared(detail string) ledger.Outcome {
	return ledger.Skip(ledger.NotCompared, detail, "review the change by hand")
}

func (c *Change) judgeWritten(u rule.Update) {
	t, ready := newTransition(u, u.Base.Admit(u.Old), u.Now.Admit(u.Object))
	cluster := func() *build.Object { return sole(u.Now.Referrers(u.Object, "Cluster")) }
	if c.close(ready); !ready.IsChecked() {
		// Without a CRD the change is not checked in full, but the packs may know what is refused.
		if open, ready := newTransition(u, t.old.ForPacks(), t.current.ForPacks()); ready.IsChecked() {
			c.Objections = c.objectionsTo(open, cluster)
		}
		return
	}
	var users []analysis.Admission
	if u.Object.Is("ClusterClass") {
		for _, cluster := range slices.DeleteFunc(u.Now.Users(u.Object), u.IsReported) {
			users = append(users, u.Now.Admit(cluster))
		}
	}
	updated := u.Now.Update(u.Object, u.Base, u.Old, users)
	c.close(updated.Outcome)
	c.Faults = slices.DeleteFunc(updated.Faults(), func(fault admission.Fault) bool {
		old, _ := manifest.Get(u.Old.Value, fault.Path)
		return rule.IsScalar(old) && manifest.HoldsUnknown(old) || t.wasFaulty(fault.Path)
	})
	c.Objections, c.Caveat = c.objectionsTo(t, cluster), t.caveat
}

func (c *Change) objectionsTo(t transition, cluster func() *build.Object) (found []ChangeObjection) {
	kind := t.current.Result.Stored.Version.Kind
	packs := analysis.PackVerdict{Outcome: ledger.Exempt(ledger.NoJudge)}
	if was := t.old.Result.Stored.Version; was.Name == t.current.Result.Stored.Version.Name {
		packs = t.Now.ProviderUpdate(t.old, t.current, cluster)
	} else if slices.ContainsFunc(t.Now.Target.Packs.Kinds(kind.Group, kind.Name), (*pack.Kind).HasImmutableFields) {
		packs.Outcome = notCompared("only its provider can convert its " + kind.Name + " from " + was.Name)
	}
	policies, onCreate := t.Now.PolicyVerdict(t.current, &t.old), t.Now.PolicyVerdict(t.current, nil)
	policies.Violations = slices.DeleteFunc(policies.Violations, func(v policy.Violation) bool {
		return slices.ContainsFunc(onCreate.Violations, v.SameAs)
	})
	c.close(packs.Outcome)
	c.close(policies.Outcome)
	_, isTemplate := model.RoleOf(kind.Group, kind.Name)
	for _, o := range gather(t.current, packs, policies).List {
		change := ChangeObjection{Objection: o}
		switch {
		case t.wasFaulty(o.Path):
			continue
		case o.Source == ByPolicy:
		case o.Message == "" && isTemplate:
			change.Topic, change.Words = TemplateChange, o.Words+"; "+UseNewName
		case o.Message == "":
			change.Topic = ImmutableChange
		case o.Path.Last() == "version":
			change.Topic = VersionChange
		}
		found = append(found, change)
	}
	return found
}

// judgeGenerated judges the generated objects that the topology controller changes in place. It replaces templates.
func (c *Change) judgeGenerated(u rule.Update) {
	class, oldClass := u.Now.ClassOf(u.Object), u.Base.ClassOf(u.Old)
	// Without a class, the stage of the topology has the gap.
	if class == nil || !u.IsChange() && oldClass != nil && class.Prepared == oldClass.Prepared {
		return
	}
	// What a new default brings about does not reach a Cluster that has the old one stored.
	cluster, _ := u.Now.AsStored(u.Object, u.Base, u.Old)
	before := u.Base.Simulate(u.Old)
	now := u.Now.SimulateChange(cluster, before.Result)
	switch {
	case now.Result == nil || slices.ContainsFunc(now.Events, u.Now.Fails):
		c.close(ledger.Block("its errors keep the objects that it generates from being compared"))
		return
	case before.Result == nil || slices.ContainsFunc(before.Events, u.Now.Fails):
		c.close(notCompared("the objects that it generated before the change are not known"))
		return
	}
	trial := &Trial{Result: now.Result, Class: class, Cluster: u.Object}
	for _, object := range now.Objects {
		at := slices.IndexFunc(before.Objects, func(old *topology.Object) bool {
			return old.Kind() == object.Kind() && old.TopologyPart == object.TopologyPart && old.Name == object.Name
		})
		if at >= 0 && contract.GeneratedKind(object.Kind()) == object.Kind() && !reflect.DeepEqual(before.Objects[at].Value, object.Value) {
			for _, o := range c.objectionsToGenerated(u, before.Objects[at], object) {
				o.Generated, o.Trial = object, trial
				c.Objections = append(c.Objections, o)
			}
		}
	}
}

func (c *Change) objectionsToGenerated(u rule.Update, old, object *topology.Object) []ChangeObjection {
	current := u.Now.AdmitGenerated(object, object.Value)
	if !current.IsWhole() { // the generated object's own account has the gap
		return nil
	}
	t, ready := newTransition(u, u.Base.AdmitGenerated(old, old.Value), current)
	if c.close(ready); !ready.IsChecked() {
		return nil
	}
	found := c.objectionsTo(t, func() *build.Object { return u.Object })
	if object.Slot != nil {
		updated := u.Now.UpdateGenerated(object, t.old)
		c.close(updated.Outcome)
		found = append(found, t.refusalsOf(object, updated.Faults())...)
	}
	for i := range found {
		found[i].Caveat = cmp.Or(found[i].Caveat, t.caveat)
	}
	return found
}

// refusalsOf words what the update webhook and the transition rules say of a generated object.
func (t transition) refusalsOf(object *topology.Object, faults []admission.Fault) (found []ChangeObjection) {
	old := t.old.Result
	for _, fault := range faults {
		was, _ := manifest.Get(old.Stored.Value, fault.Path)
		wasUnknown := slices.ContainsFunc(old.Stored.Unknown, fault.Path.Overlaps) || manifest.HoldsUnknown(was) ||
			slices.ContainsFunc(old.StandIns, func(s admission.StandIn) bool { return s.Path.Overlaps(fault.Path) })
		// The controller takes the version up one step at a time, which the rule version-change judges.
		if wasUnknown || t.wasFaulty(fault.Path) || fault.Path.Equal(manifest.P("spec.version")) {
			continue
		}
		change := ChangeObjection{}
		if fault.Code == admission.Immutable {
			change.Topic, fault.Text = ImmutableChange, "cannot be changed on an existing "+object.Kind()
		}
		change.Path, change.Words = fault.Path, rule.Describe(rule.Label(fault.Path), fault, object.Value)
		found = append(found, change)
	}
	return found
}
