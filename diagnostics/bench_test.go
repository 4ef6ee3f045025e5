package diagnostics_test

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/capi-ls/capi-ls/diagnostics"
	"github.com/capi-ls/capi-ls/internal/fixture"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// BenchmarkCluster admits, simulates and checks a fleet on one core, and reports the cost of each Cluster.
func BenchmarkCluster(b *testing.B) {
	const clusters = 200
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	snapshot := fixture.Load(b, fixture.Dir(b, fixture.Fleet(b, clusters))).Snapshot
	for b.Loop() {
		if findings := check(b, snapshot, nil); findings != nil {
			b.Fatal(findings[0].Message)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*clusters), "ms/cluster")
}

// BenchmarkKeystroke is the work between an edit of a class, in a fleet of 1,000, and its first diagnostics.
func BenchmarkKeystroke(b *testing.B) {
	dir := fixture.Dir(b, fixture.Fleet(b, 1000))
	snapshot, path := fixture.Load(b, dir).Snapshot, filepath.Join(dir, "class.yaml")
	edit := map[string]string{path: snapshot.File(path).Text + "# typed\n"}
	for b.Loop() {
		edited := snapshot.With(edit)
		if _, err := diagnostics.Check(b.Context(), edited, []*workspace.File{edited.File(path)}, diagnostics.Options{Quick: true}); err != nil {
			b.Fatal(err)
		}
	}
}
