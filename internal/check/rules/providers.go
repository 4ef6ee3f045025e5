package rules

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// eachObjection makes the checks that report the objections of one source, to written objects and to generated ones.
func eachObjection(source objectionSource) []check {
	written := func(p *pass) {
		for _, o := range p.objections().list {
			if o.source == source {
				reportWritten(p, o)
			}
		}
	}
	generated := eachGenerated(func(p trialPass, object *topology.Object) {
		for _, o := range p.trial.objections[object] {
			if o.source == source {
				p.trial.reportObjection(p.reporter, object, o)
			}
		}
	})
	return []check{written, generated}
}

func reportWritten(p *pass, o objection) {
	i := p.report(o.placeIn(p.object), "%s", o.words).about(o.Path)
	if o.copyKind != "" {
		i.rewording("each %s made from this template %s: %s", o.copyKind, o.fate(), o.words)
	}
	i.onlyOnCreate = o.Only == pack.Create && o.copyKind == ""
	i.IsAbsence = !p.has(i.At.Path)
	o.qualify(i)
	offerPackFix(i, p.object, o.Fix)
}

func (o objection) fate() string {
	if o.Controller {
		return "does not work"
	}
	return "is refused"
}

// qualify adds what the objection depends on, and makes it a warning if there is any such thing.
func (o objection) qualify(i *Issue) {
	if o.Gate != "" {
		i.adding(" unless the provider runs with the feature gate %s, which is off by default", o.Gate)
	}
	if o.Caveat != "" {
		i.adding("; %s", o.Caveat)
	}
	if i.as(finding.Error); !o.IsCertain() {
		i.as(finding.Warning)
	}
}

// writtenPath returns the faulty field. Where the author has left out a whole section above it, it returns what the rule has read
// last of the author's, which says more.
func (o objection) writtenPath(written map[string]any) manifest.Path {
	if present := manifest.Present(written, o.Path); len(present) < len(o.Path)-1 {
		for _, read := range slices.Backward(o.Reads) {
			if manifest.Has(written, read) && len(read) > len(present) {
				return read
			}
		}
	}
	return o.Path
}

func (o objection) placeIn(object *build.Object) Place {
	path := o.writtenPath(object.Value)
	value, _ := manifest.Get(object.Value, path)
	return Place{Object: object, Path: path, OnKey: o.OnKey || !isScalar(value)}
}

// offerPackFix offers a pack's fix. It is never safe, since a provider's field may roll Machines.
func offerPackFix(i *Issue, object *build.Object, change *provider.Fix) {
	if change == nil || change.Path == nil {
		return
	}
	path, present := change.Path, manifest.Present(object.Value, change.Path)
	isWritten := len(present) == len(path)
	title := fmt.Sprintf("Set %s to %s", label(path), shown(change.Value))
	switch {
	case change.Value == nil && isWritten:
		i.fix(unsafe, "Remove "+label(path), remove(object, path))
	case change.Value == nil:
	case isWritten:
		i.fix(unsafe, title, replace(object, path, asFields(change.Value)))
	case !slices.ContainsFunc(path[len(present):], manifest.IsIndex):
		rest := path[len(present):]
		i.fix(unsafe, title, insert(object, present, manifest.Field{Key: rest[0], Value: manifest.Nest(rest[1:], asFields(change.Value))}))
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

// reportObjection traces an objection to a generated object back to the variable, the patch or the template that it rests on.
// It returns nil if that is a made-up value.
func (t *trial) reportObjection(r *reporter, object *topology.Object, o objection) *Issue {
	subject := "the generated " + object.Kind()
	if o.copyKind != "" {
		subject = fmt.Sprintf("each %s made from %s", o.copyKind, subject)
	}
	message := fmt.Sprintf("%s %s: %s", subject, o.fate(), o.words)
	var i *Issue
	if write, path := o.causeIn(object); write != nil {
		i = t.reportPatchedObjection(r, object, write, path, message)
	} else {
		i = t.reportUnpatchedObjection(r, object, o, message)
	}
	if i == nil {
		return nil
	}
	if o.qualify(i); object.External {
		i.adding(", unless the external patch mends it").as(finding.Warning)
	}
	return i
}

// causeIn returns the patch that wrote the faulty field, or else one of the fields that the rule has read, and that field.
func (o objection) causeIn(object *topology.Object) (*topology.Write, manifest.Path) {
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

func (t *trial) reportPatchedObjection(
	r *reporter, object *topology.Object, write *topology.Write, path manifest.Path, message string,
) *Issue {
	operation, below := write.Operation, path[len(write.Path):]
	inputs := t.inputsAt(operation.ValuePath())
	if t.cluster == nil && len(inputs) > 0 {
		return nil
	}
	i := r.report(t.inClass(operation.ValuePath()), "after patch %s, %s", shown(operation.Patch.Name), message).about(operation.Path)
	if operation.Value != nil {
		i.At.Path = i.At.Path.Child(below...)
	} else if operation.Variable != "" && t.moveToVariable(i, object, inputs[0].Child(below...)) {
		return i
	}
	t.showInputs(i, object, operation.ValuePath())
	return i
}

func (t *trial) reportUnpatchedObjection(r *reporter, object *topology.Object, o objection, message string) *Issue {
	template := t.class.Templates[object.Slot]
	fault := admission.Fault{Stage: admission.Webhook, Path: o.writtenPath(object.Value), OnKey: o.OnKey}
	at, found := t.placeOfSetting(generatedFault{Fault: fault, object: object})
	if !found {
		return nil
	}
	i := r.report(at, "%s", message)
	if at.Object == template && o.Fix != nil {
		offerPackFix(i, template, &provider.Fix{Path: object.BeforePatches(object.ToTemplate(o.Fix.Path)), Value: o.Fix.Value})
	}
	return i
}

// checkEmptyRequired finds a field that the CRD requires and the author has left out, which the provider's webhook lets in by
// writing an empty string there.
func checkEmptyRequired(p *pass) {
	spec := manifest.P("spec")
	if _, isTemplate := p.templateRole(); isTemplate {
		spec = contract.TemplateSpec
	}
	admitted := p.admission()
	if !admitted.IsWhole() || model.IsUpstream(p.object.Group(), p.object.Kind) {
		return
	}
	stored := admitted.Result.Stored
	for _, name := range shape.Constraints(p.schemaAt(spec)).Required {
		path := spec.Child(name)
		if value, _ := manifest.Get(stored.Value, path); value != "" || p.has(path) || slices.ContainsFunc(stored.Unknown, path.Under) {
			continue
		}
		if _, supplier := p.Supplier(p.object, path); supplier == nil && !p.isFilledInLater(path) {
			p.report(p.atKey(path), "%s is left out; the cluster accepts that only because the provider's webhook makes it empty", name).
				IsAbsence = true
		}
	}
}

// isFilledInLater reports whether a template's empty field gets a value in the object that is generated from it,
// or whether the pack fills it in once Cluster API has labelled the object.
func (f *facts) isFilledInLater(path manifest.Path) bool {
	if role, _ := f.templateRole(); role == model.ControlPlane && path.Equal(templateVersionPath) {
		return true
	}
	return slices.ContainsFunc(f.known(f.object.Group(), contract.GeneratedKind(f.object.Kind)), func(kind *pack.Kind) bool {
		return kind.HasDefaultFor(path.Last())
	})
}
