package subject

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// NoteAssumption makes a warning of an issue that another release's CRD may not have, if the kind's CRD is only assumed.
func NoteAssumption(i *rule.Issue, kind *schema.Kind) {
	assumption := kind.Assumption()
	if assumption == nil {
		return
	}
	if i.As(finding.Warning).IsAssumed = true; assumption.Stated == "" {
		i.Adding(" (in the assumed %s; another release may have it, so pin yours)", assumption)
	} else {
		i.Adding(" (in %s; your %s may have it, but its CRD is not at hand)", assumption, assumption.Stated)
	}
}

// otherReleaseMayAllow reports whether a fault is a field or a value that a release may well add or remove.
func otherReleaseMayAllow(version *schema.Version, fault admission.Fault) bool {
	if len(fault.Path) < 2 || fault.Path[0] != "spec" || fault.Path.Parent().Equal(contract.TemplateSpec.Parent()) {
		return false // the API server and Cluster API's contracts fix these parts
	}
	if fault.Stage == admission.UnknownField {
		fields := shape.FieldNames(shape.At(version.Schema(), fault.Path.Parent()))
		isSlip := slices.ContainsFunc(fields, func(known string) bool { return text.IsSlip(fault.Path.Last(), known) })
		return !isSlip && !isOfOtherVersion(version, fault.Path, fields)
	}
	written, isString := fault.Value.(string)
	isSlip := func(known any) bool { return text.IsSlip(written, manifest.String(known, nil)) }
	return fault.Stage == admission.Schema && fault.Type == field.ErrorTypeNotSupported && isString && written != "" &&
		!slices.ContainsFunc(shape.Enum(shape.At(version.Schema(), fault.Path)), isSlip)
}

// isOfOtherVersion reports whether a field of one of Cluster API's own kinds is written as its other API version has it.
func isOfOtherVersion(version *schema.Version, path manifest.Path, siblings []string) bool {
	translate := model.ToV1Beta2
	if version.Name == model.V1Beta1 {
		translate = model.ToV1Beta1
	}
	target, move := translate(version.Kind.Name, path)
	isMoved := move != nil && (move.Change == model.Dropped || target != nil && shape.At(version.Schema(), target) != nil)
	isInReference := slices.Contains(siblings, "kind") && slices.Contains([]string{"apiVersion", "apiGroup", "namespace"}, path.Last())
	return version.Kind.IsBuiltin() && (isMoved || isInReference)
}
