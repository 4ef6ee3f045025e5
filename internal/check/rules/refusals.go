package rules

import (
	"fmt"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/schema"
)

// refusal is one reason for which admission refuses the object.
type refusal struct {
	admission.Fault
	topic topic
	// covers lists the paths of the faults that the refusal stands for, such as all the fields that one mapping lacks.
	covers []manifest.Path
	// advice says what an unknown field was meant to be.
	advice advice
	// worker is the worker class that lacks a bootstrap template.
	worker *model.Worker
}

// topic is what a refusal is about. Each belongs to one rule.
type topic int

const (
	noTopic topic = iota // the refusal follows from another mistake, or may be due to a placeholder
	pastLimit
	unknownField
	missingFields
	wrongType
	invalidValue
	duplicateItem
	aboutMetadata
	brokenSchemaRule
	noBootstrap
	noClassBootstrap

	featureDisabled
	aboutVariableSchema
	aboutPatchSelector
	aboutPatch
	patchReadsUndeclared
	patchReadsRemovedBuiltin
	undeclaredVariable
	missingVariable
	unknownVariableField
	aboutVariableValue
	unknownWorkerClass
	versionNotInClass
	clusterNamesDiffer
	aboutReference
	aboutHealthCheck
	aboutKubeadmConfig
	aboutRollout
	aboutNaming
	aboutTaints
	aboutSelector
	aboutVersion
	aboutNetwork
	aboutReplicas
	aboutOtherFields
)

// eachRefusal makes a check that words each refusal of one topic.
func eachRefusal(wanted topic, explain func(*pass, refusal)) check {
	return func(p *pass) {
		for _, r := range p.refusals() {
			if r.topic == wanted {
				for _, i := range p.collect(func() { explain(p, r) }) {
					i.Refused, i.IsAbsence = r.covers, r.IsAbsence()
					noteSupplier(p, i, r.Fault)
					noteOwnCRD(i, p.Schema(p.object), r.Fault)
				}
			}
		}
	}
}

func (f *facts) isRefusedFor(topics ...topic) bool {
	return slices.ContainsFunc(f.refusals(), func(r refusal) bool { return slices.Contains(topics, r.topic) })
}

// faultSorter gives each fault its topic, and leaves out an absence that an earlier refusal accounts for.
type faultSorter struct {
	*facts
	faults []admission.Fault
	sorted []refusal
	// accountedFor lists the fields whose absence an earlier refusal explains, as a misspelled name does for the right one.
	accountedFor []manifest.Path
}

func (f *facts) sortFaults() []refusal {
	s := faultSorter{facts: f, faults: f.admission().Faults()}
	for _, absences := range []bool{false, true} {
		for _, fault := range s.faults {
			if fault.IsAbsence() == absences && (!absences || !s.isAccountedFor(fault.Path)) {
				s.add(fault)
			}
		}
	}
	return s.sorted
}

func (s *faultSorter) isAccountedFor(path manifest.Path) bool {
	return slices.ContainsFunc(s.accountedFor, path.Overlaps)
}

func (s *faultSorter) add(fault admission.Fault) {
	r := refusal{Fault: fault, covers: []manifest.Path{fault.Path}, worker: s.workerWithoutBootstrap(fault)}
	switch {
	case s.lacksBootstrap(fault):
		r.topic = noBootstrap
		s.accountedFor = append(s.accountedFor, fault.Path)
	case r.worker != nil:
		bootstrap := r.worker.Hub().Child("bootstrap")
		r.topic, r.covers = noClassBootstrap, []manifest.Path{fault.Path, s.view.Path(bootstrap), s.view.Path(bootstrap.Child("templateRef"))}
		s.accountedFor = append(s.accountedFor, s.view.Path(bootstrap))
	case fault.Stage == admission.Limit:
		r.topic = pastLimit
	case fault.Stage == admission.UnknownField:
		s.addUnknownField(unknownField, r)
		return
	case fault.Code == admission.VariableUnknownField:
		s.addUnknownVariableFields(r)
		return
	case fault.Stage == admission.Webhook:
		r.topic = s.webhookTopic(fault)
	case fault.IsMissing():
		r.topic, r.covers = missingFields, s.missingBeside(fault)
		s.accountedFor = append(s.accountedFor, r.covers...)
	default:
		r.topic = valueTopic(fault)
	}
	s.sorted = append(s.sorted, r)
}

func (s *faultSorter) addUnknownField(about topic, r refusal) {
	r.topic, r.advice = about, adviseOnField(s.facts, r.Path)
	s.accountedFor = append(s.accountedFor, r.advice.meant...)
	s.sorted = append(s.sorted, r)
}

// addUnknownVariableFields makes a refusal of each field that upstream lists in its one fault about a variable's value.
func (s *faultSorter) addUnknownVariableFields(r refusal) {
	value := model.VariableEntry(r.Path).Child("value")
	for _, name := range r.Args {
		if !placeholder.IsUnknown(name) {
			r.Path = value.Child(manifest.ParseField(s.get(value), name)...)
			s.addUnknownField(unknownVariableField, r)
		}
	}
}

// missingBeside returns the fields that are reported together with a missing one. Those that need words of their own are not.
func (s *faultSorter) missingBeside(fault admission.Fault) (missing []manifest.Path) {
	isSupplied := func(path manifest.Path) bool {
		_, operation := s.Supplier(s.object, path)
		return operation != nil
	}
	for _, other := range s.faults {
		if !other.IsMissing() || !other.Path.Parent().Equal(fault.Path.Parent()) || s.isAccountedFor(other.Path) {
			continue
		}
		if other.Path.Equal(fault.Path) || other.Path.Last() != "bootstrap" && !isSupplied(fault.Path) && !isSupplied(other.Path) {
			missing = append(missing, other.Path)
		}
	}
	return missing
}

func valueTopic(fault admission.Fault) topic {
	switch {
	case fault.IsWrongType():
		return wrongType
	case fault.Stage == admission.Rule:
		return brokenSchemaRule
	case fault.Type == field.ErrorTypeDuplicate:
		return duplicateItem
	case fault.Path.Under(manifest.P("metadata")):
		return aboutMetadata
	}
	return invalidValue
}

func explainObjectLimit(p *pass, r refusal) {
	p.report(p.at(r.Path), "the %s was not checked: %s", p.object.Kind, r.Text)
}

// noteSupplier tells the author of a template that the patch which would mend a fault comes too late.
func noteSupplier(p *pass, i *Issue, fault admission.Fault) {
	if _, isTemplate := p.templateRole(); !isTemplate || fault.Stage == admission.UnknownField || !fault.Path.Under(contract.TemplateSpec) {
		return
	}
	class, operation := p.Supplier(p.object, fault.Path)
	if operation == nil || len(operation.Target) > len(fault.Path) && !fault.IsAbsence() {
		return
	}
	i.adding("; patch %q sets it, but a template is validated as stored, before any patch", operation.Patch.Name).
		relate(valueOf(class, operation.Path.Child("path")), "the patch that sets it")
	if fault.IsMissing() && p.IsLeftToPatch(p.object, fault.Path) {
		i.adding(", so it passes only if the provider's webhook fills it in").as(finding.Warning)
	}
}

// noteOwnCRD names the file of a CRD that replaces a built-in one, since that file may be what is wrong.
func noteOwnCRD(i *Issue, version *schema.Version, fault admission.Fault) {
	if version != nil && fault.Stage != admission.Webhook && fault.Stage != admission.Limit {
		i.adding("%s", byOwnCRD(version.Kind))
	}
}

func byOwnCRD(kind *schema.Kind) string {
	if !kind.ReplacesBuiltin() || kind.SourceFile() == "" {
		return ""
	}
	return fmt.Sprintf(" (by the CRD in %s)", filepath.Base(kind.SourceFile()))
}
