package impact

import (
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// keyArgumentsByName turns an object's lists of arguments back into the mappings that they are in v1beta1.
// The author of a mapping would not know an argument by its place in the converted list.
func (p *part) keyArgumentsByName(r role) {
	object := p.objects[r]
	for _, move := range model.Moves(manifest.String(object, kindPath)) {
		arguments := manifest.List(object, move.New)
		if move.Change != model.ToArgs || arguments == nil {
			continue
		}
		byName := map[string]any{}
		for _, argument := range arguments {
			name := manifest.String(argument, manifest.P("name"))
			byName[name] = manifest.String(argument, manifest.P("value"))
		}
		manifest.Set(object, move.New, byName)
	}
}
