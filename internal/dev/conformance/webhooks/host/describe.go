package host

import (
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"
)

// description says how a kind's Go types encode. It has the form of a pack's types.json.
type description struct {
	Root  string             `json:"root"`
	Types map[string]*goType `json:"types"`
}

type goType struct {
	Always   map[string]json.RawMessage `json:"always,omitempty"`
	Pointers []string                   `json:"pointers,omitempty"`
	Parsed   []string                   `json:"parsed,omitempty"`
	Structs  map[string]string          `json:"structs,omitempty"`
	Maps     map[string]string          `json:"maps,omitempty"`
}

func describe(root reflect.Type) description {
	d := description{Types: map[string]*goType{}}
	d.Root = d.add(root)
	return d
}

func (d description) add(t reflect.Type) string {
	// The last three folders tell a provider's packages apart, and two releases of one type too.
	folders := strings.Split(t.PkgPath(), "/")
	folders = slices.DeleteFunc(folders[max(len(folders)-3, 0):], func(name string) bool { return name == "api" || len(name) > 14 })
	name := path.Join(folders...) + "." + t.Name()
	if d.Types[name] == nil {
		d.Types[name] = &goType{Always: map[string]json.RawMessage{}, Structs: map[string]string{}, Maps: map[string]string{}}
		d.addFields(d.Types[name], t)
	}
	return name
}

func (d description) addFields(described *goType, t reflect.Type) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous && isStruct(field.Type) {
			d.addFields(described, field.Type)
			continue
		}
		isObjects := name == "status" || field.Type.Name() == "ObjectMeta" && strings.HasSuffix(field.Type.PkgPath(), "meta/v1")
		if name == "" || name == "-" || isObjects {
			continue
		}
		kind := field.Type.Kind()
		isOmitted := strings.Contains(options, "omitzero") || strings.Contains(options, "omitempty") && kind != reflect.Struct
		switch zero, _ := json.Marshal(reflect.Zero(field.Type).Interface()); {
		case kind == reflect.Pointer:
			described.Pointers = append(described.Pointers, name)
		case !isOmitted && isStruct(field.Type):
			described.Always[name] = json.RawMessage("{}")
		case !isOmitted && string(zero) != "null":
			described.Always[name] = zero
		}
		element, nested := field.Type, described.Structs
		for element.Kind() == reflect.Pointer || element.Kind() == reflect.Slice || element.Kind() == reflect.Map {
			if element.Kind() == reflect.Map {
				nested = described.Maps
			}
			element = element.Elem()
		}
		if isStruct(element) {
			nested[name] = d.add(element)
		} else if element.Name() == "Duration" || element.Name() == "Quantity" {
			described.Parsed = append(described.Parsed, name)
		}
	}
}

// isStruct reports whether a type is encoded field by field. A quantity or a duration is not.
func isStruct(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())
}
