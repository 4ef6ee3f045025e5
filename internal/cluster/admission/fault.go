package admission

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Stage is the part of the cluster that refuses an object.
type Stage int

// The stages, from the most telling to the least.
const (
	UnknownField Stage = iota // strict field validation
	Schema                    // OpenAPI, list keys and metadata
	Conversion                // decoding into Cluster API's Go types
	Rule                      // a CEL rule of the CRD
	Webhook                   // Cluster API's own code
	Limit                     // none: the object is past one of capi-ls's limits
)

// Fault is one reason for refusing an object.
type Fault struct {
	Stage Stage
	Code  Code
	Args  []string
	Path  manifest.Path // in the object's own version; for a missing field, where it would be
	Hub   model.HubPath // the same in v1beta2, for a Webhook's fault
	Type  field.ErrorType
	Value any
	// Text is upstream's reason, to be shown to people. Code says what it means.
	Text string
	// OnKey marks a fault in a map's key, not in its value.
	OnKey bool
}

// IsMissing reports whether the fault is a field that is required and absent.
func (f Fault) IsMissing() bool { return f.Stage == Schema && f.Type == field.ErrorTypeRequired }

// IsEmpty reports whether the fault is a mapping with too few keys.
func (f Fault) IsEmpty() bool { return f.Stage == Schema && f.Code == TooFewKeys }

// IsAbsence reports whether the fault is that something is not there.
func (f Fault) IsAbsence() bool { return f.Type == field.ErrorTypeRequired || f.IsEmpty() }

// IsWrongType reports whether the fault is a value of the wrong type. A wrong format is not one.
func (f Fault) IsWrongType() bool { return f.Code == WrongType }

// IsStructural reports whether the fault lies in the object's shape, whatever its values are.
func (f Fault) IsStructural() bool {
	return f.Stage == UnknownField || f.IsMissing() || f.IsWrongType()
}

// LosesData reports whether part of what the author wrote, or meant to, is absent from the decoded object.
func (f Fault) LosesData() bool { return f.IsStructural() || f.Stage == Conversion || f.Stage == Limit }

func (f Fault) spansFields() bool { return f.Stage == Rule || f.Stage == Webhook }

// blocksRules reports whether the API server skips the CEL rules of an object with this fault.
func (f Fault) blocksRules() bool {
	switch f.Type {
	case field.ErrorTypeNotSupported, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid:
		return true
	}
	return f.LosesData()
}

// CheckValue returns the faults of a value alone against a part of a schema.
func CheckValue(s *shape.Schema, value any) []Fault {
	var faults []Fault
	decoded := runtime.DeepCopyJSONValue(value)
	for _, name := range shape.Decode(s, decoded) {
		faults = append(faults, Fault{Stage: UnknownField, Path: manifest.ParseField(value, name)})
	}
	return distinct(append(faults, faultsOf(Schema, decoded, shape.NewValidator(s).Validate(decoded))...), nil)
}

func faultsOf(stage Stage, validated any, errs field.ErrorList) []Fault {
	var faults []Fault
	for _, err := range errs {
		fault := Fault{Stage: stage, Type: err.Type, Value: err.BadValue}
		if err.Field != (*field.Path)(nil).String() {
			fault.Path = manifest.ParseField(validated, err.Field)
		} else if stage == Schema {
			fault.Path = manifest.ParseField(validated, fieldInMessage(err.Detail))
		}
		fault.recognise(fault.Path, err.Detail)
		if stage == Schema && fault.Path.Under(manifest.Path{"metadata"}) {
			fault.narrow(validated)
			fault.blameCopiedLabel(validated)
		}
		faults = append(faults, fault)
	}
	return faults
}

// narrow moves a fault from a map or a list to the key or the value in it that is at fault.
func (f *Fault) narrow(root any) {
	bad, ok := f.Value.(string)
	parent, _ := manifest.Get(root, f.Path)
	for _, segment := range manifest.Segments(parent) {
		if child, _ := manifest.Get(parent, manifest.Path{segment}); ok && (segment == bad && !manifest.IsIndex(bad) || child == any(bad)) {
			f.Path, f.OnKey = f.Path.Child(segment), child != any(bad)
			return
		}
	}
}

// blameCopiedLabel moves a fault in a label that a webhook has added to the field that the label copies.
func (f *Fault) blameCopiedLabel(root any) {
	if f.Path.Parent().Last() != "labels" || !strings.HasPrefix(f.Path.Last(), workspace.CoreGroup) {
		return
	}
	for _, source := range []manifest.Path{{"spec", "clusterName"}, {"metadata", "name"}} {
		if value, _ := manifest.Get(root, source); value != nil && value == f.Value {
			f.Path = source
			return
		}
	}
}

// distinct keeps one fault for each cause.
func distinct(faults, webhookFaults []Fault) []Fault {
	slices.SortStableFunc(faults, func(a, b Fault) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), slices.Compare(a.Path, b.Path)) })
	slices.SortStableFunc(webhookFaults, func(a, b Fault) int { return slices.Compare(a.Path, b.Path) })
	var kept []Fault
	for _, fault := range slices.Concat(faults[:min(len(faults), maxFaults)], webhookFaults[:min(len(webhookFaults), maxFaults)]) {
		if !slices.ContainsFunc(kept, fault.followsFrom) {
			kept = append(kept, fault)
		}
	}
	return kept
}

// maxFaults bounds the work on an object that is wrong throughout.
const maxFaults = 200

func rank(f Fault) int {
	if f.IsWrongType() {
		return -1
	}
	return int(f.Stage)
}

// followsFrom reports whether f would go away if cause were mended.
func (f Fault) followsFrom(cause Fault) bool {
	switch {
	case f.Stage == Webhook && cause.Stage == Webhook:
		bothMissing := f.Type == field.ErrorTypeRequired && cause.Type == f.Type
		bothEnds := f.Code == TimeoutsDiffer && cause.Code == f.Code // upstream reports each of the two fields
		return bothEnds || f.Path.Equal(cause.Path) && (!bothMissing || f.Text == cause.Text)
	case f.Stage == Webhook && cause.LosesData():
		return f.Path.Overlaps(cause.Path) || !cause.IsMissing() && f.Path.Under(cause.Path.Parent()) || f.readsOtherFields()
	case f.Stage == Webhook:
		return f.Path.Overlaps(cause.Path) || f.Path.Parent().Equal(cause.Path.Parent()) && f.Type == field.ErrorTypeRequired
	case cause.IsWrongType():
		return f.Path.Under(cause.Path)
	case cause.Stage == UnknownField:
		return f.Path.Equal(cause.Path) || f.IsEmpty() && f.Path.Equal(cause.Path.Parent())
	}
	return f.Path.Equal(cause.Path) || cause.IsEmpty() && f.IsMissing() && f.Path.Parent().Equal(cause.Path)
}

// readsOtherFields reports whether a webhook's fault compares its field with a far one, which may be the one that was lost.
func (f Fault) readsOtherFields() bool {
	switch f.Code {
	case ClusterNamesDiffer, TimeoutsDiffer, LabelsMissSelector, SelectsOtherCluster, NeedsOtherField,
		SelectorMatchesNothing, PatchReadsUndeclared, VariableRequired:
		return true
	}
	return f.Code == EmptySection && strings.HasSuffix(strings.ToLower(f.Path.Last()), "selector")
}

// hubPath returns where a path of the request's version is in v1beta2.
func (r *run) hubPath(path manifest.Path) model.HubPath {
	return model.View{Kind: r.Version.Kind.Name, Old: r.Version.Name == v1beta1}.Hub(path)
}
