package subject

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// GeneratedFault is a reason for which a generated object is refused, with what brought it about.
type GeneratedFault struct {
	admission.Fault
	Object *topology.Object
	Cause  Cause
	// Write is the operation that is to blame, if one is.
	Write *topology.Write
	// mayBeMended marks a fault in an object that an external patch goes on to change.
	mayBeMended bool
}

// Cause is what has brought a generated object's fault about. Each belongs to one rule.
type Cause int

// The causes.
const (
	UnknownCause     Cause = iota // the fault may be due to what cannot be seen
	NeedlessMachines              // the class gives a managed control plane a machine template
	LackingMachines               // the class gives no machine template to a control plane that needs one
	PatchedPath
	PatchedValue
	UnpatchedSetting // a setting of the Cluster or the class, or a field of the template
)

// EachGeneratedFault makes a check that words each fault of a generated object that has one cause.
func EachGeneratedFault(wanted Cause, explain func(TrialPass, GeneratedFault)) rule.Check {
	return EachGenerated(func(p TrialPass, object *topology.Object) {
		for _, fault := range p.Trial.faults[object] {
			if fault.Cause == wanted {
				explain(p, fault)
			}
		}
	})
}

// admitGenerated sends each object of a trial through the cluster.
func admitGenerated(p *rule.Pass, t *Trial) {
	t.faults, t.Objections = map[*topology.Object][]GeneratedFault{}, map[*topology.Object][]Objection{}
	t.admitted = make(map[*topology.Object]analysis.Admission, len(t.Objects))
	for _, object := range t.Objects {
		admitted := p.AdmitGenerated(object, object.Value)
		t.admitted[object] = admitted
		for _, fault := range WithAppliedNulls(p, object, admitted.Faults()) {
			t.faults[object] = append(t.faults[object], FindCause(p, t, GeneratedFault{Fault: fault, Object: object}))
		}
		found := objectionsToGenerated(p, t, object, admitted)
		t.accounts = append(t.accounts, t.accountOf(object, admitted, found))
		if found.List != nil {
			t.Objections[object] = found.List
		}
	}
}

// FindCause returns a fault with its cause, and with the patch that is to blame.
func FindCause(p *rule.Pass, t *Trial, g GeneratedFault) GeneratedFault {
	isAboutMachines := g.Object.Slot != nil && g.Object.Slot.Role == model.ControlPlane &&
		(slices.Contains(g.Path, "machineTemplate") || slices.Contains(g.Path, "infrastructureRef"))
	switch {
	case isAboutMachines && g.Stage == admission.UnknownField && len(g.Path) == 2 && manifest.Has(t.Class.Object.Value, MachinesPath):
		g.Cause = NeedlessMachines
		return g
	case isAboutMachines && LacksMachines(p, t.Class):
		g.Cause = LackingMachines
		return g
	}
	g.Write = causingWrite(p, g)
	g.mayBeMended = g.Object.External && (g.Write == nil || g.Write.BeforeExternal)
	switch {
	case g.mayBeMended && (g.Write == nil || g.IsAbsence()):
		g.Cause = UnknownCause
	case g.Write == nil:
		g.Cause = UnpatchedSetting
	case g.Stage == admission.UnknownField && len(g.Object.ToTemplate(g.Path)) <= len(g.Write.Path):
		g.Cause = PatchedPath
	default:
		g.Cause = PatchedValue
	}
	return g
}

// causingWrite returns the operation that wrote the faulty value, or the nearest one if only the patches bring the fault about.
func causingWrite(p *rule.Pass, g GeneratedFault) *topology.Write {
	object := g.Object
	if object.Slot == nil || len(object.Writes) == 0 {
		return nil
	}
	path := object.ToTemplate(g.Path)
	if write := object.Writer(path); write != nil {
		return write
	}
	before := object.FromTemplate(object.BeforePatches(path))
	isSame := func(unpatched admission.Fault) bool { return unpatched.Path.Equal(before) }
	if slices.ContainsFunc(p.AdmitGenerated(object, object.Unpatched).Faults(), isSame) {
		return nil
	}
	return object.NearestWrite(path)
}

// ReportGenerated reports at some place that a generated object is refused.
func ReportGenerated(p TrialPass, at rule.Place, g GeneratedFault) *rule.Issue {
	i := p.Report(at, "the generated %s is refused: %s", g.Object.Kind(), rule.Describe(g.Path.String(), g.Fault, g.Object.Value)).
		As(finding.Error)
	i.IsAbsence, i.Refusal = g.IsAbsence(), g.Text
	noteOwnCRD(i, p.Catalog().Version(g.Object.APIVersion(), g.Object.Kind()), g.Fault)
	if g.mayBeMended {
		i.Adding(", unless the external patch mends it").As(finding.Warning)
	} else if g.IsNullField() && !admission.IsOwnMetadataMap(g.Path) &&
		p.Target().HasMutatingWebhook(g.Object.APIVersion(), g.Object.Kind()) {
		i.Adding(", unless the provider's webhook drops it").As(finding.Warning)
	}
	return i
}

// IsNullField reports whether the fault is a key whose value is null.
func (g GeneratedFault) IsNullField() bool {
	value, isSet := manifest.Get(g.Object.Value, g.Path)
	return g.IsWrongType() && isSet && value == nil && !manifest.IsIndex(g.Path.Last())
}

// MoveToVariable moves an issue from a patch that only carries a value over to the Cluster that sets it, which is the one to mend.
// It reports whether the Cluster does set it.
func (t *Trial) MoveToVariable(i *rule.Issue, object *topology.Object, input manifest.Path) bool {
	set := t.InCluster(object.SourceOf(input))
	if len(set.Path) == 0 || !manifest.Has(t.Cluster.Value, set.Path) {
		return false
	}
	i.Relate(i.At, "the patch that writes it").About(set.Path).At = set
	return true
}

// PlaceOfSetting picks, of the Cluster, the class and the template, the first that has the faulty field, or else the one that comes
// closest. It returns false if the fault is in a made-up name, version or number.
func (t *Trial) PlaceOfSetting(g GeneratedFault) (rule.Place, bool) {
	object := g.Object
	var candidates []rule.Place
	inCluster, inClass := object.Setting(g.Path)
	if inCluster != nil && t.Cluster != nil {
		candidates = append(candidates, t.InCluster(inCluster))
	} else if inCluster != nil && (inClass == nil || inCluster.Last() == "replicas") {
		return rule.Place{}, false
	}
	if inClass != nil {
		candidates = append(candidates, t.InClass(t.Class.View.Path(inClass)))
	}
	if object.Slot != nil {
		candidates = append(candidates, rule.ValueOf(t.Class.Templates[object.Slot], object.BeforePatches(object.ToTemplate(g.Path))))
	}
	if candidates == nil {
		candidates = append(candidates, t.InClass(t.Class.View.Path(object.InClass)))
	}
	unwritten := func(at rule.Place) int { return len(at.Path) - len(manifest.Present(at.Object.Value, at.Path)) }
	at := slices.MinFunc(candidates, func(a, b rule.Place) int { return unwritten(a) - unwritten(b) })
	if object.Slot != nil && unwritten(at) > 0 && g.IsAbsence() {
		at = candidates[len(candidates)-1]
	}
	at.OnKey = g.Stage == admission.UnknownField || g.OnKey
	return at, true
}

// WithAppliedNulls adds the nulls that patches have written. Each takes the place of what else is wrong with its field.
func WithAppliedNulls(p *rule.Pass, object *topology.Object, faults []admission.Fault) []admission.Fault {
	if len(object.Writes) == 0 {
		return faults
	}
	version := p.Catalog().Version(object.APIVersion(), object.Kind())
	if version == nil || version.Err() != nil {
		return faults
	}
	for _, write := range object.Writes {
		for _, null := range admission.AppliedNulls(version.Schema(), object.Value, object.FromTemplate(write.Path)) {
			admitted := p.AdmitGenerated(object, object.Value).Result
			isUnknown := slices.ContainsFunc(object.Unknown, object.ToTemplate(null.Path).Overlaps)
			if !isUnknown && (admitted == nil || !admitted.DropsNull(null.Path)) {
				follows := func(other admission.Fault) bool {
					return other.Path.Equal(null.Path) || other.IsEmpty() && other.Path.Equal(null.Path.Parent())
				}
				faults = append(slices.DeleteFunc(slices.Clone(faults), follows), null)
			}
		}
	}
	return faults
}
