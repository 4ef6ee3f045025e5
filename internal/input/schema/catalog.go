// Package schema is the catalog of CRDs, and validates objects against them as the API server does.
//
// It decodes and compiles a schema on first use, and knows nothing of workspaces or of text.
package schema

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/capi-ls/capi-ls/internal/input/crd"
)

// Catalog is an immutable set of kinds.
type Catalog struct {
	kinds    map[runtimeschema.GroupKind]*Kind
	mutated  []string
	sortOnce sync.Once
	sorted   []*Kind
}

// Kind is what a CRD defines.
type Kind struct {
	Group, Name string
	// Versions are the served ones, newest first.
	Versions []*Version

	definition *crd.Definition
	assumption *Assumption
}

// NewCatalog returns the kinds of a bundle. Of two definitions of a kind, the later wins.
func NewCatalog(bundle crd.Bundle) *Catalog {
	catalog := &Catalog{kinds: map[runtimeschema.GroupKind]*Kind{}, mutated: bundle.Mutated}
	for _, definition := range bundle.Definitions {
		kind := &Kind{Group: definition.Group, Name: definition.Kind, definition: definition}
		for _, source := range definition.Versions {
			if source.Served {
				kind.Versions = append(kind.Versions, newVersion(kind, source))
			}
		}
		slices.SortFunc(kind.Versions, func(a, b *Version) int { return version.CompareKubeAwareVersionStrings(b.Name, a.Name) })
		catalog.kinds[runtimeschema.GroupKind{Group: kind.Group, Kind: kind.Name}] = kind
	}
	return catalog
}

// With returns a catalog in which the kinds of others, in order, replace those of c.
func (c *Catalog) With(others ...*Catalog) *Catalog {
	merged := &Catalog{kinds: map[runtimeschema.GroupKind]*Kind{}}
	for _, catalog := range slices.Concat([]*Catalog{c}, others) {
		maps.Copy(merged.kinds, catalog.kinds)
		merged.mutated = append(merged.mutated, catalog.mutated...)
	}
	return merged
}

// Newest merges catalogs. Of two definitions of a kind, the one that serves the newer API version wins, or else the later one.
func Newest(catalogs ...*Catalog) *Catalog {
	merged := &Catalog{kinds: map[runtimeschema.GroupKind]*Kind{}}
	for _, catalog := range catalogs {
		for name, kind := range catalog.kinds {
			known := merged.kinds[name]
			if known == nil || version.CompareKubeAwareVersionStrings(kind.newestVersion(), known.newestVersion()) >= 0 {
				merged.kinds[name] = kind
			}
		}
		merged.mutated = append(merged.mutated, catalog.mutated...)
	}
	return merged
}

func (k *Kind) newestVersion() string {
	if len(k.Versions) == 0 {
		return ""
	}
	return k.Versions[0].Name
}

// Kind returns a kind, or nil.
func (c *Catalog) Kind(group, name string) *Kind {
	return c.kinds[runtimeschema.GroupKind{Group: group, Kind: name}]
}

// Version returns a served version of a kind, or nil.
func (c *Catalog) Version(apiVersion, kind string) *Version {
	gvk := runtimeschema.FromAPIVersionAndKind(apiVersion, kind)
	if found := c.kinds[gvk.GroupKind()]; found != nil {
		for _, served := range found.Versions {
			if served.Name == gvk.Version {
				return served
			}
		}
	}
	return nil
}

// Kinds returns every kind, in order of group and name. The caller must not change the list.
func (c *Catalog) Kinds() []*Kind {
	c.sortOnce.Do(func() {
		c.sorted = slices.SortedFunc(maps.Values(c.kinds), func(a, b *Kind) int {
			return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name))
		})
	})
	return c.sorted
}

// IsMutated reports whether a provider's components declare a mutating webhook for the kind.
func (c *Catalog) IsMutated(kind *Kind) bool {
	return slices.Contains(c.mutated, kind.definition.Plural+"."+kind.Group)
}

// Plural returns the name of the kind's resource.
func (k *Kind) Plural() string { return k.definition.Plural }

// IsNamespaced reports whether objects of the kind lie in a namespace.
func (k *Kind) IsNamespaced() bool { return k.definition.Namespaced }

// IsBuiltin reports whether the kind is one of Cluster API's own, with the CRD that comes with capi-ls.
func (k *Kind) IsBuiltin() bool { return k.definition.Origin == builtinOrigin }

// SourceFile returns the path of the file that the kind's CRD was read from, or "" for a built-in or a pinned one.
func (k *Kind) SourceFile() string { return k.definition.File }

// ReplacesBuiltin reports whether the kind is one of Cluster API's own, with another CRD than the one that comes with capi-ls.
func (k *Kind) ReplacesBuiltin() bool {
	builtin, err := Builtin()
	return err == nil && !k.IsBuiltin() && builtin.Kind(k.Group, k.Name) != nil
}

// Labels returns the labels of the kind's CRD, which name its Cluster API contracts.
func (k *Kind) Labels() map[string]string { return k.definition.Labels }
