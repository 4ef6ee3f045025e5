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
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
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
		{"TalosControlPlane", `{version: 1.33.1, rolloutStrategy: {type: OnDelete}}`, `{rolloutStrategy: {type: Rolling}}`, "RollingUpdate"},
		{"HetznerCluster", `{controlPlaneLoadBalancer: {enabled: true, region: fsn1}, controlPlaneEndpoint: {port: 443}}`,
			`{controlPlaneEndpoint: null}`, "the load balancer is never made"},
		{"HCloudMachine", `{imageName: node, type: cpx31}`, `{type: cpx41}`, "spec.type is immutable"},
		{"K0sControlPlane", `{version: v1.33.1+k0s.0}`, `{version: v1.35.0+k0s.0}`, "skips a minor version"},
		{"K0sControlPlane", `{updateStrategy: InPlace, k0sConfigSpec: {args: [--single]}}`, `{updateStrategy: Recreate}`, "--single"},
		{"K0sWorkerConfig", `{files: [{path: a, content: b}]}`, `{files: [{path: a, content: b}, {path: a, content: c}]}`, "earlier file"},
		{"K0sWorkerConfig", `{files: [{path: a, content: b}]}`, `{files: [{path: a}]}`, "exactly one of"},
		{"KubevirtMachineTemplate", `{template: {spec: {providerID: a}}}`, `{template: {spec: {providerID: b}}}`, "is immutable"},
		{"OCICluster", `{compartmentId: ocid1.a, region: us-phoenix-1}`, `{region: US West}`, "identifier"},
		{"OCICluster", `{compartmentId: ocid1.a}`, `{compartmentId: null}`, "is required"},
		{"OCIMachineTemplate", `{template: {spec: {shape: a, imageId: ocid1.a}}}`, `{template: {spec: {imageId: ubuntu}}}`, "an OCID"},
		{"InClusterIPPool", `{addresses: [10.0.0.5-10.0.0.9, 10.0.0.64/28], prefix: 24}`, `{addresses: [10.0.0.5, 10.0.1.5]}`, "one subnet"},
		{"GlobalInClusterIPPool", `{addresses: [10.0.0.5], gateway: 10.0.0.1}`, `{gateway: "fd00::1"}`, "another IP family"},
		{"HelmChartProxy", `{repoURL: "oci://charts.example/a"}`, `{repoURL: charts.example}`, "with its scheme"},
	} {
		kinds := builtin.Of(c.kind).Pack().Kinds
		group := kinds[slices.IndexFunc(kinds, func(k *pack.Kind) bool { return k.Name == c.kind })].Group
		sound, changed := merged(c.sound), merged(c.sound, c.change)
		const name = "v1alpha2"
		source := crd.Version{Name: name, Served: true, Schema: func(bool) ([]byte, error) { return json.Marshal(schemaOf(sound, changed)) }}
		catalog := schema.NewCatalog(crd.Bundle{Definitions: []*crd.Definition{{Group: group, Kind: c.kind, Versions: []crd.Version{source}}}})
		for _, version := range []*schema.Version{catalog.Version(group+"/"+name, c.kind), schema.Open(group+"/"+name, c.kind)} {
			if said := judgeChange(t, version, sound, changed); !strings.Contains(said, c.want) {
				t.Errorf("%s with %s gets %q, want %q; without a CRD: %t", c.kind, c.change, said, c.want, version.IsOpen())
			}
		}
	}
}

// judgeChange returns all that a pack says of an object which was sound before.
func judgeChange(t *testing.T, version *schema.Version, sound, changed map[string]any) (said string) {
	w := (*Packs)(nil).Webhook(version)
	old := Revision{sound, must(w.Default(Object{Value: sound, Version: version}))}
	current := Revision{changed, must(w.Default(Object{Value: changed, Version: version}))}
	if verdict := w.Create(old.Stored, nil); verdict.Faults != nil || verdict.Err != nil {
		t.Errorf("a sound %s gets %+v", version.Kind.Name, verdict)
	}
	for _, fault := range slices.Concat(w.Create(current.Stored, nil).Faults, w.Update(old, current, nil).Faults) {
		if said += fmt.Sprintln(fault.Path, cmp.Or(fault.Message, "is immutable")); fault.IsCertain() {
			t.Errorf("%s: a pack that is not proven is certain of %+v", version.Kind.Name, fault)
		}
	}
	return said
}

func TestARuleHoldsForItsReleases(t *testing.T) {
	version := schema.Providers().Version("infrastructure.cluster.x-k8s.io/v1beta2", "AWSMachine")
	if version == nil {
		t.Skip("the providers' CRDs are not packed; run `go generate ./schema`")
	}
	slow := Object{Value: merged(`{instanceType: a, rootVolume: {size: 8, type: gp3, throughput: 100}}`), Version: version}
	for pin, want := range map[string]string{
		"": "error", "v2.10.1": "", "v2.10.2": "error", "2.11.0": "error", "v2.13.0-rc.1": "error", "v2.14.0": "warning", "v2.0.0": "",
	} {
		got := ""
		for _, fault := range (&Packs{Releases: map[string]string{"infrastructure-aws": pin}}).Webhook(version).Create(slow, nil).Faults {
			got += map[bool]string{true: "error", false: "warning"}[fault.IsCertain()]
		}
		if got != want {
			t.Errorf("at %q: got %q, want %q", pin, got, want)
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
	for _, provider := range builtin.All() {
		for _, kind := range cmp.Or(provider.Pack(), &pack.Pack{}).Kinds {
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
