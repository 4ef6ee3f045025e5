package subject

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Fate says what becomes of the object, as a predicate.
func (o Objection) Fate() string {
	if o.Controller {
		return "does not work"
	}
	return "is refused"
}

// Qualify adds what the objection depends on, and makes it a warning if there is any such thing.
func (o Objection) Qualify(i *rule.Issue) {
	i.Code = o.code
	if o.Gate != "" {
		i.Adding(" unless the provider runs with the feature gate %s, which is off by default", o.Gate)
	}
	if o.Caveat != "" {
		i.Adding("; %s", o.Caveat)
	}
	if i.As(finding.Error); !o.IsCertain() {
		i.As(finding.Warning)
	}
}

// writtenPath returns the faulty field. Where the author has left out a whole section above it, it returns what the rule has read
// last of the author's, which says more.
func (o Objection) writtenPath(written map[string]any) manifest.Path {
	if present := manifest.Present(written, o.Path); len(present) < len(o.Path)-1 {
		for _, read := range slices.Backward(o.Reads) {
			if manifest.Has(written, read) && len(read) > len(present) {
				return read
			}
		}
	}
	return o.Path
}

// PlaceIn returns the place of the objection in the object that it is about.
func (o Objection) PlaceIn(object *build.Object) rule.Place {
	path := o.writtenPath(object.Value)
	value, _ := manifest.Get(object.Value, path)
	return rule.Place{Object: object, Path: path, OnKey: o.OnKey || !rule.IsScalar(value)}
}

// OfferPackFix offers a pack's fix. It is never safe, since a provider's field may roll Machines.
func OfferPackFix(i *rule.Issue, object *build.Object, change *provider.Fix) {
	if change == nil || change.Path == nil {
		return
	}
	path, present := change.Path, manifest.Present(object.Value, change.Path)
	isWritten := len(present) == len(path)
	title := fmt.Sprintf("Set %s to %s", rule.Label(path), rule.Shown(change.Value))
	switch {
	case change.Value == nil && isWritten:
		i.Fix(rule.Unsafe, "Remove "+rule.Label(path), rule.Remove(object, path))
	case change.Value == nil:
	case isWritten:
		i.Fix(rule.Unsafe, title, rule.Replace(object, path, asFields(change.Value)))
	case !slices.ContainsFunc(path[len(present):], manifest.IsIndex):
		rest := path[len(present):]
		i.Fix(rule.Unsafe, title, rule.Insert(object, present,
			manifest.Field{Key: rest[0], Value: manifest.Nest(rest[1:], asFields(change.Value))}))
	}
}

// asFields gives the keys of a mapping an order.
func asFields(value any) any {
	mapping, isMapping := value.(map[string]any)
	if !isMapping {
		return value
	}
	fields := manifest.Fields{}
	for _, key := range manifest.Keys(mapping) {
		fields = append(fields, manifest.Field{Key: key, Value: asFields(mapping[key])})
	}
	return fields
}

// ReportObjection traces an objection to a generated object back to the variable, the patch or the template that it rests on.
// It returns nil if that is a made-up value.
func (t *Trial) ReportObjection(r *rule.Reporter, object *topology.Object, o Objection) *rule.Issue {
	subject := "the generated " + object.Kind()
	if o.CopyKind != "" {
		subject = fmt.Sprintf("each %s made from %s", o.CopyKind, subject)
	}
	message := fmt.Sprintf("%s %s: %s", subject, o.Fate(), o.Words)
	var i *rule.Issue
	if write, path := o.causeIn(object); write != nil {
		i = t.reportPatchedObjection(r, object, write, path, message)
	} else {
		i = t.reportUnpatchedObjection(r, object, o, message)
	}
	if i == nil {
		return nil
	}
	if o.Qualify(i); object.External {
		i.Adding(", unless the external patch mends it").As(finding.Warning)
	}
	return i
}

// causeIn returns the patch that wrote the faulty field, or else one of the fields that the rule has read, and that field.
func (o Objection) causeIn(object *topology.Object) (*topology.Write, manifest.Path) {
	if object.Slot == nil {
		return nil, nil
	}
	fields := slices.Concat(o.Reads, []manifest.Path{o.Path})
	for _, field := range slices.Backward(fields) {
		if path := object.ToTemplate(field); object.Writer(path) != nil {
			return object.Writer(path), path
		}
	}
	// A patch may also have added to a list or a map that the rule reads whole.
	for _, field := range slices.Backward(fields) {
		path := object.ToTemplate(field)
		if write := object.NearestWrite(path); write != nil && write.Path.Under(path) && len(path) > len(contract.TemplateSpec) {
			return write, write.Path
		}
	}
	return nil, nil
}

func (t *Trial) reportPatchedObjection(
	r *rule.Reporter, object *topology.Object, write *topology.Write, path manifest.Path, message string,
) *rule.Issue {
	operation, below := write.Operation, path[len(write.Path):]
	inputs := t.InputsAt(operation.ValuePath())
	if t.Cluster == nil && len(inputs) > 0 {
		return nil
	}
	i := r.Report(t.InClass(operation.ValuePath()), "after patch %s, %s", rule.Shown(operation.Patch.Name), message).About(operation.Path)
	if operation.Value != nil {
		i.At.Path = i.At.Path.Child(below...)
	} else if operation.Variable != "" && t.MoveToVariable(i, object, inputs[0].Child(below...)) {
		return i
	}
	t.ShowInputs(i, object, operation.ValuePath())
	return i
}

func (t *Trial) reportUnpatchedObjection(r *rule.Reporter, object *topology.Object, o Objection, message string) *rule.Issue {
	template := t.Class.Templates[object.Slot]
	fault := admission.Fault{Stage: admission.Webhook, Path: o.writtenPath(object.Value), OnKey: o.OnKey}
	at, found := t.PlaceOfSetting(GeneratedFault{Fault: fault, Object: object})
	if !found {
		return nil
	}
	i := r.Report(at, "%s", message)
	if at.Object == template && o.Fix != nil {
		OfferPackFix(i, template, &provider.Fix{Path: object.BeforePatches(object.ToTemplate(o.Fix.Path)), Value: o.Fix.Value})
	}
	return i
}
