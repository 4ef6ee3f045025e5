package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// noteUnread records the part of a file whose objects cannot be seen.
func (c *checker) noteUnread(unit *build.Unit) {
	skip := func(span text.Span, ended ledger.Outcome) {
		c.report.Skipped = append(c.report.Skipped,
			workspace.Gap{Reason: ended.Reason, File: unit.File, Span: span, Detail: ended.Detail, Remedy: ended.Remedy})
	}
	if unit.Outcome.IsSkipped() {
		skip(text.Span{End: text.LineEnd(unit.File.Text, 0)}, unit.Outcome)
	}
	if unit.Templating != "" {
		return
	}
	for _, problem := range unit.Problems() {
		switch problem.Kind {
		case manifest.Syntax:
			skip(problem.Span, ledger.Skip(ledger.Unreadable, "the document is not valid YAML", "correct its syntax"))
		case manifest.Limit:
			skip(problem.Span, ledger.Skip(ledger.Unreadable, problem.Message, "split it up"))
		}
	}
	for _, slip := range unit.File.HeaderSlips {
		skip(slip.Span(), ledger.Skip(ledger.Unreadable, "its apiVersion is mistaken", "correct it"))
	}
}

// noteEncrypted records a file that may hold anything.
func (c *checker) noteEncrypted(file *workspace.File) {
	if file.EncryptedBy != "" {
		c.report.Skipped = append(c.report.Skipped, workspace.Gap{
			Reason: ledger.Encrypted, File: file, Detail: file.EncryptedBy + " hides what kinds are in it",
			Remedy: "decrypt it first, or exclude it if it holds nothing of Cluster API's",
		})
	}
}

// noteSkipped records what was not checked of an object. A CRD that cannot be read, or an internal error, fails the run too.
func (c *checker) noteSkipped(object *build.Object, result rule.Result) {
	if result.Unchecked {
		c.report.Unchecked++
		c.report.AddUncheckedKinds(placeholder.Restore(object.Kind))
	}
	ended := result.Skipped
	if ended == nil {
		return
	}
	detail := ended.Detail
	if strings.ContainsAny(detail, `":`) { // it may quote a value; finding the credentials of every Cluster in a fleet is slow
		detail = c.credentialsOf(object).InMessage(detail, false)
	}
	switch ended.Reason {
	case ledger.Unreadable:
		c.report.Failures = append(c.report.Failures, ended.Detail)
	case ledger.Internal:
		c.report.Failures = append(c.report.Failures, fmt.Sprintf("%s: %s %q: internal error: %s; other results are complete",
			object.File.Path, object.Kind, object.Name, detail))
	}
	origin := object.Origin(nil)
	c.report.Skipped = append(c.report.Skipped, workspace.Gap{
		Reason: ended.Reason, File: origin.File, Span: startOf(origin), Kind: placeholder.Restore(object.Kind),
		Name: placeholder.Restore(object.Name), Detail: placeholder.Restore(detail), Remedy: ended.Remedy,
	})
}

// startOf returns the first line of an object's document. Finding a field would mean parsing it again, for each Cluster of a fleet.
func startOf(origin build.Origin) text.Span {
	source := origin.File.Text
	line := contentLine(source, origin.Written.Document.Span.Start)
	if strings.HasPrefix(line.In(source), "---") && line.End < len(source) {
		line = contentLine(source, text.NextLine(source, line.Start))
	}
	return line
}

func sortSkips(skips []workspace.Gap) {
	slices.SortStableFunc(skips, func(a, b workspace.Gap) int {
		return cmp.Or(strings.Compare(a.File.Path, b.File.Path), a.Span.Start-b.Span.Start)
	})
}
