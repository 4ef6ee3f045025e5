package talos

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/siderolabs/talos/pkg/machinery/config"
	"github.com/siderolabs/talos/pkg/machinery/config/configloader"
	"github.com/siderolabs/talos/pkg/machinery/config/configpatcher"
	"github.com/siderolabs/talos/pkg/machinery/config/machine"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// asProvider calls the machinery once, on the texts as they are, in the order of the provider and then of the node.
func asProvider(t *testing.T, s Spec) error {
	contract, _ := config.ParseContractFromVersion(s.TalosVersion)
	machineType, _ := machine.ParseType(s.GenerateType)
	data, err := base{contract: *contract, machineType: machineType}.generated()
	if err != nil {
		t.Fatal(err)
	}
	sources := s.StrategicPatches
	if s.ConfigPatches != nil {
		operations, _ := json.Marshal(s.ConfigPatches)
		sources = append([]string{string(operations)}, sources...)
	}
	var patches []configpatcher.Patch
	for _, source := range sources {
		patch, err := configpatcher.LoadPatch([]byte(source))
		if err != nil {
			return err
		}
		patches = append(patches, patch)
	}
	output, err := configpatcher.Apply(configpatcher.WithBytes(data), patches)
	if err == nil {
		data, err = output.Bytes()
	}
	if err != nil {
		return err
	}
	loaded, err := configloader.NewFromBytes(data)
	if err == nil {
		_, err = loaded.Validate(anyNode{})
	}
	return err
}

var soundPatches = []string{
	"machine:\n  install:\n    disk: /dev/vda\n    wipe: false\n",
	"machine:\n  network:\n    interfaces:\n    - interface: eth0\n      mtu: 1500\n      addresses:\n      - 192.0.2.4/24\n",
	"machine:\n  kubelet:\n    extraArgs:\n      v: 2\n    nodeIP:\n      validSubnets:\n      - 192.0.2.0/24\n",
	"machine:\n  time:\n    bootTimeout: 2m\n  nodeLabels:\n    rack: r1\n",
	"cluster:\n  network:\n    dnsDomain: example.com\n    cni:\n      name: none\n",
	"apiVersion: v1alpha1\nkind: KmsgLogConfig\nname: remote\nurl: tcp://192.0.2.9:514\n",
	"machine:\n  features:\n    hostDNS:\n      enabled: true\n---\n" +
		"apiVersion: v1alpha1\nkind: WatchdogTimerConfig\ndevice: /dev/watchdog0\n",
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func mutate(r *rand.Rand, patch string) string {
	lines := strings.Split(strings.TrimSpace(patch), "\n")
	at := r.IntN(len(lines))
	key, _, hasValue := strings.Cut(lines[at], ": ")
	switch choice := r.IntN(4); {
	case choice == 0:
		lines[at] = strings.Replace(lines[at], ":", "x:", 1)
	case choice == 1:
		lines = slices.Delete(lines, at, at+1)
	case hasValue:
		lines[at] = key + ": " + pick(r, "word", "7", "off", "[a]", "{a: b}", "''", "a b!", "{$patch: delete}", "0x10", "~")
	default:
		lines[at] = "  " + lines[at]
	}
	return strings.Join(lines, "\n") + "\n"
}

func randomSpec(r *rand.Rand) Spec {
	s := Spec{GenerateType: pick(r, "worker", "controlplane"), TalosVersion: pick(r, "v1.4", "v1.9", "v1.11", "v1.11", "v1.12")}
	for range r.IntN(3) * r.IntN(2) {
		s.ConfigPatches = append(s.ConfigPatches, map[string]any{
			"op": pick(r, "add", "add", "replace", "remove"),
			"path": pick(r, "/machine/install/disk", "/machine/install/disk", "/machine/certSANs/-", "/machine/time/servers", "/machine/typo",
				"/cluster/proxy", "/machine/sysctls"),
			"value": pick[any](r, "word", "word", map[string]any{"disabled": true}, []any{"a"}),
		})
	}
	for _, i := range r.Perm(len(soundPatches))[:1+r.IntN(2)] {
		s.StrategicPatches = append(s.StrategicPatches, pick(r, soundPatches[i], mutate(r, soundPatches[i])))
	}
	return s
}

func TestAgainstTheMachinery(t *testing.T) {
	r, refused := rand.New(rand.NewPCG(24, 1)), 0
	const cases = 400
	for range cases {
		s := randomSpec(r)
		err, reading := asProvider(t, s), s.Read()
		if (err != nil) != (reading.Faults != nil) || reading.Outcome.IsSkipped() {
			t.Errorf("%+q\nthe machinery: %v\nhere: %+v", s, err, reading)
		}
		if err != nil {
			refused++
		}
		for _, fault := range reading.Faults {
			if len(fault.Path) == 0 || fault.Path[0] != "configPatches" && fault.Path[0] != "strategicPatches" {
				t.Errorf("%+q: no patch is blamed: %+v", s, fault)
			}
		}
	}
	if t.Logf("%d of %d are refused", refused, cases); refused < cases/4 || refused > cases*3/4 {
		t.Errorf("the cases are lopsided")
	}
}

func TestPlaceholderCausesNothing(t *testing.T) {
	for _, patch := range soundPatches {
		lines := strings.Split(patch, "\n")
		for at, line := range lines {
			start := strings.LastIndex(line, " ") + 1
			if strings.HasSuffix(line, ":") || start == 0 {
				continue
			}
			holed := slices.Clone(lines)
			holed[at] = line[:start] + placeholder.StandIn("${VALUE}")
			s := Spec{GenerateType: "controlplane", TalosVersion: "v1.11", StrategicPatches: []string{strings.Join(holed, "\n")}}
			if faults := s.Read().Faults; faults != nil {
				t.Errorf("%s: %+v", s.StrategicPatches[0], faults)
			}
		}
	}
}

// TestSchemaHasTheShippedFields holds the schemas to the JSON schema in the machinery's module.
func TestSchemaHasTheShippedFields(t *testing.T) {
	folder, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/siderolabs/talos/pkg/machinery").Output()
	if err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "config", "schemas", "config.schema.json"))
	var shipped map[string]any
	if err != nil || json.Unmarshal(content, &shipped) != nil {
		t.Fatal(err)
	}
	resolve := func(schema any) any {
		if ref := manifest.String(schema, manifest.Path{"$ref"}); ref != "" {
			return manifest.Map(shipped, manifest.ParsePointer(ref[1:]))
		}
		return schema
	}
	// Here the shipped schema differs from the decoder, which has a list, the key cert, and the kind KubeSpanEndpointsConfig.
	slips := []string{".machine.acceptedCAs.crt", ".cluster.acceptedCAs.crt", "RegistryTLSConfig.clientIdentity.crt", "KubeSpanEndpoints"}
	fields := 0
	var compare func(theirs any, ours *shape.Schema, path manifest.Path)
	compare = func(theirs any, ours *shape.Schema, path manifest.Path) {
		if fields++; ours == nil && slices.Contains(slips, path.String()) {
			return
		} else if ours == nil {
			t.Errorf("%s is missing", path)
			return
		}
		for name, field := range manifest.Map(resolve(theirs), manifest.Path{"properties"}) {
			compare(field, shape.At(ours, manifest.Path{name}), path.Child(name))
		}
		if items := manifest.Map(resolve(theirs), manifest.Path{"items"}); items["$ref"] != nil {
			compare(items, ours.Items, path.Child("*"))
		}
	}
	for _, document := range manifest.List(shipped, manifest.Path{"oneOf"}) {
		kind := manifest.String(resolve(document), manifest.P("properties.kind.enum.0"))
		compare(document, Schema(kind), manifest.Path{kind})
	}
	if fields < 500 {
		t.Errorf("only %d fields were compared", fields)
	}
}

func BenchmarkSpec(b *testing.B) {
	s := Spec{GenerateType: "controlplane", TalosVersion: "v1.11", StrategicPatches: soundPatches}
	for b.Loop() {
		s.Read()
	}
}
