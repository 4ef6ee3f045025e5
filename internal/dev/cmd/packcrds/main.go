// Command packcrds writes the archive of Cluster API's CRDs that package schema embeds.
package main

import (
	"log"
	"os"

	"github.com/capi-ls/capi-ls/internal/base/atomicfile"
	"github.com/capi-ls/capi-ls/internal/input/crd"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: packcrds FILE")
	}
	pack, err := crd.PackUpstream()
	if err == nil {
		err = atomicfile.Write(os.Args[1], pack)
	}
	if err != nil {
		log.Fatal(err)
	}
}
