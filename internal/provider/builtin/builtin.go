// Package builtin holds what capi-ls knows of each provider, as a folder of data.
package builtin

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

//go:embed prefixes.yaml */*
var files embed.FS

type provider struct {
	name     string
	prefixes []string
	// load returns nil for a provider that has no folder.
	load func() *pack.Pack
}

// builtins has each provider by clusterctl's name for it. A pack is read when one of its kinds is first asked about.
var builtins = sync.OnceValue(func() map[string]provider {
	var prefixes map[string][]string
	must(yaml.Unmarshal(read("prefixes.yaml"), &prefixes))
	byName := map[string]provider{}
	for name := range prefixes {
		byName[name] = provider{name, prefixes[name], sync.OnceValue(func() *pack.Pack { return load(name) })}
	}
	return byName
})

// builtinList is quicker to go through than the map, which is done for every object.
var builtinList = sync.OnceValue(func() []provider { return slices.Collect(maps.Values(builtins())) })

// Providers returns clusterctl's names for the providers that are known.
func Providers() []string { return manifest.Keys(builtins()) }

// ProviderOf returns clusterctl's name for the provider of a kind, or "".
func ProviderOf(kind string) string {
	for _, known := range builtinList() {
		for _, prefix := range known.prefixes {
			if strings.HasPrefix(kind, prefix) {
				return known.name
			}
		}
	}
	return ""
}

// Pack returns the pack of a provider, or nil.
func Pack(name string) *pack.Pack {
	if known, exists := builtins()[name]; exists {
		return known.load()
	}
	return nil
}

func load(name string) *pack.Pack {
	p, err := pack.ReadFolder(files, name)
	must(err)
	return p
}

func read(name string) []byte {
	content, err := files.ReadFile(name)
	must(err)
	return content
}

// must stops on a mistake in a built-in pack. The tests load every one.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("a built-in pack is broken: %w", err))
	}
}
