package provider

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// This file has the ways in which a provider's Go types show through its webhooks.

func copyOf(value any) any { return runtime.DeepCopyJSONValue(value) }

func (w *Webhook) isPointer(path manifest.Path) bool { return w.types.IsPointer(w.root, path) }

// addZeroValues writes the fields that Go encodes even when they are empty. They meet a CRD's "required", and patches can reach
// into them.
func (w *Webhook) addZeroValues(value any, of *pack.Type) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			w.addZeroValues(item, of)
		}
	case map[string]any:
		for name, encoded := range of.Always {
			var zero any
			if value[name] == nil && utiljson.Unmarshal(encoded, &zero) == nil {
				value[name] = zero
			}
		}
		for name, typeName := range of.Structs {
			w.addZeroValues(value[name], w.types.Types[typeName])
		}
		for name, typeName := range of.Maps {
			entries, _ := value[name].(map[string]any)
			for _, entry := range entries {
				w.addZeroValues(entry, w.types.Types[typeName])
			}
		}
	}
}

// dropEmptyValues removes what does not come back from a conversion to the webhook's version.
func (w *Webhook) dropEmptyValues(value any, of *pack.Type) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			w.dropEmptyValues(item, of)
		}
	case map[string]any:
		for name, child := range value {
			if typeName := of.Structs[name]; typeName != "" {
				w.dropEmptyValues(child, w.types.Types[typeName])
			}
			isKept := slices.Contains(of.Pointers, name) && (child == false || child == int64(0)) || slices.Contains(of.Parsed, name)
			if isEmpty(child) && !isKept {
				delete(value, name)
			}
		}
	}
}

// canonical returns a value in one spelling, so that two which a webhook takes for the same are equal. Where the type is not known,
// which is when of is nil, an empty value always counts as none.
func (w *Webhook) canonical(value any, of *pack.Type) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = w.canonical(item, of)
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for name, child := range value {
			switch {
			case of == nil:
				child = w.canonical(child, nil)
			case of.Structs[name] != "":
				child = w.canonical(child, w.types.Types[of.Structs[name]])
			case slices.Contains(of.Parsed, name):
				child = parsed(child)
			}
			if !isEmpty(child) || of != nil && w.keepsEmpty(of, name, child) {
				fields[name] = child
			}
		}
		return fields
	}
	return value
}

// keepsEmpty reports whether an empty value in a field differs from none.
func (w *Webhook) keepsEmpty(of *pack.Type, name string, value any) bool {
	typeName := manifest.TypeName(value)
	isCollection := typeName == "array" || typeName == "object" && of.Structs[name] == ""
	if w.isConverted {
		return value == false && slices.Contains(of.Pointers, name)
	}
	return value != nil && (slices.Contains(of.Pointers, name) || w.emptyDiffers && isCollection)
}

// parsed gives a duration or a quantity as a number.
func parsed(value any) any {
	switch value := value.(type) {
	case int64:
		return float64(value)
	case string:
		if duration, err := time.ParseDuration(value); err == nil {
			return duration.Seconds()
		}
		if quantity, err := resource.ParseQuantity(value); err == nil {
			return quantity.AsApproximateFloat64()
		}
	}
	return value
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == int64(0) || value == 0.0
}
