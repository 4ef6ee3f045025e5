package ide

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Definition returns where the name at an offset is declared. From a patch's path or selector, it leads into the selected templates.
func Definition(units *build.Units, file *workspace.File, offset int) (locations []Location) {
	if locations = valueLocations(units, file, offset, false); locations != nil {
		return locations
	}
	units, file = mended(units, file)
	for _, found := range occurrencesAt(units, file, offset) {
		if at := writtenAt(found.owner, found.declaration()); at.node != nil && !slices.Contains(locations, at.location()) {
			locations = append(locations, at.location())
		}
	}
	s := siteAt(units, file, offset)
	if s != nil && s.inPointer() && s.built.Unit.IsBuilt() {
		path, _ := s.pointerUpTo(offset)
		return []Location{{s.built.File.Path, s.built.Source().Locate(path).KeySpan()}}
	}
	if s != nil && locations == nil {
		locations = s.selected(units)
	}
	if s == nil || !s.inClass(operationPattern+".path") && !s.inClass(selectorPattern+".kind") {
		return locations
	}
	path := namePath
	if s.path.Last() == "path" {
		path = manifest.ParsePointer(manifest.String(s.object.Value, s.path))
	}
	for _, definition := range s.definitions() {
		for _, slot := range definition.Slots {
			for _, template := range units.Resolve(s.object.Unit, slot.Referent).Candidates {
				if at := keyLocation(template, path); !slices.Contains(locations, at) {
					locations = append(locations, at)
				}
			}
		}
	}
	return locations
}

// References returns the places that use the name at an offset.
func References(units *build.Units, file *workspace.File, offset int, withDeclaration bool) (locations []Location) {
	if locations = valueLocations(units, file, offset, true); locations != nil {
		return locations
	}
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
