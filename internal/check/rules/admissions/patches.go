package admissions

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// checkEmptyPatches finds an empty list of definitions. The webhook only asks that the list be there, and the controller for an item.
func checkEmptyPatches(p *rule.Pass) {
	for _, patch := range p.OwnClass().Patches {
		path := patch.Path.Child("definitions")
		list := manifest.List(p.Object.Value, path)
		isRefused := slices.ContainsFunc(p.Admission().Faults(), func(fault admission.Fault) bool { return fault.Path.Overlaps(path) })
		if list != nil && len(list) == 0 && !patch.External && !isRefused && p.Object.IsWholeAt(patch.Path) {
			p.Report(p.At(path), "patch %q has no definitions, so no Cluster of the class reconciles; give it one, or remove it", patch.Name).
				Fix(rule.Unsafe, "Remove the patch", rule.Remove(p.Object, patch.Path))
		}
	}
}
