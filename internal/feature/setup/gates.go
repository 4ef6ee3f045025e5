package setup

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

func (s *survey) readGate(root any, gate, dotted string, at locator) {
	value, _ := manifest.Get(root, manifest.P(dotted))
	if on, err := strconv.ParseBool(fmt.Sprint(value)); err == nil {
		s.stated.gates = append(s.stated.gates, gateStatement{gate, on, at(dotted)})
	}
}

func (s *survey) readGateVariables(root any, prefix string, at locator) {
	for _, gate := range config.FeatureGates {
		s.readGate(root, gate, prefix+config.UpstreamGates[gate].Variable, at)
	}
}

func (s *survey) stateGates(arguments []string, place string) {
	for gate, on := range config.GatesIn(arguments) {
		s.stated.gates = append(s.stated.gates, gateStatement{gate, on, place})
	}
}

// addGates writes only the gates that are stated, since a Secret or the environment may switch on any other.
func (s *survey) addGates() {
	for _, gate := range config.FeatureGates {
		stated := slices.DeleteFunc(slices.Clone(s.stated.gates), func(g gateStatement) bool { return g.name != gate })
		if _, isSet := s.written.FeatureGates[gate]; isSet || len(stated) == 0 {
			continue
		}
		// Of several management clusters, the most permissive draws no false error.
		chosen := stated[max(0, slices.IndexFunc(stated, func(g gateStatement) bool { return g.on }))]
		key := "featureGates." + gate
		if !chosen.on && s.dependsOn(key) {
			s.note("%s says that %s is off, but some objects need it, so it is left on; set %s: false if it is off", chosen.place, gate, key)
			continue
		}
		s.set(Setting{Key: key, Value: strconv.FormatBool(chosen.on), Reason: chosen.place + " says so"}, chosen.on)
	}
}

// dependsOn reports whether switching a gate off would bring errors. It is then likelier that something unseen switches it on.
func (s *survey) dependsOn(key string) bool {
	edited, err := config.Set(s.After, manifest.P(key), false)
	if err != nil {
		return false
	}
	on, off := s.under(s.After), s.under(edited)
	return s.errorsIn(off, off.Files()) > s.errorsIn(on, on.Files())
}
