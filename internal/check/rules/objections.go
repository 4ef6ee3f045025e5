package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/policy"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// objection is what a rule pack or an admission policy has against an object. A policy's has no Rule.
type objection struct {
	provider.Fault
	source objectionSource
	// words say what is wrong, with the field's name and value.
	words string
	// copyKind is set where the fault is not in the template itself, but in the object of this kind that is made from it.
	copyKind string
}

// objectionSource is who objects. Each belongs to one rule.
type objectionSource int

const (
	byWebhook objectionSource = iota
	byFeatureGate
	byController
	byPolicy
)

type objections struct {
	list []objection
	// undecided says why a rule or a policy could not be evaluated.
	undecided *ledger.Outcome
}

// gather words the verdicts on one object.
func gather(admitted analysis.Admission, packs provider.Verdict, policies policy.Verdict) (found objections) {
	for _, fault := range packs.Faults {
		o := objection{Fault: fault, words: wordFault(fault, admitted.Result.Value, admitted.Result.Stored.Value)}
		if fault.Controller {
			o.source = byController
		} else if fault.Gate != "" {
			o.source = byFeatureGate
		}
		// Several defaults may go wrong for one thing that the author wrote.
		isRepeated := slices.ContainsFunc(found.list, func(known objection) bool {
			return known.Rule == o.Rule && known.writtenPath(admitted.Result.Value).Equal(o.writtenPath(admitted.Result.Value))
		})
		if !isRepeated {
			found.list = append(found.list, o)
		}
	}
	for _, violation := range policies.Violations {
		o := objection{source: byPolicy, words: fmt.Sprintf("policy %q objects: %s", violation.Policy, violation.Message)}
		o.Path, o.Reads, o.Caveat = deepest(admitted.Result.Value, violation.Reads), violation.Reads, violation.Caveat
		found.list = append(found.list, o)
	}
	if err := cmp.Or(packs.Err, policies.Undecided); err != nil {
		remedy := "try the object on the management cluster, or add what the policy reads to the workspace"
		if packs.Err != nil {
			err, remedy = fmt.Errorf("a rule of a pack fails: %w", err), "correct the pack"
		}
		skipped := ledger.Skip(ledger.Incomplete, err.Error(), remedy)
		found.undecided = &skipped
	}
	return found
}

// commonNames say too little without the name of the field above them.
var commonNames = []string{"name", "type", "id", "enabled", "disable", "template"}

func wordFault(fault provider.Fault, written, stored map[string]any) string {
	subject := label(fault.Path)
	if len(fault.Path) > 2 && fault.Path.Parent().Last() != "spec" && slices.Contains(commonNames, fault.Path.Last()) {
		subject = label(fault.Path.Parent()) + "." + subject
	}
	value, _ := manifest.Get(stored, fault.Path)
	switch {
	case fault.OnKey:
		subject = "key " + shown(fault.Path.Last())
	case !isScalar(value) || !manifest.Has(written, fault.Path) && (value == "" || value == int64(0) || value == false):
	case manifest.Has(written, fault.Path):
		subject += " " + shown(value)
	default:
		subject += " " + shown(value) + ", which the provider fills in,"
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

// objectionsTo judges a written object, and for a template also the object that each Machine would get from it.
func (f *facts) objectionsTo(object *build.Object, admitted analysis.Admission) objections {
	cluster := func() *build.Object { return sole(f.Referrers(object, "Cluster")) }
	found := gather(admitted, f.ProviderVerdict(admitted, cluster), f.PolicyVerdict(admitted))
	made := f.AdmitCopy(admitted)
	ofCopy := gather(made, f.ProviderVerdict(made, noCluster), policy.Verdict{})
	found.undecided = cmp.Or(found.undecided, ofCopy.undecided)
	for _, o := range ofCopy.list {
		if o = o.inTemplate(made); o.Path != nil && !slices.ContainsFunc(found.list, o.overlaps) && !f.mayBePatched(object, o) {
			found.list = append(found.list, o)
		}
	}
	found.list = slices.DeleteFunc(found.list, func(o objection) bool { return slices.ContainsFunc(object.LeftToUser, o.restsOn) })
	return found
}

// restsOn reports whether an objection is about a field, or has read it.
func (o objection) restsOn(field manifest.Path) bool {
	return o.Path.Under(field) || slices.ContainsFunc(o.Reads, func(read manifest.Path) bool { return read.Under(field) })
}

func sole(objects []*build.Object) *build.Object {
	if len(objects) != 1 {
		return nil
	}
	return objects[0]
}

func noCluster() *build.Object { return nil }

func (o objection) overlaps(other objection) bool {
	return o.Path.Equal(other.Path) || o.Rule != nil && o.Rule == other.Rule
}

// inTemplate moves an objection to a template's copy to the template. Its Path is nil if it is not about the spec.
func (o objection) inTemplate(made analysis.Admission) objection {
	moved := func(path manifest.Path) manifest.Path {
		if !path.Under(manifest.P("spec")) {
			return nil
		}
		return contract.TemplateSpec.Child(path[1:]...)
	}
	reads := o.Reads
	o.Path, o.Reads, o.copyKind = moved(o.Path), nil, made.Result.Stored.Version.Kind.Name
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
func (f *facts) mayBePatched(template *build.Object, o objection) bool {
	isSupplied := func(path manifest.Path) bool {
		_, operation := f.Supplier(template, path)
		return operation != nil
	}
	hasExtension := func(class *build.Object) bool {
		return len(manifest.Expand(class.Value, manifest.P("spec.patches.*.external"))) > 0
	}
	return isSupplied(o.Path) || slices.ContainsFunc(o.Reads, isSupplied) ||
		slices.ContainsFunc(f.Referrers(template, "ClusterClass"), hasExtension)
}

// objectionsToGenerated leaves out what the check of the object's template already says.
func (f *facts) objectionsToGenerated(t *trial, object *topology.Object, admitted analysis.Admission) objections {
	found := gather(admitted, f.ProviderVerdict(admitted, func() *build.Object { return t.cluster }), f.PolicyVerdict(admitted))
	made := f.AdmitCopy(admitted)
	for _, o := range gather(made, f.ProviderVerdict(made, noCluster), policy.Verdict{}).list {
		if o = o.inTemplate(made); o.Path != nil && !slices.ContainsFunc(found.list, o.overlaps) {
			found.list = append(found.list, o)
		}
	}
	if template := t.class.Templates[object.Slot]; template != nil && found.list != nil {
		own := f.objectionsTo(template, f.Admit(template)).list
		found.list = slices.DeleteFunc(found.list, func(o objection) bool {
			path := object.BeforePatches(object.ToTemplate(o.Path))
			return slices.ContainsFunc(own, func(known objection) bool { return known.Path.Equal(path) && known.words == o.words })
		})
	}
	return found
}
