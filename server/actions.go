package server

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rewrite"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/ide"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

const (
	fixAllKind   = protocol.CodeActionKindSourceFixAll + "." + name
	previewKind  = protocol.CodeActionKindSource + ".preview." + name
	describeKind = protocol.CodeActionKindSource + ".describe." + name
	// Editors list refactorings with the quick-fixes, and hide source actions in a menu of their own.
	newClusterKind = protocol.CodeActionKindRefactor + ".newCluster." + name
)

func (s *session) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	d, err := s.documentFor(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	shown := s.publisher.get(d.file.Path)
	findings := shown.findings
	if shown.buffer == nil || shown.buffer != d.buffers[d.file.Path] {
		if findings, err = d.quickFindings(ctx, d.units); err != nil {
			return nil, err
		}
	}
	wants := func(kind protocol.CodeActionKind) bool {
		return len(params.Context.Only) == 0 || slices.ContainsFunc(params.Context.Only, func(only protocol.CodeActionKind) bool {
			return strings.HasPrefix(string(kind)+".", string(only)+".")
		})
	}
	var actions []*protocol.CodeAction
	span := spanOf(d.file.Lines(), params.Range)
	if wants(protocol.CodeActionKindQuickFix) {
		actions = s.quickFixes(d, findings, span)
	}
	hasFix := func(f finding.Finding) bool { return len(f.Fixes) > 0 }
	if wants(fixAllKind) && slices.ContainsFunc(findings, hasFix) {
		edits, err := d.safeEdits(ctx)
		if err != nil {
			return nil, err
		}
		if len(edits) > 0 {
			edit := d.workspaceEdit(edits, s.client.versionedEdits)
			actions = append(actions, &protocol.CodeAction{Title: "Apply all safe fixes", Kind: new(fixAllKind), Edit: edit})
		}
	}
	isAt := func(lens ide.Lens) bool { return lens.Extent.Touches(span.Start) || span.Covers(lens.Extent) }
	if wants(previewKind) {
		for _, lens := range ide.Previewable(d.units, d.file) {
			if isAt(lens) {
				actions = append(actions, &protocol.CodeAction{
					Title: lens.Title + " of " + lens.Object, Kind: new(previewKind), Command: d.lensCommand(lens),
				})
			}
		}
	}
	for _, class := range ide.Classes(d.units, d.file) {
		offer := func(kind protocol.CodeActionKind, title, command string) {
			if title += " " + class.Object; wants(kind) && isAt(class) {
				actions = append(actions, &protocol.CodeAction{Title: title, Kind: &kind, Command: d.command(title, command, class.Object)})
			}
		}
		offer(newClusterKind, "New Cluster of class", newClusterCommand)
		offer(describeKind, "Describe class", describeCommand)
	}
	return convertAll(actions, s.client.inItsForm), nil
}

// inItsForm gives a client that knows only commands a command that does the same.
func (c *client) inItsForm(action *protocol.CodeAction) protocol.CommandOrCodeAction {
	switch {
	case c.actionLiterals:
		return action
	case action.Edit != nil:
		return &protocol.Command{Title: action.Title, Command: applyEditCommand, Arguments: []protocol.LSPAny{raw(action.Edit)}}
	}
	return &protocol.Command{Title: action.Title, Command: action.Command.Command, Arguments: action.Command.Arguments}
}

// quickFindings checks the document as it is in some units.
func (d *document) quickFindings(ctx context.Context, units *build.Units) ([]finding.Finding, error) {
	path := d.file.Path
	if config.IsPath(path) || units.Config.Excludes(path) {
		return nil, nil
	}
	report, err := rewrite.Guarded(func(units *build.Units) (finding.Report, error) {
		return engine.Check(ctx, units, ide.Companions(units, units.File(path)), engine.Options{Quick: true, Cache: d.cache})
	}, d.checkWrite)(units)
	return slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return f.File.Path != path }), err
}

func (s *session) editOf(d *document, fix finding.Fix) *protocol.WorkspaceEdit {
	edits := map[string][]text.Edit{}
	for _, change := range fix.Changes {
		edits[change.File.Path] = change.Edits
	}
	return d.workspaceEdit(edits, s.client.versionedEdits)
}

// quickFixes offers the fixes of the findings on some lines, since a cursor is seldom on the very word. Ignoring comes last.
func (s *session) quickFixes(d *document, findings []finding.Finding, at text.Span) []*protocol.CodeAction {
	lines := text.Span{Start: text.LineStart(d.file.Text, at.Start), End: text.LineEnd(d.file.Text, at.End)}
	var fixes, wider, ignores []*protocol.CodeAction
	for _, f := range findings {
		if !lines.Touches(f.Span.Start) && !f.Span.Touches(lines.Start) {
			continue
		}
		action := func(title string) *protocol.CodeAction {
			return &protocol.CodeAction{
				Title: title, Kind: new(protocol.CodeActionKindQuickFix),
				Diagnostics: []protocol.Diagnostic{d.diagnostic(f, s.client.relatedPlaces)},
			}
		}
		for i, fix := range f.Fixes {
			if fix.Changes[0].Creates && (!s.client.createsFiles || !s.client.versionedEdits) {
				continue
			}
			offered := action(fix.Title)
			offered.Edit, offered.IsPreferred = s.editOf(d, fix), new(i == 0)
			fixes = append(fixes, offered)
		}
		if title := ide.MigrationTitle(f); title != "" {
			offered := action(title)
			offered.Command = d.command(title, migrateCommand)
			fixes = append(fixes, offered)
		}
		if f.Provider != "" {
			offered := action("Fetch and pin the schemas of the " + f.Provider + " provider")
			offered.Command = d.command(offered.Title, addSchemasCommand, f.Provider)
			fixes = append(fixes, offered)
		}
		isNotFetched := config.IsPath(d.file.Path) && d.units.AwaitsFetch
		if (f.Provider != "" || isNotFetched) && !hasTitle(wider, initTitle) {
			offered := action(initTitle)
			offered.Command = d.command(initTitle, initCommand, andFetch)
			wider = append(wider, offered)
		}
		if config.IsPath(d.file.Path) {
			continue
		}
		fix, ok := engine.IgnoreFix(f)
		if ok && !hasTitle(ignores, fix.Title) {
			offered := action(fix.Title)
			offered.Edit = s.editOf(d, fix)
			ignores = append(ignores, offered)
		}
	}
	return slices.Concat(fixes, wider, ignores)
}

const initTitle = "Set Up Workspace, and fetch its schemas and charts"

func hasTitle(actions []*protocol.CodeAction, title string) bool {
	return slices.ContainsFunc(actions, func(action *protocol.CodeAction) bool { return action.Title == title })
}

// safeEdits returns, by path, what `check --fix` would do for the findings of the document.
func (d *document) safeEdits(ctx context.Context) (map[string][]text.Edit, error) {
	result, err := rewrite.FixAll(d.units, func(units *build.Units) (finding.Report, error) {
		findings, err := d.quickFindings(ctx, units)
		return finding.Report{Findings: findings}, err
	}, false)
	edits := map[string][]text.Edit{}
	for _, change := range result.Changes {
		edits[change.Path] = text.Diff(change.Before, change.After)
	}
	return edits, err
}
