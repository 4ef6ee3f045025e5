package server

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/feature/ide"
)

var completionKinds = map[ide.Kind]protocol.CompletionItemKind{
	ide.Field:    protocol.CompletionItemKindField,
	ide.Value:    protocol.CompletionItemKindValue,
	ide.Object:   protocol.CompletionItemKindReference,
	ide.Variable: protocol.CompletionItemKindVariable,
	ide.Function: protocol.CompletionItemKindFunction,
	ide.Skeleton: protocol.CompletionItemKindSnippet,
}

func (s *session) Completion(ctx context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	d, err := s.documentFor(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	offset := d.offset(params.Position)
	// Of all spaces, only one that begins a value opens the list unasked.
	before := d.file.Text[:offset]
	if valueOf(params.Context.TriggerCharacter) == " " && !strings.HasSuffix(before, ": ") && !strings.HasSuffix(before, "- ") {
		return protocol.CompletionItemSlice{}, nil
	}
	items := convertAll(ide.Complete(d.units, d.file, offset),
		func(c ide.Completion) protocol.CompletionItem { return s.client.completionItem(d, c) })
	for i := range items {
		items[i].SortText.Set(fmt.Sprintf("%05d", i))
	}
	return protocol.CompletionItemSlice(items), nil
}

func (c *client) completionItem(d *document, completion ide.Completion) protocol.CompletionItem {
	edit := &protocol.TextEdit{Range: d.rangeOf(completion.Edit.Span), NewText: completion.Edit.Text}
	item := protocol.CompletionItem{Label: completion.Label, Kind: completionKinds[completion.Kind], TextEdit: edit}
	if completion.Detail != "" {
		item.Detail.Set(completion.Detail)
	}
	if completion.Documentation != "" {
		item.Documentation = markup(completion.Documentation, c.markdownCompletion)
	}
	if completion.Snippet != "" && c.snippets {
		edit.NewText = completion.Snippet
		item.InsertTextFormat, item.InsertTextMode = protocol.InsertTextFormatSnippet, protocol.InsertTextModeAdjustIndentation
	} else if strings.Contains(edit.NewText, "\n") {
		item.InsertTextMode = protocol.InsertTextModeAsIs
	}
	if completion.Continues && c.SuggestCommand != "" {
		item.Command = protocol.Command{Title: "Suggest", Command: c.SuggestCommand}
	}
	return item
}
