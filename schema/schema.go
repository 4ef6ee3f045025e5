// Package schema gives a Go program the CRDs of Cluster API that are built into capi-ls, and validates objects against them as the
// API server does.
package schema

import "github.com/capi-ls/capi-ls/internal/input/schema"

//go:generate go run ../internal/dev/cmd/packcrds ../internal/input/schema/builtin

type (
	// Catalog is an immutable set of kinds.
	Catalog = schema.Catalog
	// Kind is what a CRD defines.
	Kind = schema.Kind
	// Version is one served API version of a kind.
	Version = schema.Version
)

// Builtin returns the catalog of Cluster API's core and kubeadm kinds.
func Builtin() (*Catalog, error) { return schema.Builtin() }
