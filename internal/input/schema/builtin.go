package schema

import (
	"bytes"
	"embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/atomicfile"
	"github.com/capi-ls/capi-ls/internal/input/crd"
)

//go:embed builtin
var embedded embed.FS

const builtinOrigin = "Cluster API " + crd.UpstreamVersion

// Builtin returns the catalog of Cluster API's core and kubeadm kinds.
func Builtin() (*Catalog, error) { return builtin() }

// Providers returns the catalog of the built-in providers' kinds, each with its Assumption.
// It is empty in a binary from a plain `go install`.
func Providers() *Catalog { return providers() }

var providers = sync.OnceValue(func() *Catalog {
	pack, err := embedded.Open("builtin/providers.zip")
	if err != nil {
		return NewCatalog(crd.Bundle{})
	}
	info, _ := pack.Stat() // an embedded file always has that
	bundle, err := crd.Unpack("", pack.(io.ReaderAt), info.Size())
	if err != nil {
		panic(fmt.Errorf("the built-in providers' CRDs are broken, and `go generate ./schema` packs them again: %w", err))
	}
	catalog := NewCatalog(bundle)
	for _, kind := range catalog.kinds {
		kind.assumption = &Assumption{Provider: kind.definition.Provider, Release: kind.definition.Release}
		kind.definition.Origin = kind.assumption.String()
	}
	return catalog
})

var builtin = sync.OnceValues(func() (*Catalog, error) {
	pack, err := embedded.ReadFile("builtin/crds.zip")
	if err != nil {
		if pack, err = cachedPack(); err != nil {
			return nil, err
		}
	}
	bundle, err := crd.Unpack(builtinOrigin, bytes.NewReader(pack), int64(len(pack)))
	if err != nil {
		return nil, err
	}
	return NewCatalog(bundle), nil
})

// cachedPack serves a binary from a plain `go install`, which embeds no pack.
// A cache that is damaged or cannot be written only costs time.
func cachedPack() ([]byte, error) {
	dir, err := crd.CacheDir()
	if err != nil {
		return crd.PackUpstream()
	}
	path := filepath.Join(dir, "builtin-"+crd.UpstreamVersion+".zip")
	if pack, err := os.ReadFile(path); err == nil && crd.Intact(pack) {
		return pack, nil
	}
	pack, err := crd.PackUpstream()
	if err == nil {
		_ = atomicfile.Write(path, pack)
	}
	return pack, err
}

// WithoutBuiltinVersion returns a catalog in which Cluster API's own kinds lack an API version, as they do in an older release.
// The newest version that is left is not deprecated there.
func WithoutBuiltinVersion(catalog *Catalog, name string) *Catalog {
	var older crd.Bundle
	for _, kind := range catalog.kinds {
		isDropped := func(version crd.Version) bool { return version.Name == name }
		if !slices.ContainsFunc(kind.definition.Versions, isDropped) || !kind.IsBuiltin() && !kind.ReplacesBuiltin() {
			continue
		}
		definition := *kind.definition
		definition.Versions = slices.DeleteFunc(slices.Clone(definition.Versions), isDropped)
		for i, version := range definition.Versions {
			if len(kind.Versions) > 1 && version.Name == kind.Versions[1].Name {
				definition.Versions[i].Deprecated = false
			}
		}
		older.Definitions = append(older.Definitions, &definition)
	}
	return catalog.With(NewCatalog(older))
}
