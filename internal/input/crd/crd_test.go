package crd_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/crd"
)

const widget = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        description: |-
          A widget.

          description: not a key
        type: object
        properties:
          description:
            description: A property with this name.
            type: string
          status:
            required: [ready]
            type: object
`

func read(t *testing.T, content string) crd.Bundle {
	t.Helper()
	stream, err := crd.NewStream("test", strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	bundle, err := crd.ReadAll("test", []crd.Stream{stream})
	if err != nil {
		t.Fatal(err)
	}
	return bundle
}

func schemaOf(t *testing.T, bundle crd.Bundle, descriptions bool) string {
	t.Helper()
	content, err := bundle.Definitions[0].Versions[0].Schema(descriptions)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestSchemaIsTheSameHoweverTheFileIsWritten(t *testing.T) {
	asJSON, err := yaml.YAMLToJSON([]byte(widget))
	if err != nil {
		t.Fatal(err)
	}
	want := schemaOf(t, read(t, string(asJSON)), true)
	for name, content := range map[string]string{
		"plain":        widget,
		"windows":      "\uFEFF" + strings.ReplaceAll(widget, "\n", "\r\n"),
		"among others": "---\n# nothing\n---\nkind: Deployment\nspec: [${BROKEN\n---\n" + widget + "---\n",
		"in a list":    `{"kind": "List", "items": [` + string(asJSON) + `]}`,
	} {
		if got := schemaOf(t, read(t, content), true); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestSchemaForCheckingDropsOnlyDescriptionsAndStatus(t *testing.T) {
	const want = `{"properties":{"description":{"type":"string"},"status":{"type":"object"}},"type":"object"}`
	if got := schemaOf(t, read(t, widget), false); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDefaultsAndAnchorsSurviveInTheSchemaForChecking(t *testing.T) {
	const want = `{"properties":{"a":{"default":{"description":"kept"}},"b":{"default":{"description":"kept"}},"c":{"type":"string"}}}`
	head, _, _ := strings.Cut(widget, "        description: |-")
	content := head + `        description: &words A widget.
        properties:
          a: &shared
            description: dropped
            default:
              description: kept
          b: *shared
          c: {type: string, description: *words}
`
	if got := schemaOf(t, read(t, content), false); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLargeCRDIsKeptAndADamagedCopyIsReplaced(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("CAPI_LS_CACHE", cache)
	large := strings.Replace(widget, "A widget.", strings.Repeat("A widget. ", 1000), 1)
	want := schemaOf(t, read(t, large), true)
	kept, _ := filepath.Glob(filepath.Join(cache, "*", "*"))
	if len(kept) != 1 {
		t.Fatalf("the cache holds %v", kept)
	}
	sound := fixture.Read(t, kept[0])
	for _, content := range []string{sound, "", sound[:len(sound)/2], sound[:300] + "damage" + sound[306:]} {
		fixture.Write(t, "", map[string]string{kept[0]: content})
		bundle := read(t, large)
		if schemaOf(t, bundle, true) != want || bundle.Definitions[0].File != "test" || fixture.Read(t, kept[0]) != sound {
			t.Errorf("a copy of %d bytes gives another CRD, or is not replaced", len(content))
		}
	}
}

func TestMutatingWebhooksAreNoted(t *testing.T) {
	bundle := read(t, widget+"---\nkind: MutatingWebhookConfiguration\nwebhooks:\n"+
		"- rules: [{apiGroups: [example.com], resources: [widgets]}]\n")
	if diff := cmp.Diff([]string{"widgets.example.com"}, bundle.Mutated); diff != "" {
		t.Error(diff)
	}
}

func TestBrokenCRDIsNamedWithItsLine(t *testing.T) {
	_, err := crd.Read("crds.yaml", "a: b\n---\n"+strings.Replace(widget, "  group: example.com\n", "", 1))
	if err == nil || !strings.Contains(err.Error(), "crds.yaml: the document at line") || !strings.Contains(err.Error(), "needs spec.group") {
		t.Errorf("got %v", err)
	}
}

type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

func TestStreamWithoutEndStopsAtTheLimit(t *testing.T) {
	if _, err := crd.NewStream("download", endless{}); !errors.Is(err, crd.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestPackSurvivesARoundTrip(t *testing.T) {
	original := read(t, fixture.Read(t, fixture.CRDPath()))
	pack, err := crd.Pack(original)
	if err != nil || !crd.Intact(pack) {
		t.Fatalf("the pack is not sound: %v", err)
	}
	unpacked, err := crd.Unpack("test", bytes.NewReader(pack), int64(len(pack)))
	if err != nil {
		t.Fatal(err)
	}
	if again, err := crd.Pack(unpacked); err != nil || !bytes.Equal(again, pack) {
		t.Errorf("packing what was unpacked gives other bytes; %v", err)
	}
	if got, want := schemaOf(t, unpacked, true), schemaOf(t, original, true); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestUpstreamVersionIsTheModules(t *testing.T) {
	output, err := exec.Command("go", "list", "-m", "-json", "sigs.k8s.io/cluster-api").Output()
	var module struct{ Version string }
	if err := errors.Join(err, json.Unmarshal(output, &module)); err != nil || module.Version != crd.UpstreamVersion {
		t.Errorf("go.mod has %q, and UpstreamVersion is %s; %v", module.Version, crd.UpstreamVersion, err)
	}
}
