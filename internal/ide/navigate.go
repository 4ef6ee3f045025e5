package ide

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// Definition returns where the name at an offset is declared. From a patch's path or selector, it leads into the selected templates.
func Definition(units *build.Units, file *workspace.File, offset int) (locations []Location) {
	units, file = mended(units, file)
	for _, found := range occurrencesAt(units, file, offset) {
		if node := scalarAt(found.owner, found.declaration()); node != nil {
			locations = append(locations, Location{found.owner.File.Path, contentSpan(node)})
		}
	}
	s := siteAt(units, file, offset)
	if s == nil || !s.inClass(operationPattern+".path") && !s.inClass(selectorPattern+".kind") {
		return slices.Compact(locations)
	}
	path := namePath
	if s.path.Last() == "path" {
		path = manifest.ParsePointer(manifest.String(s.object.Value, s.path))
	}
	for _, definition := range s.definitions() {
		for _, slot := range definition.Slots {
			for _, template := range units.Resolve(s.object.Unit, slot.Referent).Candidates {
				if at := (Location{template.File.Path, template.Locate(path).KeySpan()}); !slices.Contains(locations, at) {
					locations = append(locations, at)
				}
			}
		}
	}
	return locations
}

// References returns the places that use the name at an offset.
func References(units *build.Units, file *workspace.File, offset int, withDeclaration bool) (locations []Location) {
	units, file = mended(units, file)
	at := occurrenceAt(units, file, offset)
	if at == nil {
		return nil
	}
	for _, found := range occurrencesOf(units, at.symbol) {
		if withDeclaration || !found.declares {
			locations = append(locations, found.location())
		}
	}
	return locations
}
