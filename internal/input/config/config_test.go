package config

import (
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/capi-ls/capi-ls/internal/input/boundary"
)

// version1 has every key of that format. Users keep such files, so it must go on opening whole: never edit it.
const version1 = `version: 1
crds: [vendor/crds]
providers:
- {name: toy, version: v1.0.0, digest: "sha256:00"}
- {name: own, source: components.yaml}
variableFiles: [prod.env]
variables: {VERSION: 1.30, ZONE: b}
exclude: [archive]
rules: {wrong-type: off}
overrides:
- {paths: ["legacy/**"], rules: {wrong-type: warning}}
featureGates: {MachinePool: false}
`

func TestVersion1OpensWhole(t *testing.T) {
	got := parse(FileName, version1, map[string]string{"wrong-type": ""}, boundary.Boundary{}, func(path string) (string, error) {
		if path != "prod.env" {
			return "", fs.ErrNotExist
		}
		return "ZONE=a\nREGION=north\n", nil
	})
	want := &Config{
		Version: 1, Path: FileName, CRDs: []string{"vendor/crds"}, VariableFiles: []string{"prod.env"}, Exclude: []string{"archive"},
		Providers:    []Provider{{Name: "toy", Version: "v1.0.0", Digest: "sha256:00"}, {Name: "own", Source: "components.yaml"}},
		Variables:    map[string]string{"VERSION": "1.30", "ZONE": "b", "REGION": "north"},
		Rules:        map[string]string{"wrong-type": Off},
		Overrides:    []Override{{Paths: []string{"legacy/**"}, Rules: map[string]string{"wrong-type": "warning"}}},
		FeatureGates: map[string]bool{"MachinePool": false},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Config{}, "Source", "boundary")); diff != "" {
		t.Error(diff)
	}
	if !got.Excludes("archive/a/b.yaml") || got.Excludes("archived.yaml") || got.Severities("legacy/a.yaml")["wrong-type"] != "warning" {
		t.Error("a pattern must cover its folder, and nothing beside it")
	}
}
