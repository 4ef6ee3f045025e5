// Package subject has what several families of rules divide between them: the refusals of an admission, references, the operations
// of patches, trials of a class, and the objections of packs and policies. Each is sorted once into typed cases, and each rule words
// its own.
//
// It knows no rule.
package subject

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Refusal is one reason for which admission refuses the object.
type Refusal struct {
	admission.Fault
	Topic Topic
	// Covers lists the paths of the faults that the refusal stands for, such as all the fields that one mapping lacks.
	Covers []manifest.Path
	// advice says what an unknown field was meant to be.
	advice Advice
	// Worker is the worker class that lacks a bootstrap template.
	Worker *model.Worker
}

// Topic is what a refusal is about. Each belongs to one rule.
type Topic int

// The topics of a refusal.
const (
	NoTopic Topic = iota // the refusal follows from another mistake, or may be due to a placeholder
	PastLimit
	UnknownField
	MissingFields
	WrongType
	InvalidValue
	DuplicateItem
	AboutMetadata
	BrokenSchemaRule
	NoBootstrap
	NoClassBootstrap

	FeatureDisabled
	AboutVariableSchema
	AboutPatchSelector
	AboutPatch
	PatchReadsUndeclared
	PatchReadsRemovedBuiltin
	UndeclaredVariable
	MissingVariable
	UnknownVariableField
	AboutVariableValue
	UnknownWorkerClass
	VersionNotInClass
	ClusterNamesDiffer
	AboutReference
	AboutHealthCheck
	AboutKubeadmConfig
	AboutRollout
	AboutNaming
	AboutTaints
	AboutSelector
	AboutVersion
	AboutNetwork
	AboutReplicas
	AboutOtherFields
)

// EachRefusal makes a check that words each refusal of one topic.
func EachRefusal(wanted Topic, explain func(*rule.Pass, Refusal)) rule.Check {
	return func(p *rule.Pass) {
		for _, r := range RefusalsOf(p) {
			if r.Topic == wanted {
				for _, i := range p.Collect(func() { explain(p, r) }) {
					i.Refused, i.IsAbsence = r.Covers, r.IsAbsence()
					i.Code, i.Refusal = i.Code+fmt.Sprint(r.Stage, r.Code, r.Type), r.Text
					noteSupplier(p, i, r.Fault)
					noteOwnCRD(i, p.Schema(p.Object), r.Fault)
					groupAtClass(p, i)
				}
			}
		}
	}
}

// groupAtClass lets the Clusters that one line of their class refuses in the same words be shown as one finding, on that line.
func groupAtClass(p *rule.Pass, i *rule.Issue) {
	if p.Object.Is("Cluster") && len(i.Related) > 0 && i.Related[0].At.Object != nil && i.Related[0].At.Object.Is("ClusterClass") {
		i.Group = &rule.Group{At: i.Related[0].At, Message: i.Message, Note: fmt.Sprintf("in Cluster %q", p.Object.Name)}
	}
}

// faultSorter gives each fault its topic, and leaves out an absence that an earlier refusal accounts for.
type faultSorter struct {
	*rule.Pass
	faults []admission.Fault
	sorted []Refusal
	// accountedFor lists the fields whose absence an earlier refusal explains, as a misspelled name does for the right one.
	accountedFor []manifest.Path
}

// RefusalsOf returns the reasons for which admission refuses the object, each with its topic.
var RefusalsOf = rule.Once(sortFaults)

func sortFaults(p *rule.Pass) []Refusal {
	s := faultSorter{Pass: p, faults: p.Admission().Faults()}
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
	r := Refusal{Fault: fault, Covers: []manifest.Path{fault.Path}, Worker: workerWithoutBootstrap(s.Pass, fault)}
	switch {
	case lacksBootstrap(s.Pass, fault):
		r.Topic = NoBootstrap
		s.accountedFor = append(s.accountedFor, fault.Path)
	case r.Worker != nil:
		bootstrap := r.Worker.Hub().Child("bootstrap")
		r.Topic, r.Covers = NoClassBootstrap, []manifest.Path{fault.Path, s.View.Path(bootstrap), s.View.Path(bootstrap.Child("templateRef"))}
		s.accountedFor = append(s.accountedFor, s.View.Path(bootstrap))
	case fault.Stage == admission.Limit:
		r.Topic = PastLimit
	case fault.Stage == admission.UnknownField:
		s.addUnknownField(UnknownField, r)
		return
	case fault.Code == admission.VariableUnknownField:
		s.addUnknownVariableFields(r)
		return
	case fault.Stage == admission.Webhook:
		r.Topic = webhookTopic(s.Pass, fault)
	case fault.IsMissing():
		r.Topic, r.Covers = MissingFields, s.missingBeside(fault)
		s.accountedFor = append(s.accountedFor, r.Covers...)
	default:
		r.Topic = valueTopic(fault)
	}
	s.sorted = append(s.sorted, r)
}

func (s *faultSorter) addUnknownField(about Topic, r Refusal) {
	r.Topic, r.advice = about, adviseOnField(s.Pass, r.Path)
	s.accountedFor = append(s.accountedFor, r.advice.meant...)
	s.sorted = append(s.sorted, r)
}

// addUnknownVariableFields makes a refusal of each field that upstream lists in its one fault about a variable's value.
func (s *faultSorter) addUnknownVariableFields(r Refusal) {
	value := model.VariableEntry(r.Path).Child("value")
	for _, name := range r.Args {
		if !placeholder.IsUnknown(name) {
			r.Path = value.Child(manifest.ParseField(s.Get(value), name)...)
			s.addUnknownField(UnknownVariableField, r)
		}
	}
}

// missingBeside returns the fields that are reported together with a missing one. Those that need words of their own are not.
func (s *faultSorter) missingBeside(fault admission.Fault) (missing []manifest.Path) {
	isSupplied := func(path manifest.Path) bool {
		_, operation := s.Supplier(s.Object, path)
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

func valueTopic(fault admission.Fault) Topic {
	switch {
	case fault.IsWrongType():
		return WrongType
	case fault.Stage == admission.Rule:
		return BrokenSchemaRule
	case fault.Type == field.ErrorTypeDuplicate:
		return DuplicateItem
	case fault.Path.Under(manifest.P("metadata")):
		return AboutMetadata
	}
	return InvalidValue
}

// noteSupplier tells the author of a template that the patch which would mend a fault comes too late.
func noteSupplier(p *rule.Pass, i *rule.Issue, fault admission.Fault) {
	if _, isTemplate := p.TemplateRole(); !isTemplate || fault.Stage == admission.UnknownField || !fault.Path.Under(contract.TemplateSpec) {
		return
	}
	class, operation := p.Supplier(p.Object, fault.Path)
	if operation == nil || len(operation.Target) > len(fault.Path) && !fault.IsAbsence() {
		return
	}
	i.Adding("; patch %q sets it, but a template is validated as stored, before any patch", operation.Patch.Name).
		Relate(rule.ValueOf(class, operation.Path.Child("path")), "the patch that sets it")
	if fault.IsMissing() && p.IsLeftToPatch(p.Object, fault.Path) {
		i.Adding(", so it passes only if the provider's webhook fills it in").As(finding.Warning)
	}
}

// noteOwnCRD names the file of a CRD that replaces a built-in one, or the release of one that is only assumed, since either may be
// what is wrong.
func noteOwnCRD(i *rule.Issue, version *schema.Version, fault admission.Fault) {
	if version != nil && fault.Stage != admission.Webhook && fault.Stage != admission.Limit {
		if _, field, isBound := strings.Cut(fault.Text, "boundary value must be of type integer with format int32 in "); isBound {
			i.Rewording("the CRD gives %s a bound that does not fit its own format, int32, so newer API servers refuse any value there", field).
				As(finding.Warning)
		}
		i.Adding("%s", ByOwnCRD(version.Kind))
		if version.Kind.Assumption() != nil && otherReleaseMayAllow(version, fault) {
			NoteAssumption(i, version.Kind)
		}
	}
}

// ByOwnCRD returns words that name the file of a CRD which replaces a built-in one, or "".
func ByOwnCRD(kind *schema.Kind) string {
	if !kind.ReplacesBuiltin() || kind.SourceFile() == "" {
		return ""
	}
	return fmt.Sprintf(" (by the CRD in %s)", filepath.Base(kind.SourceFile()))
}

// DataSecretName is the field by which a Machine takes its bootstrap data from a Secret.
const DataSecretName = "dataSecretName"

// lacksBootstrap reports whether a fault is that a Machine, or a template for one, has no bootstrap source.
func lacksBootstrap(p *rule.Pass, fault admission.Fault) bool {
	spec := model.MachineSpec(p.Object)
	return spec != nil && fault.Path.Equal(spec.Child("bootstrap")) && fault.IsAbsence() && p.Has(spec)
}

// workerWithoutBootstrap returns the worker class, if the fault is that it has no bootstrap template or has a dataSecretName.
func workerWithoutBootstrap(p *rule.Pass, fault admission.Fault) *model.Worker {
	if !p.Object.Is("ClusterClass") {
		return nil
	}
	for _, worker := range p.OwnClass().Workers {
		bootstrap, ref := p.View.Path(worker.Hub().Child("bootstrap")), p.View.Path(worker.Hub().Dot("bootstrap.templateRef"))
		if fault.Path.Equal(bootstrap.Child(DataSecretName)) || fault.IsAbsence() && (fault.Path.Equal(bootstrap) || fault.Path.Equal(ref)) {
			return &worker
		}
	}
	return nil
}

// NewReference returns a reference in the form that the object's kind and version take.
func NewReference(p *rule.Pass, apiVersion, kind, name string) manifest.Fields {
	group := manifest.Field{Key: "apiVersion", Value: apiVersion}
	if !p.View.Old && !p.Object.Is("ClusterClass") {
		name, _ := manifest.SplitAPIVersion(apiVersion)
		group = manifest.Field{Key: "apiGroup", Value: name}
	}
	return manifest.Fields{group, {Key: "kind", Value: kind}, {Key: "name", Value: name}}
}
