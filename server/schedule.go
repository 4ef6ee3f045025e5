package server

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/classtest"
	"github.com/capi-ls/capi-ls/internal/feature/ide"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// The pauses before the open files, before the closed ones, and after a request. They keep work out of the way of typing.
const (
	openPause    = 80 * time.Millisecond
	closedPause  = 300 * time.Millisecond
	requestPause = 30 * time.Millisecond
)

// scheduler checks in rounds: the edited files quickly, then the open ones in full, then all. A change ends the round.
type scheduler struct {
	*session
	// inputs and reports are those of the last check of everything, in the order of the workspaces.
	inputs   []checkedInput
	reports  []finding.Report
	status   status
	failures map[string]bool
}

// checkedInput is all that the check of a whole workspace depends on.
type checkedInput struct {
	config  *config.Config
	catalog *schema.Catalog
	units   []*build.Unit
	// files are the reported ones, less those that can draw no finding.
	files []*workspace.File
}

func inputOf(w workspaceState) checkedInput {
	isIrrelevant := func(file *workspace.File) bool { return file.IsForeign() && !classtest.IsPath(file.Path) }
	return checkedInput{w.Config, w.Catalog(), w.units.All(), slices.DeleteFunc(w.reported(w.Files()), isIrrelevant)}
}

func (in checkedInput) equal(other checkedInput) bool {
	return in.config == other.config && in.catalog == other.catalog && slices.Equal(in.units, other.units) &&
		slices.Equal(in.files, other.files)
}

func (s *session) checkOnChange(ctx context.Context) {
	rounds := &scheduler{session: s, status: statusOf(finding.Report{})}
	for awaitSignal(ctx, s.wake) {
		roundCtx, cancel := context.WithCancel(ctx)
		s.mutex.Lock()
		state := s.editor
		s.cancelRound = cancel
		select {
		case <-s.wake: // state already has that change
		default:
		}
		s.mutex.Unlock()
		// The error is a cancellation, or a panic that has been logged.
		_ = s.client.contain("checking", func() error { return rounds.run(roundCtx, s.store.view(state)) })
		cancel()
	}
}

func awaitSignal[T any](ctx context.Context, wake <-chan T) bool {
	select {
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func pause(ctx context.Context, length time.Duration) bool {
	return awaitSignal(ctx, time.After(length))
}

func (s *scheduler) run(ctx context.Context, v *view) error {
	v.cache.Trim()
	s.publisher.publishConfigs(v)
	s.publisher.clearGone(v)
	edited := func(path string) bool { return s.publisher.wantsQuickCheck(path, v.buffers[path]) }
	if err := s.checkOpen(ctx, v, edited, quick); err != nil || !pause(ctx, openPause) {
		return ctx.Err()
	}
	if err := s.checkOpen(ctx, v, func(string) bool { return true }, full); err != nil {
		return err
	}
	s.refreshPreviewFiles(ctx, v)
	if s.client.sendStatus(s.status); !pause(ctx, closedPause) {
		return ctx.Err()
	}
	return s.checkAll(ctx, v)
}

func (s *scheduler) checkOpen(ctx context.Context, v *view, wanted func(path string) bool, depth depth) error {
	for _, a := range v.workspaces {
		var files []*workspace.File
		for path := range a.open {
			if wanted(path) {
				files = append(files, a.File(path))
			}
		}
		if files == nil {
			continue
		}
		start := time.Now()
		options := engine.Options{Quick: depth == quick, ForEditor: true, Cache: v.cache}
		report, err := engine.Check(ctx, a.units, a.reported(ide.Companions(a.units, files...)), options)
		if err != nil {
			return err
		}
		if err := addClassTests(ctx, a.units, files, &report); err != nil {
			return err
		}
		s.publisher.publish(v, files, report.Findings, depth, time.Since(start))
	}
	return nil
}

// addClassTests adds the failures of those of some files that hold the tests of a class.
func addClassTests(ctx context.Context, units *build.Units, files []*workspace.File, report *finding.Report) error {
	for _, file := range files {
		if classtest.IsPath(file.Path) {
			suite, err := classtest.Run(ctx, units, file)
			if err != nil {
				return err
			}
			report.Findings = append(report.Findings, suite.Findings()...)
		}
	}
	return nil
}

// checkInBackground leaves the cores to a request that has just arrived, since a person is waiting for that.
func (s *scheduler) checkInBackground(ctx context.Context, v *view) (reports []finding.Report, err error) {
	progress := s.client.beginProgress("Checking Cluster API files")
	defer progress.end()
	options := engine.Options{Cache: v.cache, ForEditor: true, Progress: func(done, total int) {
		progress.set(done, total)
		for ctx.Err() == nil && time.Since(valueOf(s.lastRequest.Load())) < requestPause {
			pause(ctx, requestPause)
		}
	}}
	for _, w := range v.workspaces {
		report, err := engine.Check(ctx, w.units, w.reported(w.Files()), options)
		if err != nil {
			return nil, err
		}
		if err := addClassTests(ctx, w.units, w.reported(w.Files()), &report); err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	v.cache.Sweep()
	return reports, nil
}

func (s *scheduler) checkAll(ctx context.Context, v *view) error {
	inputs := convertAll(v.workspaces, inputOf)
	changed := !slices.EqualFunc(inputs, s.inputs, checkedInput.equal)
	if changed {
		reports, err := s.checkInBackground(ctx, v)
		if err != nil {
			return err
		}
		s.inputs, s.reports = inputs, reports
	}
	var all finding.Report
	var toSetUp string
	for i, w := range v.workspaces {
		toSetUp = cmp.Or(toSetUp, folderToSetUp(w, s.reports[i], s.state().setup.folders))
		all.Add(s.reports[i])
		s.publisher.publish(v, w.reported(w.Files()), s.reports[i].Findings, everything, 0)
	}
	for _, failure := range all.Failures {
		if !s.failures[failure] {
			s.client.show(protocol.MessageTypeWarning, failure)
		}
	}
	s.status, s.failures = statusOf(all), setOf(all.Failures)
	if toSetUp != "" {
		s.status.SetUp = v.uriOf(toSetUp)
	}
	s.client.sendStatus(s.status)
	if changed && s.client.refreshesLens {
		go func() { _ = s.client.CodeLensRefresh(s.ctx) }() // without it, a count is only late
	}
	return nil
}
