package server

import (
	"cmp"
	"context"
	"errors"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/feature/ide"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// The commands. Their names and arguments are a contract with the editors.
const (
	previewCommand     = name + ".preview"
	renderCommand      = name + ".render"
	describeCommand    = name + ".describe"
	descriptionCommand = name + ".description"
	newClusterCommand  = name + ".newCluster"
	usersCommand       = name + ".users"
	addSchemasCommand  = name + ".addSchemas"
	initCommand        = name + ".init"
	migrateCommand     = name + ".migrate"
	applyEditCommand   = name + ".applyEdit"
)

type command func(s *session, ctx context.Context, arguments []protocol.LSPAny) (protocol.LSPAny, error)

var commands = map[string]command{
	previewCommand:     onPreview(false, (*session).showPreview),
	renderCommand:      onPreview(false, (*session).render),
	describeCommand:    onPreview(true, (*session).showPreview),
	descriptionCommand: onPreview(true, (*session).render),
	newClusterCommand:  onDocument((*session).newCluster),
	usersCommand:       onDocument((*session).users),
	addSchemasCommand:  onDocument((*session).addSchemas),
	initCommand:        (*session).initWorkspace,
	migrateCommand:     onDocument((*session).migrate),
	applyEditCommand:   (*session).applyGivenEdit,
}

func (s *session) ExecuteCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	run, known := commands[params.Command]
	if !known {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "there is no command %q", params.Command)
	}
	result, err := run(s, ctx, params.Arguments)
	if result == nil {
		result = protocol.LSPAny("null")
	}
	return result, err
}

// onDocument makes a command whose arguments are a document's URI and, for most, a name.
func onDocument(run func(s *session, ctx context.Context, d *document, subject string) (protocol.LSPAny, error)) command {
	return func(s *session, ctx context.Context, arguments []protocol.LSPAny) (protocol.LSPAny, error) {
		target, subject, err := documentArguments(arguments)
		if err != nil {
			return nil, err
		}
		d, err := s.documentFor(ctx, target)
		if err != nil {
			return nil, err
		}
		return run(s, ctx, d, subject)
	}
}

func documentArguments(arguments []protocol.LSPAny) (target uri.URI, subject string, err error) {
	var given []string
	if protocol.Unmarshal(raw(arguments), &given) != nil || len(given) == 0 {
		return "", "", jsonrpc2.NewError(jsonrpc2.InvalidParams, "the command takes a document's URI and a name")
	}
	if target, err = uri.Parse(given[0]); err != nil {
		return "", "", jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
	}
	return target, append(given, "")[1], nil
}

func (d *document) command(title, command string, subject ...string) protocol.Command {
	return protocol.Command{
		Title: title, Command: command, Arguments: convertAll(append([]string{string(d.uriOf(d.file.Path))}, subject...), raw),
	}
}

func (s *session) users(_ context.Context, d *document, class string) (protocol.LSPAny, error) {
	return raw(convertAll(ide.Users(d.units, d.file, class), d.location)), nil
}

// migrate is a command, not an edit in the code action, because its proof is too slow for every move of the cursor.
func (s *session) migrate(ctx context.Context, d *document, _ string) (protocol.LSPAny, error) {
	edits, notes, err := func() (map[string][]text.Edit, string, error) {
		defer s.client.beginProgress("Migrating").end()
		return ide.Migrate(ctx, d.analysis(), d.file)
	}()
	if err != nil {
		return nil, cmp.Or(ctx.Err(), requestFailed(err))
	}
	edit, err := d.checkedEdit(edits, s.client.versionedEdits)
	if err != nil {
		return nil, err
	}
	if err = s.client.apply(ctx, edit); err == nil && notes != "" {
		s.client.show(protocol.MessageTypeInfo, notes)
	}
	return nil, err
}

func (s *session) applyGivenEdit(ctx context.Context, arguments []protocol.LSPAny) (protocol.LSPAny, error) {
	var edit protocol.WorkspaceEdit
	if len(arguments) != 1 || protocol.Unmarshal(arguments[0], &edit) != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "the command takes a WorkspaceEdit")
	}
	jsonrpc2.Async(ctx)
	return nil, s.client.apply(ctx, &edit)
}

func (c *client) apply(ctx context.Context, edit *protocol.WorkspaceEdit) error {
	result, err := c.ApplyEdit(ctx, &protocol.ApplyWorkspaceEditParams{Edit: *edit})
	if err == nil && !valueOf(result).Applied {
		err = requestFailed(errors.New(cmp.Or(valueOf(valueOf(result).FailureReason), "the editor did not apply the edit")))
	}
	return err
}
