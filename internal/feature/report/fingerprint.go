package report

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// fingerprints counts the findings that have the same rule, object and field.
type fingerprints map[[sha256.Size]byte]int

// of names a finding by its rule, its file, its object and its field, so that a code host knows it again after lines have moved.
// No value is part of it, since one may be a credential, and no message, since wording changes between releases.
func (seen fingerprints) of(f finding.Finding, file string) string {
	parts := []string{f.Rule, file}
	if document := f.File.DocumentAt(f.Span.Start); document != nil && document.Value != nil {
		for _, field := range []string{"kind", "metadata.namespace", "metadata.name"} {
			parts = append(parts, manifest.String(document.Value, manifest.P(field)))
		}
		parts = append(parts, keysAt(document, f.Span.Start)...)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	seen[sum]++
	return fmt.Sprintf("%x:%d", sum[:16], seen[sum])
}

// keysAt returns the keys that lead to the innermost node at an offset. Indexes are left out, since items move.
func keysAt(document *manifest.Document, offset int) (keys []string) {
	if root := document.Root(); root != nil {
		root.Walk(nil, func(path manifest.Path, node *manifest.Node, _ bool) {
			if node.Span.Touches(offset) {
				keys = slices.DeleteFunc(slices.Clone(path), manifest.IsIndex)
			}
		})
	}
	return keys
}
