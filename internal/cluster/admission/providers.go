package admission

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// store sets Stored to the decoded object with its provider's defaults. misspelled names the fields that decoding has dropped.
func (r *run) store(misspelled []string) {
	r.Stored = provider.Object{Value: r.Value, Version: r.Version, Unknown: slices.Clone(r.Unknown)}
	for _, standIn := range r.StandIns {
		r.Stored.Unknown = append(r.Stored.Unknown, standIn.Path)
	}
	for _, name := range misspelled[:min(len(misspelled), maxFaults)] {
		parent := manifest.ParseField(r.Object, name).Parent()
		for _, meant := range shape.FieldNames(shape.At(r.Version.Schema(), parent)) {
			if !manifest.Has(r.Value, parent.Child(meant)) {
				r.Stored.Unknown = append(r.Stored.Unknown, parent.Child(meant))
			}
		}
	}
	if r.kind == nil && !r.Partial {
		known := len(r.Stored.Unknown)
		r.Stored, r.DefaultsErr = r.Provider.Default(r.Stored)
		r.UnknownDefaults = r.Stored.Unknown[known:]
		r.Unknown = slices.Concat(r.Unknown, r.UnknownDefaults)
	}
}

// validateStored checks the schema of a provider's kind, after its mutating webhook as a cluster does.
func (r *run) validateStored() []Fault {
	var faults []Fault
	for _, fault := range faultsOf(Schema, r.Stored.Value, r.Version.Validate(r.Stored.Value)) {
		present := manifest.Present(r.Value, fault.Path)
		isInDefault := len(present) < len(fault.Path) && manifest.Has(r.Stored.Value, fault.Path[:len(present)+1])
		switch {
		case !isInDefault:
			faults = append(faults, fault)
		case r.Provider.IsProven():
			// What the webhook has put there is not enough, so the author must write the field.
			faults = append(faults, Fault{Stage: Schema, Type: field.ErrorTypeRequired, Path: fault.Path})
		}
	}
	return faults
}
