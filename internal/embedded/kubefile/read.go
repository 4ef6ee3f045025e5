package kubefile

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Use is what a file is for, as far as its name and the arguments that name it say.
type Use struct {
	Kind string
	// Patch is kubeadm's name for a type of patch, or "" for a whole object.
	Patch string
	// Minor is the latest of Kubernetes that reads the file, or 0 if that is not known.
	Minor int
}

// kindOf returns the kind of a document, or nil. Its header says which, and for a patch its use does.
func (u Use) kindOf(document any) *kind {
	group, _ := manifest.SplitAPIVersion(manifest.String(document, manifest.Path{"apiVersion"}))
	declared := findKind(func(k *kind) bool {
		return k.name == manifest.String(document, manifest.Path{"kind"}) && (k.group == group || k.name != Pod && k.name != "Policy")
	})
	if u.Patch == "" && (declared != nil || u.Kind == Pod) { // people keep other manifests beside the static Pods
		return declared
	}
	return findKind(func(k *kind) bool { return k.name == u.Kind })
}

// Schema returns that of a document in a file, or nil. For a JSON patch it is that of the patched object.
func (u Use) Schema(document any) *shape.Schema {
	if k := u.kindOf(document); k != nil {
		return k.schema()
	}
	return nil
}

// Documents returns those of one kind in a file.
func (u Use) Documents(content, kind string) []*manifest.Document {
	documents, _ := embedded.ParseYAML(content, embedded.FileContent, "")
	return slices.DeleteFunc(documents, func(d *manifest.Document) bool {
		k := u.kindOf(d.Value)
		return k == nil || k.name != kind || u.Patch == "json"
	})
}

// Read decodes a file. Its faults are refusals only if something is known to read it.
func Read(content string, use Use) embedded.Reading {
	noun := "the file"
	if k := findKind(func(k *kind) bool { return k.name == use.Kind }); k != nil {
		noun = k.noun
	}
	documents, r := embedded.ParseYAML(content, embedded.FileContent, noun)
	for _, document := range documents {
		d := decoder{kind: use.kindOf(document.Value), Reading: embedded.ReadBy("Kubernetes' decoder")}
		switch {
		case d.kind == nil:
		case use.Patch == "json":
			d.decodeOperations(document.Value)
		case use.Patch != "":
			d.decode(nil, nil, document.Value)
		default:
			d.decodeWhole(document.Value, use.Minor, embedded.HolesIn(content).HasLines())
		}
		r.Include(nil, d.InDocument(document))
	}
	if use.Kind == "" || use.Kind == Pod && use.Patch == "" { // the kubelet only leaves a static Pod out
		return r.Doubted()
	}
	return r
}

type decoder struct {
	*kind
	embedded.Reading
}

func (d *decoder) refuse(at manifest.Path, format string, args ...any) {
	d.AddAt(embedded.FileContent, at, format+", so %s", append(args, d.failure)...).IsRefusal = true
}

func (d *decoder) unknown(at manifest.Path, name string, parent *shape.Schema, effect string) *embedded.Fault {
	fault := d.AddAt(embedded.FileContent, at, "%s has no field %q, so %s", parent.Title, name, effect)
	fault.IsUnknownField = true
	fault.Suggest(name, shape.FieldNames(parent))
	return fault
}

func (d *decoder) decodeWhole(document any, minor int, mayLackLines bool) {
	var apiVersions []string
	versions := d.versions
	if minor > 0 && minor < d.retiredIn {
		versions = slices.Concat(versions, d.retired)
	}
	for _, version := range versions {
		apiVersions = append(apiVersions, strings.TrimPrefix(d.group+"/"+version, "/"))
	}
	for key, wanted := range []([]string){apiVersions, {d.name}} {
		at := manifest.Path{[]string{"apiVersion", "kind"}[key]}
		written := manifest.String(document, at)
		if !slices.Contains(wanted, written) && !embedded.IsOpaque(written) && (written != "" || !mayLackLines) && d.Faults == nil {
			d.refuse(at, "the %s of %s must be %s", at[0], d.noun, wanted[0])
		}
	}
	d.decode(nil, nil, document)
	if d.validate == nil || mayLackLines || slices.ContainsFunc(d.Faults, func(f embedded.Fault) bool { return f.IsRefusal }) {
		return
	}
	hasUnknownField := d.Faults != nil
	for _, refusal := range d.validate(document) {
		path := manifest.ParseField(document, refusal.Field)
		at := manifest.Present(document, path)
		if value, _ := manifest.Get(document, at); !embedded.HoldsOpaque(value) && (len(at) == len(path) || !hasUnknownField) {
			d.refuse(at, "%s's %s is refused (%s)", d.noun, refusal.Field, refusal.ErrorBody())
		}
	}
}

// try gives Kubernetes' decoder a document that has nothing but one value.
func (d *decoder) try(path manifest.Path, value any) (isUnknown bool, err error) {
	for depth := len(path) - 1; depth >= 0; depth-- {
		if parent := shape.At(d.schema(), path[:depth]); parent != nil && parent.Type == "array" {
			value = []any{value}
		} else {
			value = map[string]any{path[depth]: value}
		}
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return false, err
	}
	unknown, err := kjson.UnmarshalStrict(encoded, reflect.New(d.goType).Interface())
	return unknown != nil, err
}

// decode finds each part of a value that the decoder refuses, since that names only the first and has no positions.
// The value is written at one path, and belongs at another of the type.
func (d *decoder) decode(at, path manifest.Path, value any) {
	if isUnknown, err := d.try(path, value); !isUnknown && err == nil {
		return
	}
	emptied := value
	if _, isList := value.([]any); isList {
		emptied = []any{}
	} else if _, isMapping := value.(map[string]any); isMapping {
		emptied = map[string]any{}
	}
	switch isUnknown, err := d.try(path, emptied); {
	case embedded.IsOpaque(path.Last()): // a strategic merge patch's directives begin with $ too
	case isUnknown && d.isStrict:
		d.unknown(at, path.Last(), shape.At(d.schema(), path.Parent()), d.failure).OnKey = true
	case isUnknown:
		d.unknown(at, path.Last(), shape.At(d.schema(), path.Parent()), "it is ignored").OnKey = true
	case err == nil:
		for _, segment := range manifest.Segments(value) {
			child, _ := manifest.Get(value, manifest.Path{segment})
			d.decode(at.Child(segment), path.Child(segment), child)
		}
	case !embedded.IsOpaque(manifest.String(value, nil)):
		d.refuse(at, "%s must be %s", cmp.Or(path.Field(), d.noun), d.wantedAt(path))
	}
}

// wantedAt words a field's type. Durations and quantities are told from other strings by what they accept.
func (d *decoder) wantedAt(path manifest.Path) string {
	accepts := func(value any) bool {
		_, err := d.try(path, value)
		return err == nil
	}
	s := shape.At(d.schema(), path)
	switch {
	case s == nil:
		return "of another type"
	case s.Type == "boolean":
		return "true or false, without quotes"
	case s.Type == "integer":
		return "a whole number, without quotes"
	case s.Type != "string":
		return shape.Noun(s.Type)
	case accepts("word"):
		return "a string, in quotes if it looks like a number or a boolean"
	case accepts("90s"):
		return "a duration with its unit, such as 90s"
	case accepts("500Mi"):
		return "a quantity, such as 500Mi"
	}
	return "of another form"
}

// decodeOperations holds each operation of a JSON patch against the type that it patches.
func (d *decoder) decodeOperations(patch any) {
	if _, isList := patch.([]any); !isList {
		d.refuse(nil, "a patch of type json must be a list of operations")
	}
	for i, operation := range manifest.List(patch, nil) {
		at, pointer := manifest.Path{}.Index(i), manifest.String(operation, manifest.Path{"path"})
		path := manifest.ParsePointer(pointer)
		switch parent, depth := shape.Descend(d.schema(), path); {
		case embedded.IsOpaque(pointer) || pointer == "":
		case depth == len(path):
			value, _ := manifest.Get(operation, manifest.Path{"value"})
			d.decode(at.Child("value"), path, value)
		case parent.Title != "":
			fault := d.unknown(at.Child("path"), path[depth], parent, "this operation fails or does nothing")
			if start := len(path[:depth].Pointer()) + len("/"); start+len(path[depth]) <= len(pointer) {
				fault.Span = &text.Span{Start: start, End: start + len(path[depth])}
			}
		}
	}
}
