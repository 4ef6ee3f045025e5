// Package builtin holds what capi-ls knows of each provider, as a folder of data. docs/providers.md describes the folder.
package builtin

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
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
	// OwnGroup is for kinds outside Cluster API's groups that no contract names. Kinds then has their whole names.
	OwnGroup string `yaml:"ownGroup"`
	// Releases has, newest first, the last known release to serve each set of API versions of its main kind.
	Releases    []Release   `yaml:"releases"`
	OldContract OldContract `yaml:"oldContract"`
	Replaced    *Replaced   `yaml:"replaced"`
	// CRDs is nil for a provider whose CRDs are not built in.
	CRDs *Module `yaml:"crds"`
	// VersionSuffix ends each version of the distribution of Kubernetes that its control plane installs.
	VersionSuffix string `yaml:"versionSuffix"`
	Node          *Node  `yaml:"node"`
	Texts         []Text `yaml:"texts"`
	// UserData is nil if no limit is known.
	UserData *UserData `yaml:"userData"`
	// RewritesUserData says what it does to the user data before a node gets it, if that changes what Jinja sees.
	RewritesUserData string `yaml:"rewritesUserData"`

	// Generates describes the Secrets that its controllers make.
	Generates []*pack.Generated `yaml:"generates"`

	pack, needs func() *pack.Pack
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

// Replaced says that a provider which is released with Cluster API drops some kinds. Kinds and By are beginnings of names.
type Replaced struct {
	Kinds   string `yaml:"kinds"`
	By      string `yaml:"by"`
	InMinor int    `yaml:"inMinor"`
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
	Script []string `yaml:"script"`
	Format string   `yaml:"format"`
	// Addition is a text that is added to the user data, in either format. IsStrict says whether a warning about it is fatal.
	Addition string `yaml:"addition"`
	IsStrict string `yaml:"isStrict"`
	// AddedKeys maps more keys of the cloud-config to their texts. OwnKeys are those that neither it nor Addition can set.
	AddedKeys string   `yaml:"addedKeys"`
	OwnKeys   []string `yaml:"ownKeys"`
	// Settings are the fields whose strings are encoded as YAML into a file of the user data.
	Settings []string `yaml:"settings"`
	// Ignition is the language that the provider translates: butane or container-linux.
	Ignition string `yaml:"ignition"`
	// IsCompressed is the field that has the user data compressed.
	IsCompressed string `yaml:"isCompressed"`
}

// Text is a field of some kinds, and of their templates, that holds another document.
type Text struct {
	Kinds []string `yaml:"kinds"`
	// Group is set for kinds outside Cluster API's groups, which are then checked although nothing refers to them.
	Group string `yaml:"group"`
	// At starts at the spec, and may have a *.
	At string `yaml:"at"`
	// Format is talos, talos-patches, helm-values, helm-values-template or outline.
	Format string `yaml:"format"`
	// Program reads an outline, whose fields are in the folder's PROGRAM.outline.
	Program string `yaml:"program"`
}

// UserData is how much bootstrap data the infrastructure takes. Its conditions map fields of a machine's spec to their values.
type UserData struct {
	Kinds []string `yaml:"kinds"`
	// Limit is in bytes, before any base64. Service is who sets it.
	Limit   int    `yaml:"limit"`
	Service string `yaml:"service"`
	// Only has, by format, the condition under which the data goes there directly. Without Only it always does.
	Only map[string]map[string]string `yaml:"only"`
	// Compressed is the condition under which a cloud-config is compressed first.
	Compressed map[string]string `yaml:"compressed"`
	Remedy     string            `yaml:"remedy"`
}

// Outline returns the fields of a program's configuration, as package outline reads them.
func (p *Provider) Outline(program string) string {
	content, err := files.ReadFile(p.Name + "/" + program + ".outline")
	must(err)
	return string(content)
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
		p.pack, p.needs = lazily(pack.ReadFolder, p.Name), lazily(pack.ReadNeeds, p.Name)
		providers = append(providers, p)
	}
	return providers
})

func lazily(read func(fs.FS, string) (*pack.Pack, error), folder string) func() *pack.Pack {
	return sync.OnceValue(func() *pack.Pack {
		p, err := read(files, folder)
		must(err)
		return p
	})
}

func noPack() *pack.Pack { return nil }

var unknown = &Provider{pack: noPack, needs: noPack}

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

// Needs returns the pack about the provider's controllers, or nil. It is read when it is first asked for.
func (p *Provider) Needs() *pack.Pack { return p.needs() }

// must stops on a mistake in a provider's folder. The tests load every one.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("the data of a built-in provider is broken: %w", err))
	}
}
