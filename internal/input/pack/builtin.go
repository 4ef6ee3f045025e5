package pack

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

//go:embed packs
var files embed.FS

type builtin struct {
	name     string
	prefixes []string
	// load returns nil for a provider that has no folder.
	load func() *Pack
}

// builtins has each provider by clusterctl's name for it. A pack is read when one of its kinds is first asked about.
var builtins = sync.OnceValue(func() map[string]builtin {
	var prefixes map[string][]string
	must(yaml.Unmarshal(read("packs/prefixes.yaml"), &prefixes))
	byName := map[string]builtin{}
	for name := range prefixes {
		byName[name] = builtin{name, prefixes[name], sync.OnceValue(func() *Pack { return loadBuiltin(name) })}
	}
	return byName
})

// builtinList is quicker to go through than the map, which is done for every object.
var builtinList = sync.OnceValue(func() []builtin { return slices.Collect(maps.Values(builtins())) })

// Providers returns clusterctl's names for the providers that are known.
func Providers() []string { return manifest.Keys(builtins()) }

// ProviderOf returns clusterctl's name for the provider of a kind, or "".
func ProviderOf(kind string) string {
	for _, provider := range builtinList() {
		for _, prefix := range provider.prefixes {
			if strings.HasPrefix(kind, prefix) {
				return provider.name
			}
		}
	}
	return ""
}

// Builtin returns the pack of a provider, or nil.
func Builtin(provider string) *Pack {
	if known, exists := builtins()[provider]; exists {
		return known.load()
	}
	return nil
}

func loadBuiltin(name string) *Pack {
	folder := path.Join("packs", name)
	names, _ := fs.Glob(files, folder+"/*.yaml")
	if names == nil {
		return nil
	}
	parts := map[string]*Pack{}
	for _, file := range names {
		part, err := parseFile(strings.TrimPrefix(file, "packs/"), string(read(file)), false)
		must(err)
		parts[path.Base(file)] = part
	}
	p := parts["pack.yaml"]
	own := *p
	p.Kinds, p.Rules, p.Defaults, p.IsBuiltin = nil, map[string][]*Rule{}, map[string][]*Default{}, true
	parts["pack.yaml"] = &own
	for _, file := range manifest.Keys(parts) {
		p.add(parts[file])
	}
	if p.ProvenOn != "" {
		must(json.Unmarshal(read(folder+"/types.json"), &p.Types))
	}
	must(p.link(name))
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
