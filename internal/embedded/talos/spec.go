package talos

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/siderolabs/talos/pkg/machinery/config"
	"github.com/siderolabs/talos/pkg/machinery/config/machine"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Spec is that of a TalosConfig. The paths of its faults start there.
type Spec struct {
	GenerateType, TalosVersion, Data string
	ConfigPatches                    []map[string]any
	StrategicPatches                 []string
	Hostname                         struct{ Source string }
}

// Patches are those of a spec to which something unseen may add. Each must still decode.
type Patches Spec

// LaterPatches are those that a server adds to the configuration of whichever Machine it gets.
type LaterPatches Spec

const judge = "Talos's machinery"

// Read implements embedded.Text.
func (s Patches) Read() embedded.Reading {
	r := Spec(s).begin()
	r.decodeEach()
	return r.Reading
}

// Read implements embedded.Text.
func (s LaterPatches) Read() embedded.Reading {
	r := Spec(s).begin()
	if r.decodeEach(); r.Faults != nil {
		return r.Reading
	}
	alone := Spec(s)
	alone.TalosVersion = "v1.11"
	if alone.followEach(r.patches, r.isPartial, machine.TypeControlPlane).Faults != nil {
		r.Skip("its Talos patches work only if those of the Machine's bootstrap configuration prepare for them", embedded.TryOnNode)
	}
	return r.Reading
}

// Read implements embedded.Text.
func (s Spec) Read() embedded.Reading {
	r := s.begin()
	if r.decodeEach(); r.Faults != nil {
		return s.atItsVersion(r.Reading)
	}
	machineType, err := machine.ParseType(s.GenerateType)
	switch {
	case s.GenerateType == "none" && s.Data == "":
		r.refuse(manifest.P("generateType"), "with none, the provider needs the whole configuration under data")
	case s.GenerateType == "none":
		r.follow(nil)
	case embedded.IsOpaque(s.GenerateType):
		r.Skip("its generateType is not known", embedded.GiveValues)
	case s.GenerateType == "": // the schema has to say whether that will do
	case err != nil || machineType == machine.TypeUnknown:
		r.refuse(manifest.P("generateType"), "the provider has no such type").Suggest(s.GenerateType, generateTypes)
	default:
		r.Include(nil, s.followEach(r.patches, r.isPartial, machineType))
	}
	return s.atItsVersion(r.Reading)
}

var generateTypes = []string{"controlplane", "worker", "init", "join", "none"}

// atItsVersion doubts the unknown fields of a configuration for a later Talos.
func (s Spec) atItsVersion(r embedded.Reading) embedded.Reading {
	contract, err := config.ParseContractFromVersion(s.TalosVersion)
	return r.Map(func(f *embedded.Fault) {
		f.IsRefusal = f.IsRefusal && (err != nil || !contract.Greater(&linked) || !f.IsUnknownField)
	})
}

// followEach follows the patches from the base of the spec's version. If that is open, a fault must show with several.
func (s Spec) followEach(patches []*patch, isPartial bool, machineType machine.Type) embedded.Reading {
	from := func(contract config.VersionContract) embedded.Reading {
		r := &run{Reading: embedded.ReadBy(judge), patches: patches, isPartial: isPartial}
		b := base{contract: contract, machineType: machineType, hasHostname: s.Hostname.Source != ""}
		version, err := semver.NewVersion(strings.TrimLeft(s.TalosVersion, "v"))
		if b.hasHostname && hasSeveralDocuments(contract) && (err == nil && version.Minor() >= 12 || embedded.IsOpaque(s.TalosVersion)) {
			hostname := &patch{at: manifest.P("hostname.source")}
			_ = hostname.parse("{apiVersion: v1alpha1, kind: HostnameConfig, auto: 'off', hostname: machine}")
			b.hasHostname, r.patches = false, append(slices.Clip(patches), hostname)
		}
		generated, err := b.generated()
		if err != nil {
			return embedded.Unread("Talos's machinery cannot generate a configuration for its talosVersion", embedded.TryOnNode)
		}
		r.follow(generated)
		return r.Reading
	}
	if contract, err := config.ParseContractFromVersion(s.TalosVersion); err == nil && !embedded.IsOpaque(s.TalosVersion) {
		return from(*contract)
	} else if s.TalosVersion != "" && !embedded.IsOpaque(s.TalosVersion) {
		r := run{Reading: embedded.ReadBy(judge)}
		r.refuse(manifest.P("talosVersion"), "the provider takes only a version such as v1.11")
		return r.Reading
	}
	older := from(config.VersionContract{Major: 1, Minor: 11})
	if older.Faults != nil {
		oldest := from(config.VersionContract{Major: 1, Minor: 2})
		if len(oldest.Faults) == 0 {
			return embedded.Unread("its patches work only for some versions of Talos", "give talosVersion a value")
		}
	}
	hasJSON := slices.ContainsFunc(patches, (*patch).isJSON)
	switch {
	case older.Faults != nil && !hasJSON && len(from(linked).Faults) == 0:
		return embedded.Unread("its patches work only for some versions of Talos", "give talosVersion a value")
	case older.Faults != nil || s.TalosVersion != "":
		return older
	}
	return from(linked).Map(func(f *embedded.Fault) {
		f.IsRefusal, f.Message = false, "with no talosVersion the provider takes its newest, and from v1.12 on "+f.Message
	})
}

func hasSeveralDocuments(contract config.VersionContract) bool {
	return contract.Greater(config.TalosVersion1_11)
}

// begin parses the patches, in the order in which they are applied.
func (s Spec) begin() *run {
	r := &run{Reading: embedded.ReadBy(judge)}
	if s.GenerateType == "none" && s.Data != "" {
		r.addText(manifest.P("data"), s.Data)
	}
	for i, operation := range s.ConfigPatches {
		r.add(operationPatch(manifest.P("configPatches").Index(i), operation))
	}
	for i, source := range s.StrategicPatches {
		r.addText(manifest.P("strategicPatches").Index(i), source)
	}
	return r
}

func (r *run) addText(at manifest.Path, source string) {
	p, holes := &patch{at: at}, embedded.HolesIn(source)
	var parsed embedded.Reading
	p.written, parsed = embedded.ParseYAML(source, embedded.Talos, "the patch")
	r.Include(at, parsed)
	// A hole's word is only needed for the text to parse. A script among the files keeps its own variables.
	if parsed.Faults != nil || parsed.Outcome.IsSkipped() || p.parse(holes.AsWords()) != nil || len(p.written) != len(p.documents) {
		r.leaveOut()
	} else if holes.HasLines() && hasHoleAmongKeys(source, p.written) {
		r.leaveOut()
		r.add(p)
	} else {
		r.add(p)
	}
}

// hasHoleAmongKeys reports whether a hole that is alone on its line lies outside every string.
func hasHoleAmongKeys(source string, documents []*manifest.Document) bool {
	outside := []byte(source)
	for _, document := range documents {
		document.Root().Walk(nil, func(_ manifest.Path, node *manifest.Node, _ bool) {
			if node.Style == manifest.Block && strings.TrimSpace(node.Text) != "" {
				copy(outside[node.Span.Start:], strings.Repeat("x", node.Span.End-node.Span.Start))
			}
		})
	}
	return embedded.HolesIn(string(outside)).HasLines()
}

func (r *run) add(p *patch) {
	if !p.findHoles(p.roots()) {
		r.leaveOut()
	} else if p.documents != nil || !r.isPartial && p.at[0] != "data" {
		r.patches = append(r.patches, p)
	}
}

func (r *run) leaveOut() {
	if r.isPartial = true; r.Faults == nil {
		r.Skip("a part of its Talos patches is not known", embedded.GiveValues)
	}
}
