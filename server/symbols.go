package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/feature/ide"
)

var symbolKinds = map[ide.Kind]protocol.SymbolKind{
	ide.Object:   protocol.SymbolKindClass,
	ide.Field:    protocol.SymbolKindField,
	ide.Variable: protocol.SymbolKindVariable,
	ide.Function: protocol.SymbolKindFunction,
}

func (s *session) DocumentSymbol(ctx context.Context, params *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	d, err := s.documentFor(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	outline := ide.Outline(d.units, d.file)
	if s.client.nestedSymbols {
		return protocol.DocumentSymbolSlice(convertAll(outline, d.nestedSymbol)), nil
	}
	var flat []ide.Symbol
	for _, symbol := range outline {
		flat = append(append(flat, symbol), symbol.Children...)
	}
	return protocol.SymbolInformationSlice(convertAll(flat, d.flatSymbol)), nil
}

func (s *session) Symbols(ctx context.Context, params *protocol.WorkspaceSymbolParams) (protocol.WorkspaceSymbolResult, error) {
	v, found := s.viewFor(ctx), protocol.SymbolInformationSlice{}
	for _, a := range v.workspaces {
		found = append(found, convertAll(ide.Search(a.units, params.Query), (&document{view: v, units: a.units}).flatSymbol)...)
	}
	return found, ctx.Err()
}

func (d *document) nestedSymbol(symbol ide.Symbol) protocol.DocumentSymbol {
	return protocol.DocumentSymbol{
		Name: symbol.Name, Detail: &symbol.Detail, Kind: symbolKinds[symbol.Kind],
		Range: d.rangeOf(symbol.Span), SelectionRange: d.rangeOf(symbol.NameSpan), Children: convertAll(symbol.Children, d.nestedSymbol),
	}
}

func (d *document) flatSymbol(symbol ide.Symbol) protocol.SymbolInformation {
	return protocol.SymbolInformation{
		BaseSymbolInformation: protocol.BaseSymbolInformation{Name: symbol.Name, Kind: symbolKinds[symbol.Kind], ContainerName: &symbol.Detail},
		Location:              d.location(symbol.Location),
	}
}

func (s *session) InlayHint(ctx context.Context, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	d, err := s.documentFor(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	hints, visible := []protocol.InlayHint{}, spanOf(d.file.Lines(), params.Range)
	for _, hint := range ide.Hints(d.units, d.file) {
		if visible.Touches(hint.Offset) {
			hints = append(hints, protocol.InlayHint{
				Position: positionOf(d.file.Lines(), hint.Offset), Label: protocol.String(hint.Label), PaddingLeft: new(true),
			})
		}
	}
	return hints, nil
}
