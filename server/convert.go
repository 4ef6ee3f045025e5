package server

import (
	"fmt"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/feature/ide"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// pathOf returns a document's name in a snapshot: its path, or its URI if it has no file.
func pathOf(document uri.URI) string {
	if canonical, err := uri.Parse(string(document)); err == nil {
		document = canonical
	}
	if !document.IsFile() {
		return document.String()
	}
	return filepath.Clean(document.FsPath())
}

func offsetOf(lines *text.Lines, position protocol.Position) int {
	return lines.OffsetUTF16(int(position.Line), int(position.Character))
}

func spanOf(lines *text.Lines, r protocol.Range) text.Span {
	start, end := offsetOf(lines, r.Start), offsetOf(lines, r.End)
	return text.Span{Start: min(start, end), End: max(start, end)}
}

func positionOf(lines *text.Lines, offset int) protocol.Position {
	line, column := lines.UTF16(offset)
	return protocol.Position{Line: uint32(line), Character: uint32(column)}
}

func rangeOf(lines *text.Lines, span text.Span) protocol.Range {
	return protocol.Range{Start: positionOf(lines, span.Start), End: positionOf(lines, span.End)}
}

// convertAll never returns nil, which would be sent as null.
func convertAll[In, Out any](items []In, convert func(In) Out) []Out {
	converted := make([]Out, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func (d *document) location(at ide.Location) protocol.Location {
	return protocol.Location{URI: d.uriOf(at.Path), Range: rangeOf(d.units.Read(at.Path).Lines(), at.Span)}
}

// checkWrite returns why the editor must not be asked to change a file, or nil. One that the user has open is theirs to change.
func (d *document) checkWrite(path string) error {
	if d.buffers[path] != nil {
		return nil
	}
	return d.units.Boundary.CheckWrite(path)
}

// checkedEdit is workspaceEdit for edits that may reach other files than the document.
func (d *document) checkedEdit(edits map[string][]text.Edit, versioned bool) (*protocol.WorkspaceEdit, error) {
	for _, path := range manifest.Keys(edits) {
		if err := d.checkWrite(path); err != nil {
			return nil, requestFailed(fmt.Errorf("%s would have to change too, and %w; open it first", path, err))
		}
	}
	return d.workspaceEdit(edits, versioned), nil
}

// workspaceEdit converts edits, by path. With versions, an editor refuses those that its text has outrun.
// A file that does not exist is created, which takes an editor that has versions and can create files.
func (d *document) workspaceEdit(edits map[string][]text.Edit, versioned bool) *protocol.WorkspaceEdit {
	converted := &protocol.WorkspaceEdit{}
	if !versioned {
		converted.Changes = map[uri.URI][]protocol.TextEdit{}
	}
	for _, path := range manifest.Keys(edits) {
		file := d.units.Read(path)
		if file == nil {
			file = workspace.Unread(path)
			converted.DocumentChanges = append(converted.DocumentChanges, &protocol.CreateFile{Kind: "create", URI: d.uriOf(path)})
		}
		changes := convertAll(edits[path], func(edit text.Edit) protocol.TextEdit {
			return protocol.TextEdit{Range: rangeOf(file.Lines(), edit.Span), NewText: edit.Text}
		})
		if !versioned {
			converted.Changes[d.uriOf(path)] = changes
			continue
		}
		change := &protocol.TextDocumentEdit{
			Edits: convertAll(changes, func(edit protocol.TextEdit) protocol.TextDocumentEditElement { return &edit }),
		}
		if change.TextDocument.URI = d.uriOf(path); d.buffers[path] != nil {
			change.TextDocument.Version = &d.buffers[path].version
		}
		converted.DocumentChanges = append(converted.DocumentChanges, change)
	}
	return converted
}

func markup(content ide.Markdown, markdown bool) *protocol.MarkupContent {
	if markdown {
		return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: string(content)}
	}
	return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: content.Plain()}
}
