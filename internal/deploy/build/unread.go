package build

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/input/classify"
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
	switch {
	case file.Tool != "" && file.Content.Nested != nil:
		return ledger.Skip(ledger.Template, file.Tool+" must make its manifests first", "pipe them to `capi-ls check -`")
	case !file.IsParsed():
		return ledger.Exempt(ledger.Foreign)
	}
	return u.Plain(file).Outcome
}

// UnreadIn returns the parts of a file whose objects cannot be seen. A template has none, since it is not meant to be YAML.
func (u *Units) UnreadIn(file *workspace.File) (unread []Unread) {
	if file.Tool != "" || file.IsParsed() && u.Plain(file).Templating != "" {
		return nil
	}
	for _, header := range file.Content.Nested {
		unread = append(unread, Unread{header.Span, u.nestedOutcome(file, header)})
	}
	for _, problem := range file.Problems {
		switch problem.Kind {
		case manifest.Syntax:
			unread = append(unread, Unread{problem.Span, ledger.Skip(ledger.Unreadable, "the document is not valid YAML", "correct its syntax")})
		case manifest.Limit:
			unread = append(unread, Unread{problem.Span, ledger.Skip(ledger.Unreadable, problem.Message, "split it up")})
		}
	}
	for _, slip := range file.Content.Slips {
		unread = append(unread, Unread{slip.Span(), ledger.Skip(ledger.Unreadable, "its apiVersion or its kind is mistaken", "correct it")})
	}
	return unread
}

func (u *Units) nestedOutcome(file *workspace.File, header classify.Header) ledger.Outcome {
	isTemplate := u.ChartOf(file.Path) != "" && filepath.Base(file.Path)[0] != '_'
	printsIt := func(unit *Unit) bool {
		return unit.IsRelease() && slices.ContainsFunc(unit.Objects, func(object *Object) bool {
			return object.Kind == cmp.Or(header.Kind, object.Kind) && (!isTemplate || object.File.Path == file.Path)
		})
	}
	isInBroken := file.IsParsed() && file.DocumentAt(header.Span.Start).Value == nil
	if isInBroken || kustomize.IsKustomization(file.Path) || slices.ContainsFunc(u.BuildsWith(file.Path), printsIt) {
		return ledger.Exempt(ledger.Elsewhere)
	}
	return ledger.Skip(ledger.Nested, fmt.Sprintf("the %s inside it may be changed before it is applied", cmp.Or(header.Kind, "manifest")),
		"pipe the applied manifest to `capi-ls check -`, or exclude the file")
}
