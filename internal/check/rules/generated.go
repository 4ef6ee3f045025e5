package rules

import (
	"cmp"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// generatedFault is a reason for which a generated object is refused, with what brought it about.
type generatedFault struct {
	admission.Fault
	object *topology.Object
	cause  cause
	// write is the operation that is to blame, if one is.
	write *topology.Write
	// mayBeMended marks a fault in an object that an external patch goes on to change.
	mayBeMended bool
}

type cause int

const (
	unknownCause     cause = iota // the fault may be due to what cannot be seen
	needlessMachines              // the class gives a managed control plane a machine template
	lackingMachines               // the class gives no machine template to a control plane that needs one
	patchedPath
	patchedValue
	unpatchedSetting // a setting of the Cluster or the class, or a field of the template
)

func eachGeneratedFault(wanted cause, explain func(trialPass, generatedFault)) check {
	return eachGenerated(func(p trialPass, object *topology.Object) {
		for _, fault := range p.trial.faults[object] {
			if fault.cause == wanted {
				explain(p, fault)
			}
		}
	})
}

// admitGenerated sends each object of a trial through the cluster.
func (f *facts) admitGenerated(t *trial) {
	t.faults, t.objections = map[*topology.Object][]generatedFault{}, map[*topology.Object][]objection{}
	for _, object := range t.Objects {
		admitted := f.AdmitGenerated(object, object.Value)
		for _, fault := range f.withAppliedNulls(object, admitted.Faults()) {
			t.faults[object] = append(t.faults[object], f.findCause(t, generatedFault{Fault: fault, object: object}))
		}
		found := f.objectionsToGenerated(t, object, admitted)
		if t.undecided = cmp.Or(t.undecided, found.undecided); found.list != nil {
			t.objections[object] = found.list
		}
	}
}

func (f *facts) findCause(t *trial, g generatedFault) generatedFault {
	isAboutMachines := g.object.Slot != nil && g.object.Slot.Role == model.ControlPlane &&
		(slices.Contains(g.Path, "machineTemplate") || slices.Contains(g.Path, "infrastructureRef"))
	switch {
	case isAboutMachines && g.Stage == admission.UnknownField && len(g.Path) == 2 && manifest.Has(t.class.Object.Value, machinesPath):
		g.cause = needlessMachines
		return g
	case isAboutMachines && lacksMachines(f, t.class):
		g.cause = lackingMachines
		return g
	}
	g.write = f.causingWrite(g)
	g.mayBeMended = g.object.External && (g.write == nil || g.write.BeforeExternal)
	switch {
	case g.mayBeMended && (g.write == nil || g.IsAbsence()):
		g.cause = unknownCause
	case g.write == nil:
		g.cause = unpatchedSetting
	case g.Stage == admission.UnknownField && len(g.object.ToTemplate(g.Path)) <= len(g.write.Path):
		g.cause = patchedPath
	default:
		g.cause = patchedValue
	}
	return g
}

// causingWrite returns the operation that wrote the faulty value, or the nearest one if only the patches bring the fault about.
func (f *facts) causingWrite(g generatedFault) *topology.Write {
	object := g.object
	if object.Slot == nil || len(object.Writes) == 0 {
		return nil
	}
	path := object.ToTemplate(g.Path)
	if write := object.Writer(path); write != nil {
		return write
	}
	before := object.FromTemplate(object.BeforePatches(path))
	isSame := func(unpatched admission.Fault) bool { return unpatched.Path.Equal(before) }
	if slices.ContainsFunc(f.AdmitGenerated(object, object.Unpatched).Faults(), isSame) {
		return nil
	}
	return object.NearestWrite(path)
}

func reportGenerated(p trialPass, at Place, g generatedFault) *Issue {
	i := p.report(at, "the generated %s is refused: %s", g.object.Kind(), describe(g.Path.String(), g.Fault, g.object.Value)).
		as(finding.Error)
	i.IsAbsence = g.IsAbsence()
	noteOwnCRD(i, p.Catalog().Version(g.object.APIVersion(), g.object.Kind()), g.Fault)
	if g.mayBeMended {
		i.adding(", unless the external patch mends it").as(finding.Warning)
	} else if g.isNullField() && !admission.IsOwnMetadataMap(g.Path) &&
		p.Target().HasMutatingWebhook(g.object.APIVersion(), g.object.Kind()) {
		i.adding(", unless the provider's webhook drops it").as(finding.Warning)
	}
	return i
}

// isNullField reports whether the fault is a key whose value is null.
func (g generatedFault) isNullField() bool {
	value, isSet := manifest.Get(g.object.Value, g.Path)
	return g.IsWrongType() && isSet && value == nil && !manifest.IsIndex(g.Path.Last())
}

func explainNeedlessMachines(p trialPass, g generatedFault) {
	reportGenerated(p, keyOf(p.trial.class.Object, machinesPath), g).adding("; a managed control plane takes no machineInfrastructure")
}

// explainLackingMachines matters where the class is not among the reported files. The check of the class says it better.
func explainLackingMachines(p trialPass, g generatedFault) {
	if p.trial.cluster != nil && !g.object.External {
		reportGenerated(p, keyOf(p.trial.class.Object, machinesPath), g).adding("; the class needs controlPlane.machineInfrastructure")
	}
}

func reportPatched(p trialPass, path manifest.Path, g generatedFault) *Issue {
	o := g.write.Operation
	i := reportGenerated(p, p.trial.inClass(path), g).about(o.Path)
	return i.rewording("after patch %s, %s", shown(o.Patch.Name), i.Message)
}

// showPatchContext points at what a faulty write was made from.
func (t *trial) showPatchContext(i *Issue, g generatedFault) {
	if path := g.object.ToTemplate(g.Path); !path.Under(g.write.Path) {
		i.relate(keyOf(t.class.Templates[g.object.Slot], g.object.BeforePatches(path)), "the template's own value")
	}
	t.showInputs(i, g.object, g.write.Operation.ValuePath())
}

func explainPatchedPath(p trialPass, g generatedFault) {
	i := reportPatched(p, g.write.Operation.Path.Child("path"), g)
	advisePath(p.facts, i, g.write.Operation)
	p.trial.showPatchContext(i, g)
}

func explainPatchedValue(p trialPass, g generatedFault) {
	t, o, path := p.trial, g.write.Operation, g.object.ToTemplate(g.Path)
	inputs := t.inputsAt(o.ValuePath())
	inValue, below := path.Under(g.write.Path), path[min(len(g.write.Path), len(path)):]
	if t.cluster == nil && len(inputs) > 0 && inValue && !g.IsStructural() && g.Code != admission.NotUnique {
		return // the made-up value may be all that is wrong
	}
	i := reportPatched(p, o.ValuePath(), g)
	if g.isNullField() && o.Value == nil && o.Variable == "" {
		i.adding("; no output reads as null, so quote a string, or leave the field out when it is empty")
	}
	switch {
	case inValue && o.Value != nil:
		i.At.Path, i.At.OnKey = i.At.Path.Child(below...), g.Stage == admission.UnknownField
	case inValue && o.Variable != "" && t.cluster != nil && !g.IsStructural() && g.Stage != admission.Rule:
		if t.moveToVariable(i, g.object, inputs[0].Child(below...)) {
			return
		}
	}
	t.showPatchContext(i, g)
}

// moveToVariable moves an issue from a patch that only carries a value over to the Cluster that sets it, which is the one to mend.
// It reports whether the Cluster does set it.
func (t *trial) moveToVariable(i *Issue, object *topology.Object, input manifest.Path) bool {
	set := t.inCluster(object.SourceOf(input))
	if len(set.Path) == 0 || !manifest.Has(t.cluster.Value, set.Path) {
		return false
	}
	i.relate(i.At, "the patch that writes it").about(set.Path).At = set
	return true
}

func explainUnpatched(p trialPass, g generatedFault) {
	t, slot := p.trial, g.object.Slot
	at, found := t.placeOfSetting(g)
	mayBeFilledIn := slot != nil && g.IsMissing() && !model.IsUpstream(slot.Group, slot.Kind) &&
		!p.Target().KnowsDefaults(g.object.APIVersion(), g.object.Kind())
	// A field that the template's own schema does not require is, as a rule, one that the provider fills in.
	isFilledIn := mayBeFilledIn && p.Target().MayFillIn(slot.APIVersion, slot.Kind) &&
		!p.IsLeftToPatch(t.class.Templates[slot], g.object.ToTemplate(g.Path))
	if !found || isFilledIn {
		return
	}
	i := reportGenerated(p, at, g)
	if mayBeFilledIn {
		i.adding(", unless the provider's webhook fills it in").as(finding.Warning)
	}
	if t.cluster != nil && g.Code == admission.TooFewReplicas && at.Object != t.cluster {
		i.relate(t.inCluster(g.object.InCluster.Child("replicas")), "the replicas of Cluster %q", t.cluster.Name)
	}
}

// placeOfSetting picks, of the Cluster, the class and the template, the first that has the faulty field, or else the one that comes
// closest. It returns false if the fault is in a made-up name, version or number.
func (t *trial) placeOfSetting(g generatedFault) (Place, bool) {
	object := g.object
	var candidates []Place
	inCluster, inClass := object.Setting(g.Path)
	if inCluster != nil && t.cluster != nil {
		candidates = append(candidates, t.inCluster(inCluster))
	} else if inCluster != nil && (inClass == nil || inCluster.Last() == "replicas") {
		return Place{}, false
	}
	if inClass != nil {
		candidates = append(candidates, t.inClass(t.class.View.Path(inClass)))
	}
	if object.Slot != nil {
		candidates = append(candidates, valueOf(t.class.Templates[object.Slot], object.BeforePatches(object.ToTemplate(g.Path))))
	}
	if candidates == nil {
		candidates = append(candidates, t.inClass(t.class.View.Path(object.InClass)))
	}
	unwritten := func(at Place) int { return len(at.Path) - len(manifest.Present(at.Object.Value, at.Path)) }
	at := slices.MinFunc(candidates, func(a, b Place) int { return unwritten(a) - unwritten(b) })
	if object.Slot != nil && unwritten(at) > 0 && g.IsAbsence() {
		at = candidates[len(candidates)-1]
	}
	at.OnKey = g.Stage == admission.UnknownField || g.OnKey
	return at, true
}

// checkNaming finds a naming template that fails for a Cluster. The class's webhook tries each only with sample names.
func checkNaming(p *pass) {
	s := p.simulation()
	if s.Result == nil {
		return
	}
	if shared := s.SharedName; shared != nil {
		at := valueOf(s.Class.Object, s.Class.View.Path(shared.InClass))
		p.report(at, "the naming template fails %s, so one overwrites the other", shared.Reason).as(finding.Warning).Cluster = p.object
	}
	if !s.GeneratorFails {
		return
	}
	for _, failure := range s.NamingFailures {
		at := valueOf(s.Class.Object, s.Class.View.Path(failure.InClass))
		i := p.report(at, "the naming template fails %s, so nothing is generated", failure.Reason)
		i.Cluster, i.isAboutNewNames = p.object, true
	}
}

func checkGenerator(p *pass) {
	if s := p.simulation(); s.GeneratorFails && s.Result == nil {
		p.report(ClassNameOf(p.object), "the topology controller cannot generate this Cluster: %s", s.Detail).
			relate(NameOf(s.Class.Object), "its class")
	}
}
