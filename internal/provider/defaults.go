package provider

import (
	"cmp"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Default returns a decoded object as the mutating webhooks leave it. A default that cannot be told, because it is random or
// follows from an unknown value, is added to Unknown. The error is about an expression of a pack that failed.
func (w *Webhook) Default(object Object) (Object, error) {
	if !w.Mutates() {
		return object, nil
	}
	stored := w.subject(Object{runtime.DeepCopyJSON(object.Value), object.Version, slices.Clone(object.Unknown)})
	var err error
	encodes := false
	for _, p := range w.parts {
		d := defaulter{w.newSession(p, stored, nil), w}
		d.run(p.Defaults, nil, false)
		err, encodes = cmp.Or(err, d.err), encodes || p.Pack.EncodesUnchanged
	}
	encodes = encodes || len(stored.Unknown) > len(object.Unknown) || !reflect.DeepEqual(stored.Value, object.Value)
	if encodes && w.root != nil {
		if w.isConverted {
			w.dropEmptyValues(stored.Value["spec"], w.types.Types[w.root.Structs["spec"]])
		}
		w.addZeroValues(stored.Value, w.root)
	}
	// The API server prunes and defaults again after a webhook.
	stored.Value, _ = object.Version.Decode(stored.Value)
	return stored.Object, err
}

type defaulter struct {
	*session
	*Webhook
}

// run takes the steps at a path. With inDoubt, it is not known whether they are taken, so what they would write becomes unknown.
func (d defaulter) run(steps []*pack.Default, from manifest.Path, inDoubt bool) {
	for _, step := range steps {
		for _, path := range d.matches(step.Scope, from) {
			e := &evaluation{session: d.session, file: step.File, path: path, observations: new(observations)}
			if holds := e.holds(step.When); holds || e.sawUnknown {
				d.take(step, path, inDoubt || e.sawUnknown)
			}
		}
	}
}

func (d defaulter) take(step *pack.Default, at manifest.Path, inDoubt bool) {
	assign := func(a pack.Assignment, combine func(old, value any) any) {
		path := at.Child(a.Path...)
		e := &evaluation{session: d.session, file: step.File, path: at, observations: new(observations)}
		value := e.fillIn(a.Value.JSON, a.Value.Line)
		name, isString := value.(string)
		// A name with a placeholder in it shows by itself that it is unknown.
		isUnknown := inDoubt || e.sawUnknown && !placeholder.IsUnknown(name)
		if isUnknown {
			d.object.Unknown = append(d.object.Unknown, path)
		}
		switch old, _ := manifest.Get(d.object.Value, path); {
		case !d.canHold(path):
		case !isUnknown:
			manifest.Set(d.object.Value, path, combine(old, value))
		case isString && !inDoubt && old == nil:
			manifest.Set(d.object.Value, path, "") // the field is surely there, so a patch can replace it
		}
	}
	replace := func(_, value any) any { return value }
	for _, a := range step.Set {
		if d.isUnset(at.Child(a.Path...)) {
			assign(a, replace)
		}
	}
	for _, a := range step.Overwrite {
		assign(a, replace)
	}
	for _, a := range step.Append {
		assign(a, appended)
	}
	for _, path := range step.Remove {
		if inDoubt {
			d.object.Unknown = append(d.object.Unknown, at.Child(path...))
		} else {
			manifest.Delete(d.object.Value, at.Child(path...))
		}
	}
	d.run(step.Defaults, at, inDoubt)
}

func appended(old, item any) any {
	if items, isList := old.([]any); isList || old == nil {
		return append(items, item)
	}
	return old
}

func (d defaulter) isUnset(path manifest.Path) bool {
	value, _ := manifest.Get(d.object.Value, path)
	if value == nil || d.root == nil {
		return value == nil || value == ""
	}
	return isEmpty(value) && !d.isPointer(path)
}

// canHold reports whether a field can be written without losing a value of the wrong type above it, which the schema must report.
func (d defaulter) canHold(path manifest.Path) bool {
	above, _ := manifest.Get(d.object.Value, manifest.Present(d.object.Value, path.Parent()))
	return manifest.TypeName(above) == "object"
}
