package ide

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Hint is a label shown inside the text.
type Hint struct {
	Offset int
	Label  string
}

// Hints names, after each selector, the templates that it matches.
func Hints(units *build.Units, file *workspace.File) (hints []Hint) {
	units, file = mended(units, file)
	for _, object := range units.ObjectsIn(file) {
		if !object.Is("ClusterClass") {
			continue
		}
		for _, patch := range model.ReadClass(object.Object).Patches {
			for _, definition := range patch.Definitions {
				if at := object.Locate(definition.Path.Child("selector")); at.Found && !at.Shared && definition.Kind != "" {
					hints = append(hints, Hint{min(at.Key.Span.End+len(":"), len(file.Text)), matchLabel(definition.Slots)})
				}
			}
		}
	}
	return hints
}

func matchLabel(slots []*model.Slot) string {
	var names []string
	for _, slot := range slots {
		if name := placeholder.Restore(slot.Name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return "matches no template"
	}
	return "matches " + strings.Join(names, ", ")
}
