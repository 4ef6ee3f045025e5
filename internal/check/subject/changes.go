package subject

import (
	"reflect"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rule"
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

// ChangeObjection is what a rule pack or a policy has against a change, and would not have against a new object.
type ChangeObjection struct {
	Objection
	Topic UpdateTopic
	// Generated is set, with its trial, for a change to an object that a Cluster generates.
	Generated *topology.Object
	Trial     *Trial
	// IsUncompared marks no objection, but a change that could not be judged.
	IsUncompared bool
}

// ChangeObjections returns what rule packs and policies have against the change, in the object or in those that it generates.
var ChangeObjections = rule.Once(func(p *rule.UpdatePass) []ChangeObjection { return findObjections(p.Update) })

func findObjections(u rule.Update) (found []ChangeObjection) {
	if u.IsChange() && (u.Now.Target.Policies != nil || u.Now.Target.Packs.Kinds(u.Object.Group(), u.Object.Kind) != nil) {
		found = objectionsToChange(u, u.Base.Admit(u.Old), u.Now.Admit(u.Object), func() *build.Object {
			return sole(u.Now.Referrers(u.Object, "Cluster"))
		})
	}
	if analysis.HasTopology(u.Object) && analysis.HasTopology(u.Old) {
		found = append(found, objectionsToGeneratedChanges(u)...)
	}
	return found
}

// WasStored reports whether the old object can have reached the cluster. If not, mending it is a creation.
func WasStored(u rule.Update, old analysis.Admission) bool {
	return old.IsWhole() && old.Faults() == nil && !u.Base.ProviderVerdict(old, noCluster).Refuses()
}

func objectionsToChange(u rule.Update, old, current analysis.Admission, cluster func() *build.Object) (found []ChangeObjection) {
	if !current.IsWhole() || !WasStored(u, old) {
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
	for _, o := range all.List {
		change := ChangeObjection{Objection: o}
		switch {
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

func uncompared(reason string) ChangeObjection {
	return ChangeObjection{Objection: Objection{Words: reason}, IsUncompared: true}
}

// objectionsToGeneratedChanges judges the generated objects that the topology controller changes in place. It replaces templates.
func objectionsToGeneratedChanges(u rule.Update) (found []ChangeObjection) {
	class, oldClass := u.Now.ClassOf(u.Object), u.Base.ClassOf(u.Old)
	if class == nil || oldClass == nil || !u.IsChange() && class.Prepared == oldClass.Prepared {
		return nil
	}
	// What a new default brings about does not reach a Cluster that has the old one stored.
	cluster, _ := u.Now.AsStored(u.Object, u.Base, u.Old)
	before := u.Base.Simulate(u.Old)
	now := u.Now.SimulateChange(cluster, before.Result)
	if now.Result == nil || before.Result == nil || slices.ContainsFunc(slices.Concat(now.Events, before.Events), u.Now.Fails) {
		return nil
	}
	t := &Trial{Result: now.Result, Class: class, Cluster: u.Object}
	for _, object := range now.Objects {
		at := slices.IndexFunc(before.Objects, func(old *topology.Object) bool {
			return old.Kind() == object.Kind() && old.TopologyPart == object.TopologyPart && old.Name == object.Name
		})
		if at < 0 || contract.GeneratedKind(object.Kind()) != object.Kind() || reflect.DeepEqual(before.Objects[at].Value, object.Value) {
			continue
		}
		old, current := u.Base.AdmitGenerated(before.Objects[at], before.Objects[at].Value), u.Now.AdmitGenerated(object, object.Value)
		ofProviders := objectionsToChange(u, old, current, func() *build.Object { return u.Object })
		for _, o := range append(ofProviders, refusalsOfChange(u, object, old, current)...) {
			o.Generated, o.Trial = object, t
			found = append(found, o)
		}
	}
	return found
}

// refusalsOfChange asks the update webhook and the transition rules of an object that is generated from a template.
func refusalsOfChange(u rule.Update, object *topology.Object, old, current analysis.Admission) (found []ChangeObjection) {
	if object.Slot == nil || !current.IsWhole() || current.Faults() != nil || !WasStored(u, old) {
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
		change := ChangeObjection{}
		if fault.Code == admission.Immutable {
			change.Topic, fault.Text = ImmutableChange, "cannot be changed on an existing "+object.Kind()
		}
		change.Path, change.Words = fault.Path, rule.Describe(rule.Label(fault.Path), fault, object.Value)
		found = append(found, change)
	}
	return found
}

// UpdateFaults returns the faults that creating the object would not have.
var UpdateFaults = rule.Once(func(p *rule.UpdatePass) []admission.Fault { return findFaults(p.Update) })

func findFaults(u rule.Update) []admission.Fault {
	if !u.IsChange() {
		return nil
	}
	var users []*build.Object
	if u.Object.Is("ClusterClass") {
		users = slices.DeleteFunc(u.Now.Users(u.Object), u.IsReported)
	}
	wasUnknown := func(fault admission.Fault) bool {
		old, _ := manifest.Get(u.Old.Value, fault.Path)
		return rule.IsScalar(old) && manifest.HoldsUnknown(old)
	}
	return slices.DeleteFunc(u.Now.Update(u.Object, u.Base, u.Old, users).Faults(), wasUnknown)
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
