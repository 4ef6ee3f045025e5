package schema

import (
	"fmt"
	"sync"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Version is one served API version of a kind.
type Version struct {
	Kind       *Kind
	Name       string
	Deprecated bool

	replicasPath     string
	plain, described func() (*structuralschema.Structural, error)
	validator        func() *shape.Validator
}

func newVersion(kind *Kind, source crd.Version) *Version {
	load := func(descriptions bool) func() (*structuralschema.Structural, error) {
		return sync.OnceValues(func() (*structuralschema.Structural, error) {
			root, err := decodeSchema(source, descriptions)
			if err != nil {
				return nil, fmt.Errorf("%s: the schema of %s %s cannot be read: %w", kind.definition.Origin, kind.Name, source.Name, err)
			}
			return root, nil
		})
	}
	version := &Version{
		Kind: kind, Name: source.Name, Deprecated: source.Deprecated, replicasPath: source.ReplicasPath, plain: load(false),
		described: load(true),
	}
	version.validator = sync.OnceValue(func() *shape.Validator { return shape.NewValidator(version.Schema()) })
	return version
}

func decodeSchema(source crd.Version, descriptions bool) (*structuralschema.Structural, error) {
	encoded, err := source.Schema(descriptions)
	if err != nil {
		return nil, err
	}
	root, err := shape.FromJSON(encoded)
	if err != nil {
		return nil, err
	}
	addTypeAndObjectMeta(root)
	return root, nil
}

// APIVersion returns the group and the version, as a manifest writes them.
func (v *Version) APIVersion() string { return v.Kind.Group + "/" + v.Name }

// Err reports why the version's schema cannot be used. The other methods then see no schema.
func (v *Version) Err() error {
	_, err := v.plain()
	return err
}

// Schema returns the schema without descriptions. It is nil for a nil Version.
func (v *Version) Schema() *structuralschema.Structural {
	if v == nil {
		return nil
	}
	root, _ := v.plain()
	return root
}

// Described returns the schema with descriptions, which is slower to load. It is nil for a nil Version.
func (v *Version) Described() *structuralschema.Structural {
	if v == nil {
		return nil
	}
	root, _ := v.described()
	return root
}

// Open returns a version that takes any fields, to stand for one whose CRD is not known.
func Open(apiVersion, kind string) *Version {
	version, known := openVersions.Load([2]string{apiVersion, kind})
	if !known {
		group, name := manifest.SplitAPIVersion(apiVersion)
		anything := func(bool) ([]byte, error) {
			return []byte(`{"type":"object","x-kubernetes-preserve-unknown-fields":true}`), nil
		}
		owner := &Kind{Group: group, Name: kind, definition: &crd.Definition{Group: group, Kind: kind, Namespaced: true}}
		version, _ = openVersions.LoadOrStore([2]string{apiVersion, kind}, newVersion(owner, crd.Version{Name: name, Schema: anything}))
	}
	return version.(*Version)
}

var openVersions sync.Map

// IsOpen reports whether the version is from Open.
func (v *Version) IsOpen() bool { return v.Kind.Versions == nil }
