package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// merged lays some YAML specs over each other, as merge patches.
func merged(specs ...string) (object map[string]any) {
	encoded := []byte(`{"metadata": {"name": "demo", "namespace": "team"}}`)
	for _, spec := range specs {
		encoded = must(jsonpatch.MergePatch(encoded, must(yaml.YAMLToJSON([]byte("spec: "+spec)))))
	}
	must(0, utiljson.Unmarshal(encoded, &object))
	return object
}

// schemaOf returns a schema with just the fields of some values.
func schemaOf(values ...any) map[string]any {
	children := map[string][]any{}
	for _, value := range values {
		for _, segment := range manifest.Segments(value) {
			child, _ := manifest.Get(value, manifest.Path{segment})
			if manifest.IsIndex(segment) {
				segment = "*"
			}
			children[segment] = append(children[segment], child)
		}
	}
	s := map[string]any{"type": manifest.TypeName(values[0])}
	for name, all := range children {
		if name == "*" {
			s["items"] = schemaOf(all...)
		} else {
			manifest.Set(s, manifest.Path{"properties", name}, schemaOf(all...))
		}
	}
	return s
}

// The packs that are not proven have no mutants, so each gets a sound object, and a change that its provider's source refuses.
func TestPacksFromSource(t *testing.T) {
	for _, c := range []struct{ kind, sound, change, want string }{
		{"RKE2ControlPlane", `{replicas: 1, serverConfig: {cni: calico, cniMultusEnable: true}}`, `{serverConfig: {cni: null}}`, "needs a cni"},
		{"RKE2ControlPlaneTemplate", `{template: {spec: {registrationMethod: internal-first}}}`,
			`{template: {spec: {registrationMethod: internal-only-ips}}}`, "registrationMethod is immutable"},
		{"RKE2Config", `{agentConfig: {format: cloud-config}, files: [{encoding: gzip}]}`, `{agentConfig: {format: ignition}}`, "ignition"},
		{"TalosConfigTemplate", `{template: {spec: {generateType: join}}}`, `{template: {spec: {generateType: init}}}`, "is immutable"},
		{"TalosControlPlane", `{version: 1.33.1, rolloutStrategy: {type: OnDelete}}`, `{rolloutStrategy: {type: Rolling}}`, "RollingUpdate"},
		{"Metal3Machine", `{customDeploy: {method: ""}, image: {url: "http://a/b"}}`, `{image: {url: a/b}}`, "must be a URL"},
		{"Metal3DataTemplate", `{metaData: {strings: [{key: a}]}}`, `{metaData: {strings: [{key: b}]}}`, "is immutable"},
		{"HetznerCluster", `{controlPlaneLoadBalancer: {enabled: true, region: fsn1}, controlPlaneEndpoint: {port: 443}}`,
			`{controlPlaneEndpoint: null}`, "the load balancer is never made"},
		{"HCloudMachine", `{imageName: node, type: cpx31}`, `{type: cpx41}`, "spec.type is immutable"},
		{"ProxmoxCluster",
			`{externalManagedControlPlane: false, controlPlaneEndpoint: {host: 10.0.0.2}, ipv4Config: {addresses: [10.0.0.5-10.0.0.9]}}`,
			`{controlPlaneEndpoint: {host: 10.0.0.7}}`, "holds the address"},
		{"ProxmoxMachine", `{network: {networkDevices: [{name: net0, defaultIPv4: true, defaultIPv6: true}]}}`,
			`{network: {networkDevices: [{name: net1}]}}`, "leaves a gap"},
		{"GCPMachine", `{instanceType: n2d-standard-4, confidentialCompute: Enabled, onHostMaintenance: Terminate}`,
			`{instanceType: e2-small}`, "does not work on a e2-small"},
		{"GCPManagedMachinePool", `{scaling: {minCount: 1, maxCount: 3}}`, `{scaling: {minCount: 4}}`, "at least minCount"},
	} {
		kinds := builtin.Pack(builtin.ProviderOf(c.kind)).Kinds
		group := kinds[slices.IndexFunc(kinds, func(k *pack.Kind) bool { return k.Name == c.kind })].Group
		sound, changed := merged(c.sound), merged(c.sound, c.change)
		source := crd.Version{Name: "v1", Served: true, Schema: func(bool) ([]byte, error) { return json.Marshal(schemaOf(sound, changed)) }}
		catalog := schema.NewCatalog(crd.Bundle{Definitions: []*crd.Definition{{Group: group, Kind: c.kind, Versions: []crd.Version{source}}}})
		version := catalog.Version(group+"/v1", c.kind)
		w := (*Packs)(nil).Webhook(version)
		old := Revision{sound, must(w.Default(Object{Value: sound, Version: version}))}
		current := Revision{changed, must(w.Default(Object{Value: changed, Version: version}))}
		if verdict := w.Create(old.Stored, nil); verdict.Faults != nil || verdict.Err != nil {
			t.Errorf("a sound %s gets %+v", c.kind, verdict)
		}
		var said string
		for _, fault := range slices.Concat(w.Create(current.Stored, nil).Faults, w.Update(old, current, nil).Faults) {
			if said += fmt.Sprintln(fault.Path, cmp.Or(fault.Message, "is immutable")); fault.IsCertain() {
				t.Errorf("%s: a pack that is not proven is certain of %+v", c.kind, fault)
			}
		}
		if !strings.Contains(said, c.want) {
			t.Errorf("%s with %s gets %q, want %q", c.kind, c.change, said, c.want)
		}
	}
}

func TestBuiltinConditionsCompile(t *testing.T) {
	compiled := 0
	check := func(file string, conditions ...pack.Expression) {
		for _, condition := range conditions {
			if _, err := compile(source{text: cmp.Or(condition.Text, "true")}); err != nil {
				t.Errorf("%s:%d: %v", file, condition.Line, err)
			}
			compiled++
		}
	}
	var checkDefaults func([]*pack.Default)
	checkDefaults = func(defaults []*pack.Default) {
		for _, d := range defaults {
			check(d.File, d.When)
			checkDefaults(d.Defaults)
		}
	}
	for _, name := range builtin.Providers() {
		for _, kind := range cmp.Or(builtin.Pack(name), &pack.Pack{}).Kinds {
			checkDefaults(kind.Defaults)
			kind.Walk(func(chain []*pack.Rule) {
				check(chain[len(chain)-1].File, chain[len(chain)-1].When, chain[len(chain)-1].Refuse)
			})
		}
	}
	if compiled == 0 {
		t.Error("no pack has a rule")
	}
}
