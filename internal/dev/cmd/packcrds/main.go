// Command packcrds writes the archives of CRDs that package schema embeds: Cluster API's own, and those of the built-in providers.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/capi-ls/capi-ls/internal/base/atomicfile"
	"github.com/capi-ls/capi-ls/internal/dev/modules"
	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: packcrds FOLDER")
	}
	for name, pack := range map[string]func() ([]byte, error){"crds.zip": crd.PackUpstream, "providers.zip": packProviders} {
		content, err := pack()
		if err == nil {
			err = atomicfile.Write(filepath.Join(os.Args[1], name), content)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func packProviders() ([]byte, error) {
	var all crd.Bundle
	for _, provider := range builtin.All() {
		if provider.CRDs == nil {
			continue
		}
		bundle, err := modules.CRDs(provider)
		if err != nil {
			return nil, err
		}
		all.Add(bundle)
	}
	return crd.Pack(all)
}
