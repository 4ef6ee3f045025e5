package report

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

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

// lineHashes returns, for each line of a text, the fingerprint by which GitHub's code scanning knows a result again. It is a polynomial
// of the next hundred UTF-16 units that are no spaces, and a count that tells equal ones apart.
func lineHashes(source string) (hashes []string) {
	const window, base, endOfFile = 100, 37, 0xFFFF
	compact := strings.NewReplacer("\r\n", "\n", "\r", "\n", " ", "", "\t", "").Replace(source)
	units := append(utf16.Encode([]rune(compact)), endOfFile)
	padded, counts := append(slices.Clip(units), make([]uint16, window)...), map[uint64]int{}
	for start := range units {
		if start == 0 || units[start-1] == '\n' {
			var sum uint64
			for _, unit := range padded[start : start+window] {
				sum = sum*base + uint64(unit)
			}
			counts[sum]++
			hashes = append(hashes, fmt.Sprintf("%x:%d", sum, counts[sum]))
		}
	}
	return hashes
}
