package server

import (
	"context"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/diagnostics"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/ide"
	"github.com/capi-ls/capi-ls/internal/workspace"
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
	// complete holds the last check of each whole workspace, by its configuration's path.
	complete  map[string]completeCheck
	unchecked []string
	failures  map[string]bool
}

type completeCheck struct {
	snapshot *workspace.Snapshot
	files    []*workspace.File
	report   finding.Report
}

func (s *session) checkOnChange(ctx context.Context) {
	rounds := &scheduler{session: s}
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
	s.publisher.publishConfigs(v)
	s.publisher.clearGone(v)
	edited := func(path string) bool { return s.publisher.wantsQuickCheck(path, v.buffers[path]) }
	if err := s.checkOpen(ctx, v, edited, quick); err != nil || !pause(ctx, openPause) {
		return ctx.Err()
	}
	if err := s.checkOpen(ctx, v, func(string) bool { return true }, full); err != nil {
		return err
	}
	s.previews.refresh(ctx, v, s.client)
	if s.client.sendStatus(s.unchecked); !pause(ctx, closedPause) {
		return ctx.Err()
	}
	return s.checkAll(ctx, v)
}

func check(ctx context.Context, snapshot *workspace.Snapshot, files []*workspace.File, options diagnostics.Options) (finding.Report, error) {
	defer holdGates(snapshot)()
	return diagnostics.Check(ctx, snapshot, files, options)
}

func (s *scheduler) checkOpen(ctx context.Context, v *view, wanted func(path string) bool, depth depth) error {
	for _, a := range v.areas {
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
		report, err := check(ctx, a.Snapshot, a.reported(ide.Companions(a.Snapshot, files...)), diagnostics.Options{Quick: depth == quick})
		if err != nil {
			return err
		}
		s.publisher.publish(v, files, report.Findings, depth, time.Since(start))
	}
	return nil
}

// checkInBackground leaves the cores to a request that has just arrived, since a person is waiting for that.
func (s *scheduler) checkInBackground(ctx context.Context, snapshot *workspace.Snapshot, files []*workspace.File) (finding.Report, error) {
	progress := s.client.beginProgress("Checking Cluster API files")
	defer progress.end()
	return check(ctx, snapshot, files, diagnostics.Options{Progress: func(done, total int) {
		progress.set(done, total)
		for ctx.Err() == nil && time.Since(valueOf(s.lastRequest.Load())) < requestPause {
			pause(ctx, requestPause)
		}
	}})
}

func (s *scheduler) checkAll(ctx context.Context, v *view) error {
	var all finding.Report
	complete, changed := map[string]completeCheck{}, false
	for _, a := range v.areas {
		last, files := s.complete[a.Config.Path], a.reported(a.Relevant())
		if last.snapshot == nil || last.snapshot.Config != a.Config || !slices.Equal(last.snapshot.Relevant(), a.Relevant()) || !slices.Equal(last.files, files) {
			report, err := s.checkInBackground(ctx, a.Snapshot, files)
			if err != nil {
				return err
			}
			last, changed = completeCheck{a.Snapshot, files, report}, true
		}
		complete[a.Config.Path] = last
		all.Add(last.report)
		s.publisher.publish(v, a.reported(a.Files()), last.report.Findings, everything, 0)
	}
	for _, failure := range all.Failures {
		if !s.failures[failure] {
			s.client.show(protocol.MessageTypeWarning, failure)
		}
	}
	s.complete, s.unchecked, s.failures = complete, all.UncheckedKinds, setOf(all.Failures)
	s.client.sendStatus(s.unchecked)
	if changed && s.client.refreshesLens {
		go func() { _ = s.client.CodeLensRefresh(s.ctx) }() // without it, a count is only late
	}
	return nil
}
