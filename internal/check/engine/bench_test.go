package engine_test

import (
	"cmp"
	"flag"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

var fleet = flag.String("fleet", "", "a folder of classes, Clusters and CRDs for BenchmarkCluster")

// BenchmarkCluster admits, simulates and checks a fleet on one core, and reports the cost of each Cluster.
func BenchmarkCluster(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	units := fixture.Units(b, cmp.Or(*fleet, fixture.Dir(b, fixture.Fleet(b, 1000))))
	clusters := len(units.OfKind(workspace.CoreGroup, "Cluster"))
	for b.Loop() {
		for _, f := range check(b, units, nil) {
			if f.Severity == finding.Error {
				b.Fatal(f.Message) // a refused Cluster is not simulated
			}
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*clusters), "ms/cluster")
}

// BenchmarkKeystroke is the work between an edit of a class, in a fleet of 1,000, and its first diagnostics.
func BenchmarkKeystroke(b *testing.B) {
	dir := fixture.Dir(b, fixture.Fleet(b, 1000))
	units, path := fixture.Units(b, dir), filepath.Join(dir, "class.yaml")
	edit := map[string]string{path: units.File(path).Text + "# typed\n"}
	for b.Loop() {
		edited := units.With(edit)
		if _, err := engine.Check(b.Context(), edited, []*workspace.File{edited.File(path)},
			engine.Options{Quick: true}); err != nil {
			b.Fatal(err)
		}
	}
}
