package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// entry is a subject of the ledger: an object, or else a span of a file.
type entry struct {
	object *build.Object
	file   *workspace.File
	span   text.Span
}

// enterFile opens the account of a file, and those of the documents in it that give no object.
func (c *checker) enterFile(file *workspace.File) {
	account := c.ledger.Open(ledger.File, entry{file: file, span: text.Span{End: text.LineEnd(file.Text, 0)}})
	if account.Close(file.ReadOutcome(), ledger.Read); file.Err != nil {
		c.report.Failures = append(c.report.Failures, fmt.Sprintf("%s cannot be read: %v", file.Path, file.Err))
	}
	account.Close(c.Classified(file), ledger.Classify)
	for _, document := range c.UnreadIn(file) {
		c.ledger.Open(ledger.Document, entry{file: file.WithText(), span: document.Span}).Close(document.Outcome, ledger.Classify)
	}
}

// enterLeftOut opens an account for each path that never became a file of the workspace.
func (c *checker) enterLeftOut() {
	for _, gap := range c.LeftOut {
		c.ledger.Open(ledger.File, entry{file: gap.File, span: gap.Span}).
			Close(ledger.Skip(gap.Reason, gap.Detail, gap.Remedy), ledger.Read, ledger.Classify)
	}
}

// readLedger puts the gaps into the report. A CRD that cannot be read, or an internal error, fails the run too.
func (c *checker) readLedger(shown []located) {
	for _, l := range shown {
		if l.shownAs == finding.Error {
			c.explainByError(l)
		}
	}
	for e, ended := range c.ledger.Gaps() {
		gap := workspace.Gap{Reason: ended.Reason, File: e.file, Span: e.span, Detail: ended.Detail, Remedy: ended.Remedy}
		if object := e.object; object != nil {
			origin := object.Origin(nil)
			gap.File, gap.Span, gap.Kind, gap.Name = origin.File, startOf(origin), placeholder.Restore(object.Kind),
				placeholder.Restore(object.Name)
			if strings.ContainsAny(gap.Detail, `":`) { // it may quote a value; finding the credentials of every Cluster in a fleet is slow
				gap.Detail = c.credentialsOf(object).InMessage(gap.Detail, false)
			}
		}
		if gap.Detail = placeholder.Restore(gap.Detail); gap.Reason == ledger.Internal {
			c.report.Failures = append(c.report.Failures, fmt.Sprintf("%s:%d: internal error: %s; other results are complete",
				gap.File.Path, gap.File.Lines().Position(gap.Span.Start).Line, gap.Detail))
		} else if gap.Reason == ledger.Unreadable && e.object != nil {
			c.report.Failures = append(c.report.Failures, gap.Detail)
		}
		gap.IsAccepted = c.Config.Accepts(gap.Reason, gap.File.Path)
		c.report.Skipped = append(c.report.Skipped, gap)
	}
	slices.SortStableFunc(c.report.Skipped, func(a, b workspace.Gap) int {
		return cmp.Or(strings.Compare(a.File.Path, b.File.Path), a.Span.Start-b.Span.Start)
	})
	c.report.Failures = slices.Compact(slices.Sorted(slices.Values(c.report.Failures)))
}

// explainByError tells the accounts of the objects that have an error, or that it breaks, that the report shows it.
func (c *checker) explainByError(l located) {
	if l.account != nil {
		l.account.ExplainByError()
	}
	objects := append([]*build.Object{l.At.Object}, l.clusters...)
	for _, twin := range l.merged {
		objects = append(objects, twin.At.Object)
	}
	for _, object := range objects {
		if account := c.accounts[object]; account != nil {
			account.ExplainByError()
		}
	}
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
