package main

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

// BenchmarkCheck times the whole process, on a class alone and with its fleet.
func BenchmarkCheck(b *testing.B) {
	for _, clusters := range []int{0, 1000} {
		b.Run(fmt.Sprint(clusters, " Clusters"), func(b *testing.B) {
			binary, dir := clitest.Binary(b), fixture.Dir(b, fixture.Fleet(b, clusters))
			for b.Loop() {
				if output, err := exec.Command(binary, "check", "--crds", fixture.CRDPath(), dir).CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, output)
				}
			}
		})
	}
}
