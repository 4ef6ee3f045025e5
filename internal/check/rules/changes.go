package rules

import (
	"reflect"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/policy"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// changeObjection is what a rule pack or a policy has against a change, and would not have against a new object.
type changeObjection struct {
	objection
	topic updateTopic
	// generated is set, with its trial, for a change to an object that a Cluster generates.
	generated *topology.Object
	trial     *trial
	// isUncompared marks no objection, but a change that could not be judged.
	isUncompared bool
}

func (u Update) findObjections() (found []changeObjection) {
	if u.isChange() && (u.Now.Target.Policies != nil || u.Now.Target.Packs.Kinds(u.Object.Group(), u.Object.Kind) != nil) {
		found = u.objectionsToChange(u.Base.Admit(u.Old), u.Now.Admit(u.Object), func() *build.Object {
			return sole(u.Now.Referrers(u.Object, "Cluster"))
		})
	}
	if analysis.HasTopology(u.Object) && analysis.HasTopology(u.Old) {
		found = append(found, u.objectionsToGeneratedChanges()...)
	}
	return found
}

// wasStored reports whether the old object can have reached the cluster. If not, mending it is a creation.
func (u Update) wasStored(old analysis.Admission) bool {
	return old.IsWhole() && old.Faults() == nil && !u.Base.ProviderVerdict(old, noCluster).Refuses()
}

func (u Update) objectionsToChange(old, current analysis.Admission, cluster func() *build.Object) (found []changeObjection) {
	if !current.IsWhole() || !u.wasStored(old) {
		return nil
	}
	version := current.Result.Stored.Version
	var packs provider.Verdict
	if was := old.Result.Stored.Version; was.Name == version.Name {
		packs = u.Now.ProviderUpdate(old, current, cluster)
	} else if slices.ContainsFunc(u.Now.Target.Packs.Kinds(version.Kind.Group, version.Kind.Name), (*pack.Kind).HasImmutableFields) {
		found = append(found, uncompared("only its provider can convert it from "+was.Name))
	}
	policies, onCreate := u.Now.PolicyVerdict(current, &old), u.Now.PolicyVerdict(current, nil)
	policies.Violations = slices.DeleteFunc(policies.Violations, func(v policy.Violation) bool {
		return slices.ContainsFunc(onCreate.Violations, v.SameAs)
	})
	all := gather(current, packs, policies)
	if all.undecided != nil && onCreate.Undecided == nil {
		found = append(found, uncompared(all.undecided.Detail))
	}
	_, isTemplate := model.RoleOf(version.Kind.Group, version.Kind.Name)
	for _, o := range all.list {
		change := changeObjection{objection: o}
		switch {
		case o.source == byPolicy:
		case o.Message == "" && isTemplate:
			change.topic, change.words = templateChange, o.words+"; "+useNewName
		case o.Message == "":
			change.topic = immutableChange
		case o.Path.Last() == "version":
			change.topic = versionChange
		}
		found = append(found, change)
	}
	return found
}

func uncompared(reason string) changeObjection {
	return changeObjection{objection: objection{words: reason}, isUncompared: true}
}

// objectionsToGeneratedChanges judges the generated objects that the topology controller changes in place. It replaces templates.
func (u Update) objectionsToGeneratedChanges() (found []changeObjection) {
	class, oldClass := u.Now.ClassOf(u.Object), u.Base.ClassOf(u.Old)
	if class == nil || oldClass == nil || !u.isChange() && class.Prepared == oldClass.Prepared {
		return nil
	}
	// What a new default brings about does not reach a Cluster that has the old one stored.
	cluster, _ := u.Now.AsStored(u.Object, u.Base, u.Old)
	before := u.Base.Simulate(u.Old)
	now := u.Now.SimulateChange(cluster, before.Result)
	if now.Result == nil || before.Result == nil || slices.ContainsFunc(slices.Concat(now.Events, before.Events), u.Now.Fails) {
		return nil
	}
	t := &trial{Result: now.Result, class: class, cluster: u.Object}
	for _, object := range now.Objects {
		at := slices.IndexFunc(before.Objects, func(old *topology.Object) bool {
			return old.Kind() == object.Kind() && old.TopologyPart == object.TopologyPart && old.Name == object.Name
		})
		if at < 0 || contract.GeneratedKind(object.Kind()) != object.Kind() || reflect.DeepEqual(before.Objects[at].Value, object.Value) {
			continue
		}
		old, current := u.Base.AdmitGenerated(before.Objects[at], before.Objects[at].Value), u.Now.AdmitGenerated(object, object.Value)
		ofProviders := u.objectionsToChange(old, current, func() *build.Object { return u.Object })
		for _, o := range append(ofProviders, u.refusalsOfChange(object, old, current)...) {
			o.generated, o.trial = object, t
			found = append(found, o)
		}
	}
	return found
}

// refusalsOfChange asks the update webhook and the transition rules of an object that is generated from a template.
func (u Update) refusalsOfChange(object *topology.Object, old, current analysis.Admission) (found []changeObjection) {
	if object.Slot == nil || !current.IsWhole() || current.Faults() != nil || !u.wasStored(old) {
		return nil
	}
	for _, fault := range u.Now.UpdateGenerated(object, old) {
		was, _ := manifest.Get(old.Result.Stored.Value, fault.Path)
		wasUnknown := slices.ContainsFunc(old.Result.Stored.Unknown, fault.Path.Overlaps) || manifest.HoldsUnknown(was) ||
			slices.ContainsFunc(old.Result.StandIns, func(s admission.StandIn) bool { return s.Path.Overlaps(fault.Path) })
		// The controller takes the version up one step at a time, which checkUpgradePlan judges.
		if wasUnknown || fault.Path.Equal(manifest.P("spec.version")) {
			continue
		}
		change := changeObjection{}
		if fault.Code == admission.Immutable {
			change.topic, fault.Text = immutableChange, "cannot be changed on an existing "+object.Kind()
		}
		change.Path, change.words = fault.Path, describe(label(fault.Path), fault, object.Value)
		found = append(found, change)
	}
	return found
}

func reportChanges(p *updatePass, wanted updateTopic) {
	for _, o := range p.objections() {
		switch {
		case o.topic != wanted:
		case o.isUncompared:
			p.report(valueOf(p.Object, apiVersionPath), "the change was not fully checked, since %s", o.words).as(finding.Info)
		case o.generated != nil:
			if i := o.trial.reportObjection(p.reporter, o.generated, o.objection); i != nil {
				i.Cluster, i.Suppressible = p.Object, true
			}
		default:
			i := p.report(o.placeIn(p.Object), "%s", o.words)
			o.qualify(i)
			offerPackFix(i, p.Object, o.Fix)
		}
	}
}
