package providers

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/cluster/target"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

const azureTemplate = `apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata: {name: nodes}
spec: {template: {spec: %s}}
`

// unitsOf returns a workspace of one file, with the recorded fields of a provider's kinds as its CRDs.
func unitsOf(on target.Target, pins []config.Provider, content string) *build.Units {
	settings := workspace.Settings{Config: &config.Config{Providers: pins}, Builtin: must(schema.Builtin()), Supplied: on.Catalog}
	return build.Of(workspace.NewSnapshot(settings, map[string]string{must(filepath.Abs("objects.yaml")): content}))
}

// Only here do the built-in packs meet the CRDs that they are proven on, and so give errors.
func TestProvenPacksInACheck(t *testing.T) {
	on := readRecord(t, "azure").target()
	const sound, tooLarge = `{vmSize: a, osDisk: {osType: Linux}}`, `{vmSize: a, osDisk: {diskSizeGB: 4096}}`
	for _, c := range []struct{ name, release, before, spec, want string }{
		{name: "sound", spec: sound},
		{name: "refused", spec: tooLarge, want: "error provider-rule"},
		{name: "pinned at the proven release", release: "v1.26.0", spec: tooLarge, want: "error provider-rule"},
		{name: "pinned at one that was compared", release: "v1.24.1", spec: tooLarge, want: "error provider-rule"},
		{name: "pinned at an older one", release: "v1.20.0", spec: tooLarge, want: "warning provider-rule"},
		{name: "the Machine gets its role from the webhook", spec: `{vmSize: a, osDisk: {}, identity: SystemAssigned}`},
		{name: "edited", before: sound, spec: `{vmSize: b, osDisk: {osType: Linux}}`, want: "error template-edited"},
		{name: "a default is written out", before: sound, spec: `{vmSize: a, osDisk: {}, networkInterfaces: [{privateIPConfigs: 1}]}`},
		{name: "mended", before: tooLarge, spec: sound},
	} {
		var pins []config.Provider
		if c.release != "" {
			pins = []config.Provider{{Name: "azure", Version: c.release}}
		}
		units, options := unitsOf(on, pins, fmt.Sprintf(azureTemplate, c.spec)), engine.Options{}
		if c.before != "" {
			options.Base = units.With(map[string]string{units.Files()[0].Path: fmt.Sprintf(azureTemplate, c.before)})
		}
		var found []string
		for _, f := range must(engine.Check(t.Context(), units, units.Files(), options)).Findings {
			found = append(found, fmt.Sprint(f.Severity, " ", f.Rule))
		}
		if got := strings.Join(found, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRandomDefaultCanBePatched(t *testing.T) {
	on := readRecord(t, "azure").target()
	template := must(yaml.YAMLToJSON(fmt.Appendf(nil, azureTemplate, `{vmSize: a, osDisk: {}}`)))
	var written object
	must(0, utiljson.Unmarshal(template, &written))
	result := ask(on, &mutant{Object: written}).Result
	if key := manifest.P("spec.template.spec.sshPublicKey"); !manifest.Has(must(result.Served(result.Stored.Version)), key) {
		t.Errorf("the stored template has no %s for a patch to replace", key)
	}
}

func BenchmarkMutant(b *testing.B) {
	recorded := readRecord(b, "azure")
	on := recorded.target()
	for i := 0; b.Loop(); i++ {
		ask(on, recorded.Mutants[i*101%len(recorded.Mutants)])
	}
}
