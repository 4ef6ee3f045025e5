package nodetext

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// decoder holds a value against a Go type. A library's decoder would stop at the first fault, and not say where it is.
type decoder struct {
	document *manifest.Document
	format   Format
	faults   []Fault
}

func (d *decoder) invalid(path manifest.Path, format string, args ...any) {
	message := fmt.Sprintf(format, args...) + ", so " + formats[d.format].failure
	d.faults = append(d.faults, Fault{Span: d.document.Locate(path).ValueSpan(), Message: message})
}

func (d *decoder) unknown(span text.Span, name string, parent reflect.Type, effect string) {
	fault := Fault{Span: span, IsUnknownField: true, Instead: text.Nearest(name, manifest.Keys(fieldsOf(parent)))}
	fault.Message = fmt.Sprintf("%s has no field %q, so %s", parent.Name(), name, effect)
	if fault.Instead != "" {
		fault.Message += fmt.Sprintf("; did you mean %q?", fault.Instead)
	}
	d.faults = append(d.faults, fault)
}

func (d *decoder) decode(path manifest.Path, value any, t reflect.Type) {
	t = withoutPointer(t)
	written, isString := value.(string)
	if value == nil || isString && IsOpaque(written) {
		return
	}
	_, isMap := value.(map[string]any)
	_, isList := value.([]any)
	if isLeaf(t) || isMap != (t.Kind() != reflect.Slice) || !isMap && !isList {
		if json.Unmarshal([]byte(manifest.JSON(value)), reflect.New(t).Interface()) != nil && !manifest.HoldsUnknown(value) {
			d.invalid(path, "%s must be %s", path.Field(), noun(t))
		}
		return
	}
	for _, segment := range manifest.Segments(value) {
		child, _ := manifest.Get(value, manifest.Path{segment})
		switch inner := typeAt(t, segment); {
		case IsOpaque(segment): // a strategic merge patch's directives begin with $ too
		case inner == nil:
			d.unknown(d.document.Locate(path.Child(segment)).KeySpan(), segment, t, "it is ignored")
		default:
			d.decode(path.Child(segment), child, inner)
		}
	}
}

// decodeOperations holds each operation of a JSON patch against the type that it patches.
func (d *decoder) decodeOperations(root reflect.Type) {
	if _, isList := d.document.Value.([]any); !isList {
		d.invalid(nil, "a patch of type json must be a list of operations")
	}
	for i, operation := range manifest.List(d.document.Value, nil) {
		at, t := manifest.Path{}.Index(i), root
		pointer := manifest.String(operation, manifest.Path{"path"})
		for _, segment := range manifest.ParsePointer(pointer) {
			parent := withoutPointer(t)
			if t = typeAt(parent, segment); t != nil {
				continue
			}
			if start := strings.LastIndex(pointer, segment); !isLeaf(parent) && !IsOpaque(pointer) && start >= 0 {
				d.unknown(d.document.Locate(at.Child("path")).Node.SpanOf(start, start+len(segment)), segment, parent,
					"this operation fails or does nothing")
			}
			break
		}
		if value, _ := manifest.Get(operation, manifest.Path{"value"}); t != nil && pointer != "" {
			d.decode(at.Child("value"), value, t)
		}
	}
}

func withoutPointer(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func isLeaf(t reflect.Type) bool {
	hasParts := t.Kind() == reflect.Struct || t.Kind() == reflect.Map || t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8
	return !hasParts || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// typeAt returns the type of a field or an item, or nil.
func typeAt(parent reflect.Type, segment string) reflect.Type {
	switch {
	case isLeaf(parent):
		return nil
	case parent.Kind() == reflect.Struct:
		return fieldsOf(parent)[segment]
	}
	return parent.Elem()
}

// knownFields keeps the results of fieldsOf.
var knownFields sync.Map

// fieldsOf returns the types of a struct's fields by their names in JSON.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if fields, known := knownFields.Load(t); known {
		return fields.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" && field.Anonymous {
			maps.Copy(fields, fieldsOf(withoutPointer(field.Type)))
		} else if name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	knownFields.Store(t, fields)
	return fields
}

func noun(t reflect.Type) string {
	switch {
	case t.Name() == "Duration" || t.Name() == "TimeOrMetaDuration":
		return "a duration with its unit, such as 90s"
	case t.Name() == "Quantity":
		return "a quantity, such as 500Mi"
	case t.Kind() == reflect.String:
		return "a string, in quotes if it looks like a number or a boolean"
	case t.Kind() == reflect.Bool:
		return "true or false, without quotes"
	case t.Kind() == reflect.Slice:
		return "a list"
	case !isLeaf(t):
		return "a mapping"
	case t.Kind() == reflect.Struct:
		return "a valid " + t.Name()
	case t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64:
		return "a number, without quotes"
	}
	return "a whole number, without quotes"
}
