package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/feature/ide"
)

func (s *session) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	d, err := s.documentFor(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	content, span := ide.Hover(d.units, d.file, d.offset(params.Position))
	if content == "" {
		return nil, nil
	}
	return &protocol.Hover{Contents: markup(content, s.client.markdownHover), Range: new(d.rangeOf(span))}, nil
}

func (s *session) Definition(ctx context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	d, err := s.documentFor(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	return protocol.LocationSlice(convertAll(ide.Definition(d.units, d.file, d.offset(params.Position)), d.location)), nil
}

func (s *session) References(ctx context.Context, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	d, err := s.documentFor(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	return convertAll(ide.References(d.units, d.file, d.offset(params.Position), params.Context.IncludeDeclaration), d.location), nil
}

func (s *session) PrepareRename(ctx context.Context, params *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	d, err := s.documentFor(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	span, err := ide.PrepareRename(d.units, d.file, d.offset(params.Position))
	if err != nil {
		return nil, requestFailed(err)
	}
	return new(d.rangeOf(span)), nil
}

func (s *session) Rename(ctx context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	d, err := s.documentFor(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	edits, err := ide.Rename(d.units, d.file, d.offset(params.Position), params.NewName)
	if err != nil {
		return nil, requestFailed(err)
	}
	return d.checkedEdit(edits, s.client.versionedEdits)
}
