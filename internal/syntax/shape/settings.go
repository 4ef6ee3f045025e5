package shape

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Fault is what is wrong with a field of one of capi-ls's own files.
type Fault struct {
	Path    manifest.Path
	OnKey   bool
	Message string
}

// Faults holds the settings in such a file to their schema, and takes out of them what does not fit.
func Faults(root *Schema, settings map[string]any) (faults []Fault) {
	written := runtime.DeepCopyJSON(settings)
	for _, name := range Decode(root, settings) {
		path := manifest.ParseField(written, name)
		message := fmt.Sprintf("unknown setting %q", path.String())
		if near := text.Nearest(path.Last(), FieldNames(At(root, path.Parent()))); near != "" {
			message += fmt.Sprintf("; did you mean %q?", near)
		}
		faults = append(faults, Fault{path, true, message})
	}
	for _, err := range NewValidator(root).Validate(settings) {
		path := manifest.ParseField(settings, err.Field)
		switch expected := At(root, path); {
		case err.Type == field.ErrorTypeRequired:
			faults = append(faults, Fault{Path: path, Message: path.String() + " is required"})
		case err.Type == field.ErrorTypeNotSupported:
			faults = append(faults, Fault{Path: path, Message: path.String() + ": " + err.Detail})
		case expected != nil && Enum(expected) == nil:
			faults = append(faults, Fault{Path: path, Message: path.String() + " must be " + Noun(expected.Type)})
		}
		manifest.Delete(settings, path)
	}
	return faults
}
