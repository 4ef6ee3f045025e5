package describe

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Patch is one of the class's patches.
type Patch struct {
	Name, Description, EnabledIf string
	// Switches are the variables that EnabledIf reads.
	Switches []string
	// Extension names the runtime extension of an external patch.
	Extension string
	Writes    []Write
}

// Write is one operation of a patch.
type Write struct {
	Op, Pointer string
	// Kind is the selector's, and Templates are those that it matches.
	Kind      string
	Templates []*Template
	// Reads are the variables that the value is made from.
	Reads []string
}

func (d *describer) patches() (patches []*Patch) {
	for _, written := range d.class.Patches {
		field := func(hub string) string { return d.shown(d.class.View.String(d.class.View.Hub(written.Path).Dot(hub))) }
		patch := &Patch{
			Name: d.shown(written.Name), Description: field("description"), EnabledIf: strings.TrimSpace(d.shown(written.EnabledIf)),
			Switches: d.readsIn(written.Path.Child("enabledIf")), Extension: field("external.generatePatchesExtension"),
		}
		for _, definition := range written.Definitions {
			var templates []*Template
			for _, slot := range definition.Slots {
				templates = append(templates, d.templates[slot])
			}
			for _, operation := range definition.Operations {
				patch.Writes = append(patch.Writes, Write{
					Op: operation.Op, Pointer: d.shown(operation.Pointer), Kind: d.shown(definition.Kind), Templates: templates,
					Reads: d.readsIn(operation.Path),
				})
			}
		}
		patches = append(patches, patch)
	}
	return patches
}

// readsIn names the variables that an operation or a condition reads. A builtin is named by its whole path.
func (d *describer) readsIn(scope manifest.Path) (names []string) {
	for _, expression := range d.class.Inputs().Expressions {
		if !expression.Scope.Equal(scope) {
			continue
		}
		for _, read := range expression.Reads {
			if len(read.Path) == 0 {
				continue
			}
			name := read.Path[0]
			if name == model.Builtin {
				name = strings.Join(read.Path, ".")
			}
			if name = d.shown(name); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
