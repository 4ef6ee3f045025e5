package subject

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Objection is what a rule pack or an admission policy has against an object. A policy's has no Rule.
type Objection struct {
	provider.Fault
	Source ObjectionSource
	// Words say what is wrong, with the field's name and value.
	Words string
	// code tells the objection from others to the same field.
	code string
	// CopyKind is set where the fault is not in the template itself, but in the object of this kind that is made from it.
	CopyKind string
}

// ObjectionSource is who objects. Each belongs to one rule.
type ObjectionSource int

// The sources of objections.
const (
	ByWebhook ObjectionSource = iota
	ByFeatureGate
	ByController
	ByPolicy
)

// Objections is what rule packs and policies have against one object.
type Objections struct {
	List []Objection
	// account has the stages of the packs and of the policies.
	account ledger.Account
}

// gather words the verdicts on one object.
func gather(admitted analysis.Admission, packs analysis.PackVerdict, policies analysis.PolicyVerdict) (found Objections) {
	found.account.Close(packs.Outcome, ledger.Provider)
	found.account.Close(policies.Outcome, ledger.Policy)
	for _, fault := range packs.Faults {
		o := Objection{Fault: fault, code: fault.Message, Words: wordFault(fault, admitted.Result.Value, admitted.Result.Stored.Value)}
		if fault.Controller {
			o.Source = ByController
		} else if fault.Gate != "" {
			o.Source = ByFeatureGate
		}
		// Several defaults may go wrong for one thing that the author wrote.
		isRepeated := slices.ContainsFunc(found.List, func(known Objection) bool {
			return known.Rule == o.Rule && known.writtenPath(admitted.Result.Value).Equal(o.writtenPath(admitted.Result.Value))
		})
		if !isRepeated {
			found.List = append(found.List, o)
		}
	}
	for _, violation := range policies.Violations {
		o := Objection{Source: ByPolicy, code: violation.Policy,
			Words: fmt.Sprintf("policy %q objects: %s", violation.Policy, violation.Message)}
		o.Path, o.Reads, o.Caveat = deepest(admitted.Result.Value, violation.Reads), violation.Reads, violation.Caveat
		found.List = append(found.List, o)
	}
	return found
}

// commonNames say too little without the name of the field above them.
var commonNames = []string{"name", "type", "id", "enabled", "disable", "template"}

func wordFault(fault provider.Fault, written, stored map[string]any) string {
	subject := rule.Label(fault.Path)
	if len(fault.Path) > 2 && fault.Path.Parent().Last() != "spec" && slices.Contains(commonNames, fault.Path.Last()) {
		subject = rule.Label(fault.Path.Parent()) + "." + subject
	}
	value, _ := manifest.Get(stored, fault.Path)
	switch {
	case fault.OnKey:
		subject = "key " + rule.Shown(fault.Path.Last())
	case !rule.IsScalar(value) || !manifest.Has(written, fault.Path) && (value == "" || value == int64(0) || value == false):
	case manifest.Has(written, fault.Path):
		subject += " " + rule.Shown(value)
	default:
		subject += " " + rule.Shown(value) + ", which the provider fills in,"
	}
	return subject + " " + cmp.Or(fault.Message, fmt.Sprint("cannot be changed on an existing ", stored["kind"]))
}

// deepest returns the path of which an object has the most, and the later of two. Without any it returns that of the name.
func deepest(value map[string]any, paths []manifest.Path) manifest.Path {
	best, depth := manifest.P("metadata.name"), 0
	for _, path := range paths {
		if present := len(manifest.Present(value, path)); present >= max(depth, 1) {
			best, depth = path, present
		}
	}
	return best
}

// ObjectionsOf returns what rule packs and policies have against the object.
var ObjectionsOf = rule.Once(func(p *rule.Pass) Objections { return objectionsTo(p, p.Object, p.Admission()) })

// objectionsTo judges a written object, and for a template also the object that each Machine would get from it.
func objectionsTo(p *rule.Pass, object *build.Object, admitted analysis.Admission) Objections {
	admitted = admitted.ForPacks()
	cluster := func() *build.Object { return sole(p.Referrers(object, "Cluster")) }
	found := gather(admitted, p.ProviderVerdict(admitted, cluster), p.PolicyVerdict(admitted))
	made := p.AdmitCopy(admitted)
	ofCopy := gather(made, p.ProviderVerdict(made, noCluster), analysis.PolicyVerdict{})
	found.account.Merge(ofCopy.account)
	for _, o := range ofCopy.List {
		if o = o.inTemplate(made); o.Path != nil && !slices.ContainsFunc(found.List, o.overlaps) && !mayBePatched(p, object, o) {
			found.List = append(found.List, o)
		}
	}
	found.List = slices.DeleteFunc(found.List, func(o Objection) bool { return slices.ContainsFunc(object.LeftToUser, o.restsOn) })
	return found
}

// restsOn reports whether an objection is about a field, or has read it.
func (o Objection) restsOn(field manifest.Path) bool {
	return o.Path.Under(field) || slices.ContainsFunc(o.Reads, func(read manifest.Path) bool { return read.Under(field) })
}

func sole(objects []*build.Object) *build.Object {
	if len(objects) != 1 {
		return nil
	}
	return objects[0]
}

func noCluster() *build.Object { return nil }

func (o Objection) overlaps(other Objection) bool {
	return o.Path.Equal(other.Path) || o.Rule != nil && o.Rule == other.Rule
}

// inTemplate moves an objection to a template's copy to the template. Its Path is nil if it is not about the spec.
func (o Objection) inTemplate(made analysis.Admission) Objection {
	moved := func(path manifest.Path) manifest.Path {
		if !path.Under(manifest.P("spec")) {
			return nil
		}
		return contract.TemplateSpec.Child(path[1:]...)
	}
	reads := o.Reads
	o.Path, o.Reads, o.CopyKind = moved(o.Path), nil, made.Result.Stored.Version.Kind.Name
	for _, path := range reads {
		if moved(path) != nil {
			o.Reads = append(o.Reads, moved(path))
		}
	}
	if o.Fix != nil {
		o.Fix = &provider.Fix{Path: moved(o.Fix.Path), Value: o.Fix.Value}
	}
	return o
}

// mayBePatched reports whether a class changes what an objection rests on before the template is copied. The class's Clusters
// then show whether it still holds.
func mayBePatched(p *rule.Pass, template *build.Object, o Objection) bool {
	isSupplied := func(path manifest.Path) bool {
		_, operation := p.Supplier(template, path)
		return operation != nil
	}
	hasExtension := func(class *build.Object) bool {
		return len(manifest.Expand(class.Value, manifest.P("spec.patches.*.external"))) > 0
	}
	return isSupplied(o.Path) || slices.ContainsFunc(o.Reads, isSupplied) ||
		slices.ContainsFunc(p.Referrers(template, "ClusterClass"), hasExtension)
}

// objectionsToGenerated leaves out what the check of the object's template already says.
func objectionsToGenerated(p *rule.Pass, t *Trial, object *topology.Object, admitted analysis.Admission) Objections {
	admitted = admitted.ForPacks()
	found := gather(admitted, p.ProviderVerdict(admitted, func() *build.Object { return t.Cluster }), p.PolicyVerdict(admitted))
	made := p.AdmitCopy(admitted)
	ofCopy := gather(made, p.ProviderVerdict(made, noCluster), analysis.PolicyVerdict{})
	found.account.Merge(ofCopy.account)
	for _, o := range ofCopy.List {
		if o = o.inTemplate(made); o.Path != nil && !slices.ContainsFunc(found.List, o.overlaps) {
			found.List = append(found.List, o)
		}
	}
	if template := t.Class.Templates[object.Slot]; template != nil && found.List != nil {
		own := objectionsTo(p, template, p.Admit(template)).List
		found.List = slices.DeleteFunc(found.List, func(o Objection) bool {
			path := object.BeforePatches(object.ToTemplate(o.Path))
			return slices.ContainsFunc(own, func(known Objection) bool { return known.Path.Equal(path) && known.Words == o.Words })
		})
	}
	return found
}
