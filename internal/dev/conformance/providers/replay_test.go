package providers

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/target"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/input/schema"
)

// record is one run against a provider's webhooks.
type record struct {
	Version int `json:"version"`
	// Kinds have the names, the types and the defaults of the fields, and say which are required. No verdict depends on more.
	Kinds   []recordedKind `json:"kinds"`
	Mutants []*mutant      `json:"mutants"`
}

type recordedKind struct {
	crd.Definition
	Fields map[string]json.RawMessage `json:"fields"`
}

const recordVersion = 1

func recordPath(provider string) string { return "testdata/" + provider + ".verdicts.json.gz" }

func readRecord(t testing.TB, provider string) (r record) {
	file := must(os.Open(recordPath(provider)))
	defer func() { _ = file.Close() }()
	if err := utiljson.Unmarshal(must(io.ReadAll(must(gzip.NewReader(file)))), &r); err != nil || r.Version != recordVersion {
		t.Fatalf("%s has version %d: %v; `make conformance-providers` writes it again", recordPath(provider), r.Version, err)
	}
	return r
}

func (r record) target() target.Target {
	var bundle crd.Bundle
	for _, kind := range r.Kinds {
		for i, version := range kind.Versions {
			kind.Versions[i].Schema = func(bool) ([]byte, error) { return kind.Fields[version.Name], nil }
		}
		bundle.Definitions = append(bundle.Definitions, &kind.Definition)
	}
	return target.New(release.Release{}, must(schema.Builtin()).With(schema.NewCatalog(bundle)), nil)
}

func TestRecordedVerdicts(t *testing.T) {
	page := fixture.Read(t, "../../../../docs/dev/conformance.md")
	for _, p := range provenPacks() {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			recorded, counts := readRecord(t, p.Name), newTally()
			on := recorded.target()
			for _, m := range recorded.Mutants {
				counts.add(t, on, m)
			}
			if row := counts.conclude(t, p); !strings.Contains(page, row) {
				t.Errorf("docs/dev/conformance.md lacks the row\n%s", row)
			}
		})
	}
}
