package provider_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/clusterctl"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
)

func TestMistakesInATeamsPack(t *testing.T) {
	catalog := fixture.Load(t, t.TempDir()).Catalog()
	const machine, plane = "kind: ToyMachine, ", "kind: KubeadmConfig, group: bootstrap.cluster.x-k8s.io, "
	for kinds, want := range map[string]string{
		machine + "rules: [{at: spec.sise, message: m}]": `rules.0.at: no ToyMachine can have spec.sise; did you mean "size"?`,

		machine + "rules: [{at: spec, rules: [{at: [size, Size], message: m}]}]": "rules.0.rules.0.at: no ToyMachine can have spec.Size",

		machine + "rules: [{at: spec, immutable: [size.more]}]":                           "immutable: no ToyMachine can have spec.size.more",
		machine + "rules: [{at: spec, immutable: ., except: sise}]":                       "except",
		machine + "rules: [{at: spec, field: sise, message: m}]":                          "field",
		machine + "rules: [{at: spec.size, message: m, fix: {sibling: a, value: 1}}]":     "fix.sibling",
		machine + "rules: [{at: spec, refuse: has(self.sise), message: m}]":               "refuse",
		machine + "rules: [{at: spec.size, when: parent.sise == '', message: m}]":         "when",
		machine + "rules: [{message: '{{ spec.sise }}'}]":                                 "message",
		machine + "rules: [{message: '{{ spec. }}'}]":                                     "this is no expression",
		machine + "rules: [{refuse: cluster.spec.pasued, message: m}]":                    "no Cluster can have spec.pasued",
		machine + "rules: [{versions: [v1beta], immutable: spec}]":                        "versions",
		machine + "defaults: [{set: {spec.sise: a}}]":                                     "defaults.0.set",
		machine + "defaults: [{set: {spec: {sise: a}}}]":                                  "set.spec.sise",
		machine + "defaults: [{remove: spec.sise}]":                                       "remove",
		plane + "rules: [{refuse: 'spec.files.exists(f, f.pth == \"\")', message: m}]":    "spec.files.*.pth",
		plane + "rules: [{refuse: 'cel.bind(f, spec.files[0], f.pth == 1)', message: m}]": "spec.files.*.pth",
		plane + "rules: [{at: spec.files.path, message: m}]":                              "spec.files.path",
		machine + "needs: [{at: sise, message: m}]":                                       "needs.0.at",
		machine + "needs: [{refuse: cluster.spec.pasued && object.someFact, message: m}]": "no Cluster can have spec.pasued",
		machine + "facts: {big: spec.sise}":                                               "facts.big",
		machine + "references: [{at: imgae, kind: Secret}]":                               "references.0.at",
		"kind: ToyMachin":                      `did you mean "ToyMachine"?`,
		"kind: ToyMachine, group: toy.example": `did you mean "infrastructure.cluster.x-k8s.io"?`,

		// A list may serve several kinds or versions, and a kind without a CRD may have any field.
		"kind: ElsewhereMachine, rules: [{at: spec.any, message: m}]":                                             "",
		machine + "rules: [{use: shared}]}, {kind: ToyCluster, rules: [{use: shared}]":                            "",
		"kind: ToyCluster, rules: [{use: shared}]}, {kind: ElsewhereMachine, rules: [{use: shared}]":              "",
		plane + "rules: [{at: spec.clusterConfiguration.networking, message: only v1beta1 has it}]":               "",
		machine + "rules: [{at: metadata.labels.*, refuse: \"object.metadata.labels['a'] == self\", message: m}]": "",
	} {
		own, err := pack.Parse("own.yaml", "version: 1\ngroup: infrastructure.cluster.x-k8s.io\nkinds: [{"+kinds+"}]\n"+
			"rules: {shared: [{immutable: spec.size}]}")
		if err != nil {
			t.Fatal(err)
		}
		var said []string
		for _, mistake := range provider.Mistakes(own, catalog) {
			said = append(said, strings.Join(mistake.Entry, ".")+": "+mistake.Message)
		}
		if len(said) != min(len(want), 1) || !strings.Contains(fmt.Sprint(said), want) {
			t.Errorf("%s gives %q, want %q", kinds, said, want)
		}
	}
}

func TestBuiltinPacksFitTheBuiltinCRDs(t *testing.T) {
	fixture.NeedProviders(t)
	catalog := fixture.Load(t, t.TempDir()).Catalog()
	for _, known := range builtin.All() {
		for _, p := range slices.DeleteFunc([]*pack.Pack{known.Pack(), known.Needs()}, func(p *pack.Pack) bool { return p == nil }) {
			for _, mistake := range provider.Mistakes(p, catalog) {
				t.Errorf("%s: %s: %s", mistake.File, mistake.Entry, mistake.Message)
			}
		}
	}
	for _, kind := range schema.Providers().Kinds() {
		if known := builtin.Of(kind.Name); known.Name != kind.Assumption().Provider || kind.Versions[0].Err() != nil {
			t.Errorf("%s of %s belongs to %q by its name; %v", kind.Name, kind.Assumption(), known.Name, kind.Versions[0].Err())
		}
	}
}

func TestEachFolderAgreesWithItselfAndWithClusterctl(t *testing.T) {
	var labels []string
	for _, listed := range clusterctl.Providers() {
		labels = append(labels, listed.ManifestLabel(), listed.Name())
	}
	for _, known := range builtin.All() {
		if i := slices.IndexFunc(known.Labels, func(label string) bool { return !slices.Contains(labels, label) }); i >= 0 {
			t.Errorf("clusterctl has no %s", known.Labels[i])
		}
		p := known.Pack()
		if p != nil && p.ProvenOn != "" && !p.HoldsFor.Has(p.ProvenOn) {
			t.Errorf("%s does not hold for the release that it is proven on", known.Name)
		}
		if crds := known.CRDs; crds != nil && (crds.Version != known.Releases[0].Version || p != nil && p.ProvenOn+p.ReadAt != crds.Version) {
			t.Errorf("the CRDs, the pack and the newest release of %s are not all %s", known.Name, crds.Version)
		}
	}
}
