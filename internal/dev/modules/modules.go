// Package modules gets the Go modules of the built-in providers, for their CRDs and their licences.
//
// None is a dependency, so none is compiled, and none moves a version in go.mod.
package modules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
)

// Download returns the folder of a module in Go's cache. It refuses a module whose hash is not the pinned one.
func Download(m *builtin.Module) (dir string, err error) {
	command := exec.Command("go", "mod", "download", "-json", m.Module+"@"+m.Version)
	command.Dir, command.Stderr = os.TempDir(), os.Stderr // outside our module, whose go.sum must not change
	output, err := command.Output()
	var answer struct{ Dir, Sum, Error string }
	if err = cmp.Or(err, json.Unmarshal(output, &answer)); err != nil {
		return "", fmt.Errorf("go mod download %s@%s: %w %s", m.Module, m.Version, err, answer.Error)
	}
	if answer.Sum != m.Sum {
		return "", fmt.Errorf("%s@%s has the hash %s, and its provider.yaml pins %s", m.Module, m.Version, answer.Sum, m.Sum)
	}
	return answer.Dir, nil
}

// CRDs returns a provider's CRDs, with the labels that its own build would add.
func CRDs(provider *builtin.Provider) (bundle crd.Bundle, err error) {
	dir, err := Download(provider.CRDs)
	if err != nil {
		return bundle, err
	}
	var streams []crd.Stream
	for _, path := range provider.CRDs.Paths {
		found, err := crd.Streams(filepath.Join(dir, path))
		if err != nil {
			return bundle, err
		}
		streams = append(streams, found...)
	}
	bundle, err = crd.ReadAll(provider.Name, streams)
	for _, definition := range bundle.Definitions {
		definition.Provider, definition.Release = provider.Name, provider.CRDs.Version
		if definition.Labels == nil {
			definition.Labels = map[string]string{}
		}
		for contract, versions := range provider.CRDs.Contracts {
			definition.Labels["cluster.x-k8s.io/"+contract] = versions
		}
	}
	return bundle, err
}
