package setup

import (
	"maps"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

const operatorChart = "cluster-api-operator"

// readOperatorReleases reads the values of the Operator's chart, which need not have been fetched. They name the providers that
// it installs: early versions of the chart in one text for each type, and later ones in a mapping.
func (s *survey) readOperatorReleases() {
	for _, release := range s.units.Releases() {
		values, definition := release.ValuesGivenTo(operatorChart)
		if values == nil || s.isTestInput(definition.File) {
			continue
		}
		at := func(string) string { return s.lineOf(definition.File, definition.ValueSpan().Start) }
		for _, providerType := range []string{"core", "bootstrap", "controlPlane", "infrastructure", "ipam", "addon"} {
			specs := specsIn(values[providerType])
			for _, name := range manifest.Keys(specs) {
				spec := map[string]any{"fetchConfig": manifest.Map(values, manifest.Path{"fetchConfig", name})}
				maps.Copy(spec, manifest.Map(specs[name], nil))
				s.readProviderObject(map[string]any{"spec": spec}, providerType, name, at)
			}
		}
		for _, gate := range config.FeatureGates {
			s.readGate(values, gate, "manager.featureGates.core."+gate, at)
		}
	}
}

// specsIn returns the providers of one type by name. In a text they are NAME, NAME:VERSION or NAMESPACE:NAME:VERSION, with semicolons.
func specsIn(value any) map[string]any {
	list, isText := value.(string)
	if !isText {
		return manifest.Map(value, nil)
	}
	specs := map[string]any{}
	for entry := range strings.SplitSeq(list, ";") {
		parts := strings.Split(strings.TrimSpace(entry), ":")
		if parts = slices.Concat(parts[max(0, len(parts)-2):], []string{""}); parts[0] != "" {
			specs[parts[0]] = map[string]any{"version": parts[1]}
		}
	}
	return specs
}
