// Package builtin holds what capi-ls knows of each provider, as a folder of data. docs/providers.md describes the folder.
package builtin

import (
	"bytes"
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/input/pack"
)

//go:embed */*
var files embed.FS

// Provider is the provider.yaml of one folder.
type Provider struct {
	// Name is that of the folder, and the one under which the provider is fetched and pinned.
	Name string `yaml:"-"`
	// Labels are clusterctl's for its components. A provider without any cannot be fetched by name.
	Labels []string `yaml:"labels"`
	// Kinds are the beginnings of the names of its kinds.
	Kinds []string `yaml:"kinds"`
	// Releases has, newest first, the last known release to serve each set of API versions of its main kind.
	Releases    []Release   `yaml:"releases"`
	OldContract OldContract `yaml:"oldContract"`
	// CRDs is nil for a provider whose CRDs are not built in.
	CRDs *Module `yaml:"crds"`
	// VersionSuffix ends each version of the distribution of Kubernetes that its control plane installs.
	VersionSuffix string `yaml:"versionSuffix"`
	Node          *Node  `yaml:"node"`

	pack func() *pack.Pack
}

// Release is one release of a provider, and the API versions that it serves.
type Release struct {
	Version string   `yaml:"version"`
	Serves  []string `yaml:"serves"`
}

// OldContract says which releases are known to follow only the v1beta1 contract of Cluster API.
type OldContract struct {
	Releases pack.Releases `yaml:"releases"`
	// LeftIn is the first release to follow v1beta2, or "" if none is known.
	LeftIn string `yaml:"leftIn"`
}

// Module is the Go module that a provider's CRDs are packed from.
type Module struct {
	Module  string `yaml:"module"`
	Version string `yaml:"version"`
	// Sum is the module's hash, as go.sum would have it.
	Sum string `yaml:"sum"`
	// Paths are its files and folders with CRDs and webhook configurations.
	Paths []string `yaml:"paths"`
	// Contracts are the labels that the provider's own build adds to each CRD, by contract.
	Contracts map[string]string `yaml:"contracts"`
}

// Node says where some kinds, and their templates, keep what they give to a node. Its paths start at their spec.
type Node struct {
	Kinds []string `yaml:"kinds"`
	// Arguments has the list of arguments of each of Kubernetes' programs.
	Arguments map[string]string `yaml:"arguments"`
	// Script names the lists of commands that are joined into one shell script.
	Script      []string `yaml:"script"`
	Format      string   `yaml:"format"`
	CloudConfig string   `yaml:"cloudConfig"`
}

// All returns the providers, in order of name. The caller must not change them.
func All() []*Provider { return all() }

var all = sync.OnceValue(func() (providers []*Provider) {
	folders, err := files.ReadDir(".")
	must(err)
	for _, folder := range folders {
		p := &Provider{Name: folder.Name()}
		content, err := files.ReadFile(p.Name + "/" + pack.ProviderFile)
		must(err)
		decoder := yaml.NewDecoder(bytes.NewReader(content))
		decoder.KnownFields(true)
		must(decoder.Decode(p))
		p.pack = sync.OnceValue(func() *pack.Pack {
			rules, err := pack.ReadFolder(files, p.Name)
			must(err)
			return rules
		})
		providers = append(providers, p)
	}
	return providers
})

var unknown = &Provider{pack: func() *pack.Pack { return nil }}

func find(matches func(*Provider) bool) *Provider {
	if i := slices.IndexFunc(all(), matches); i >= 0 {
		return all()[i]
	}
	return unknown
}

// Named returns the provider that a pin names, by its name or by a label. One that is not known has no data, not even a name.
func Named(pin string) *Provider {
	return find(func(p *Provider) bool { return p.Name == pin || slices.Contains(p.Labels, pin) })
}

// Of returns the provider of a kind. One that is not known has no data, not even a name.
func Of(kind string) *Provider {
	return find(func(p *Provider) bool {
		return slices.ContainsFunc(p.Kinds, func(prefix string) bool { return strings.HasPrefix(kind, prefix) })
	})
}

// ProviderOf returns the name under which the provider of a kind can be fetched, or "".
func ProviderOf(kind string) string {
	if p := Of(kind); p.Labels != nil {
		return p.Name
	}
	return ""
}

// Pack returns the provider's rule pack, or nil. It is read when it is first asked for.
func (p *Provider) Pack() *pack.Pack { return p.pack() }

// must stops on a mistake in a provider's folder. The tests load every one.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("the data of a built-in provider is broken: %w", err))
	}
}
