package build

import (
	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Unread is a part of a file that is, or was meant to be, a manifest, and that gives no object.
type Unread struct {
	Span    text.Span
	Outcome ledger.Outcome
}

// Classified says whether it is known what a file holds.
func (u *Units) Classified(file *workspace.File) ledger.Outcome {
	if !file.IsParsed() {
		return ledger.Exempt(ledger.Foreign)
	}
	return u.Plain(file).Outcome
}

// UnreadIn returns the parts of a file whose objects cannot be seen. A template has none, since it is not meant to be YAML.
func (u *Units) UnreadIn(file *workspace.File) (unread []Unread) {
	if !file.IsParsed() || u.Plain(file).Templating != "" {
		return nil
	}
	for _, problem := range file.Problems {
		switch problem.Kind {
		case manifest.Syntax:
			unread = append(unread, Unread{problem.Span, ledger.Skip(ledger.Unreadable, "the document is not valid YAML", "correct its syntax")})
		case manifest.Limit:
			unread = append(unread, Unread{problem.Span, ledger.Skip(ledger.Unreadable, problem.Message, "split it up")})
		}
	}
	for _, slip := range file.HeaderSlips {
		unread = append(unread, Unread{slip.Span(), ledger.Skip(ledger.Unreadable, "its apiVersion is mistaken", "correct it")})
	}
	return unread
}
