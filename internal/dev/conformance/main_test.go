//go:build conformance

package conformance

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/input/config"
)

var (
	releaseName = flag.String("release", config.NewestRelease.String(), "the release of Cluster API to run")
	mutantCount = flag.Int("mutants", 5000, "how many single objects to try")
	creations   = flag.Int("creations", 500, "how many Clusters to create at least, each with its own class")
	updates     = flag.Int("updates", 300, "how many of those to change")
	seed        = flag.Uint64("seed", 1, "the seed that all mutations come from")
	explain     = flag.Bool("known", false, "show the cases of the known differences too")
)

func running() release.Release { return release.Of(must(config.ParseRelease(*releaseName))) }

// managersFolder holds the release's three programs, and a link to its source.
func managersFolder() string {
	return filepath.Join(clitest.Root(), ".tools", "managers", running().Version())
}

// TestMain builds the managers, and then runs the tests again in a network namespace that has only loopback.
// The managers' webhooks listen on every interface, and their controllers may dial what a mutant names.
func TestMain(m *testing.M) {
	const isIsolated = "CAPI_LS_CONFORMANCE_ISOLATED"
	if flag.Parse(); os.Getenv(isIsolated) != "" {
		os.Exit(m.Run())
	}
	if _, err := os.Stat(filepath.Join(managersFolder(), "source")); err != nil {
		runOrExit(exec.Command("./build-managers", running().Version(), managersFolder()))
	}
	isolate := []string{"--net", "--map-root-user", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
	tests := exec.Command("unshare", append(isolate, os.Args...)...)
	tests.Env = append(os.Environ(), isIsolated+"=1")
	runOrExit(tests)
}

func runOrExit(cmd *exec.Cmd) {
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", cmd.Args[0], err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
