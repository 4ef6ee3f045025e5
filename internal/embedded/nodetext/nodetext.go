// Package nodetext reads the texts that a bootstrap configuration carries to a node: shell commands, cloud-config, and the files
// that Kubernetes decodes. Each fault has its place in the text.
//
// It knows nothing of Cluster API, or of where a text came from.
package nodetext

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Fault is a mistake in a text.
type Fault struct {
	Span    text.Span
	Message string
	// Instead may have been meant in place of the text at Span.
	Instead string
	// IsUnknownField marks a key that its reader passes over. Any other fault keeps the whole text from being used.
	IsUnknownField bool
}

// IsOpaque reports whether a text will be another on the node: it holds a placeholder, Jinja, or a variable of the shell or systemd.
func IsOpaque(s string) bool {
	return strings.Contains(s, "$") || strings.Contains(s, "{{") || placeholder.IsUnknown(s)
}

// parseYAML returns the documents of a text that parse. A syntax error counts only if nothing unseen can be its cause.
func parseYAML(source, what string) (documents []*manifest.Document, faults []Fault, ended ledger.Outcome) {
	source, isWhole := masked(source)
	if !isWhole {
		return nil, nil, behindJinja(what)
	}
	ended = ledger.Judged("the YAML parser")
	file := manifest.ParseToLocate(source, placeholder.Values{Verbatim: true})
	for _, problem := range file.Problems {
		if problem.Kind == manifest.Syntax && !IsOpaque(source) {
			faults = append(faults, Fault{Span: problem.Span, Message: what + " is not valid YAML: " + problem.Message})
		} else if problem.Kind != manifest.DuplicateKey {
			ended = ledger.Skip(ledger.EmbeddedText, what+" cannot be read as YAML before its variables are filled in", tryOnNode)
		}
	}
	for _, document := range file.Documents {
		if document.Value != nil {
			documents = append(documents, document)
		}
	}
	return documents, faults, ended
}

const tryOnNode = "try it on a node"

func behindJinja(what string) ledger.Outcome {
	return ledger.Skip(ledger.EmbeddedText, "Jinja statements decide which lines "+what+" has", tryOnNode)
}
