// Package contract holds the names and the shapes that Cluster API's contracts fix for every provider.
package contract

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// CoreGroup is the API group of Cluster API's core kinds, and the suffix of the groups that providers share.
const CoreGroup = "cluster.x-k8s.io"

// TemplateSpec is where a template keeps the spec of the object that is made from it.
var TemplateSpec = manifest.P("spec.template.spec")

// GeneratedKind returns the kind that a template is the template of.
func GeneratedKind(templateKind string) string {
	return strings.TrimSuffix(templateKind, "Template")
}
