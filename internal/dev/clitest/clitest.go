// Package clitest builds the capi-ls binary for the tests that drive it.
package clitest

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// Root returns the project's top folder.
func Root() string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..", "..")
}

// build writes to a fixed place, where Go leaves an up-to-date binary alone and so saves each test package the link.
var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-C", Root(), "-ldflags=-s -w", "-o", path(), "./cmd/capi-ls").CombinedOutput()
})

func path() string {
	name := filepath.Join(Root(), "bin", "test", "capi-ls")
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return name
}

// Binary returns the path of the binary, built from the source as it is now.
func Binary(t testing.TB) string {
	t.Helper()
	if output, err := build(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	return path()
}
