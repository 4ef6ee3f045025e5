package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/feature/setup"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/schema/source"
)

// andFetch is the second argument of the init command that makes it download too.
const andFetch = "fetch"

// initWorkspace does what `capi-ls init` does, for a folder or for the workspace of a document.
func (s *session) initWorkspace(ctx context.Context, arguments []protocol.LSPAny) (protocol.LSPAny, error) {
	target, mode, err := documentArguments(arguments)
	if err != nil {
		return nil, err
	}
	v, dir := s.viewFor(ctx), pathOf(target)
	if d := v.document(dir); d != nil {
		dir = s.configFolder(d)
	}
	if err := v.mayWriteConfig(dir); err != nil {
		return nil, err
	}
	// The file is shared with CI, so CRDs that only this editor has are no reason to leave a provider out.
	options := s.state().setup.workspaceOptions()
	options.CRDs = nil

	ctx, progress := s.client.beginCancellable(ctx, "Setting up "+config.FileName)
	defer progress.end()
	var written setup.Plan
	if mode == andFetch {
		fetcher := setup.Fetcher{Report: func(line string) { s.client.log(protocol.MessageTypeInfo, line) }}
		fetcher.Timeout, fetcher.Progress = source.DefaultTimeout, progress.download
		err = fetcher.Init(ctx, dir, options, func(plan setup.Plan) { written = plan })
	} else {
		written, err = setup.Init(ctx, dir, options)
	}
	if s.reload(); written.Path != "" {
		s.tellOfPlan(ctx, written, mode == andFetch && err == nil)
	}
	if err != nil {
		return nil, s.downloadFailed(ctx, err)
	}
	return raw(s.spellings.uriOf(written.Path)), nil
}

// mayWriteConfig refuses where a configuration has no place, or where saving its buffer would undo what is written.
func (v *view) mayWriteConfig(dir string) error {
	if dir == "" {
		return requestFailed(errors.New("save the file first, so that " + config.FileName + " can be written beside it"))
	}
	for _, w := range v.workspaces {
		b := v.buffers[w.Config.Path]
		if b != nil && w.Config.Path == config.Find(dir) && differsInContent(b.text, w.Config.Source.Text) {
			return requestFailed(fmt.Errorf("save %s first", w.Config.Path))
		}
	}
	return nil
}

// differsInContent passes over what editors change as they open a file: a byte order mark and line ends.
func differsInContent(a, b string) bool {
	plain := func(content string) string {
		return strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(content, text.BOM), "\r\n", "\n"))
	}
	return plain(a) != plain(b)
}

// tellOfPlan logs every reason, and shows the guesses, since those are what the user should look over.
func (s *session) tellOfPlan(ctx context.Context, plan setup.Plan, isFetched bool) {
	s.client.log(protocol.MessageTypeInfo, strings.Join(append(plan.Explanation(), plan.Summary(plan.Path)), "\n"))
	message := plan.Summary(config.FileName)
	if isFetched {
		message += " All that it names is fetched."
	}
	var guesses []string
	for _, setting := range plan.Settings {
		if setting.IsGuess {
			guesses = append(guesses, setting.Key+": "+setting.Value)
		}
	}
	if guesses != nil {
		message += " Guessed: " + text.List(guesses, 4) + "."
	}
	if plan.Explanation() != nil {
		message += " The log has the reasons."
	}
	if s.client.show(protocol.MessageTypeInfo, message); plan.Settings != nil && s.client.showsDocuments {
		s.client.open(ctx, s.spellings.uriOf(plan.Path))
	}
}

// folderToSetUp returns a folder in which the init command would get more checked, or "". It is asked after every check, and so
// goes by what the check has found, without a survey.
func folderToSetUp(w workspaceState, report finding.Report, folders []string) string {
	lacksCRD := slices.IndexFunc(report.Skipped, func(skip workspace.Gap) bool { return skip.Reason == ledger.NoCRD })
	switch {
	case w.Config.Path != "" && w.AwaitsFetch:
		return filepath.Dir(w.Config.Path)
	case w.Config.Path == "" && lacksCRD >= 0:
		return folderHolding(folders, report.Skipped[lacksCRD].File.Path)
	}
	return ""
}
