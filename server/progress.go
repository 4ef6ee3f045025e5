package server

import (
	"context"
	"crypto/rand"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"
)

// progressInterval is how long work may take before the editor hears of it, and how often it hears again.
const progressInterval = 300 * time.Millisecond

// progress shows long work in the editor.
type progress struct {
	percent atomic.Uint32
	ended   chan struct{}
	// cancel is nil for work that the user cannot stop.
	cancel context.CancelFunc
}

func (c *client) beginProgress(title string) *progress { return c.begin(title, nil) }

// beginCancellable returns a context too, which ends when the user stops the work.
func (c *client) beginCancellable(ctx context.Context, title string) (context.Context, *progress) {
	ctx, cancel := context.WithCancel(ctx)
	return ctx, c.begin(title, cancel)
}

func (s *session) WorkDoneProgressCancel(_ context.Context, params *protocol.WorkDoneProgressCancelParams) error {
	if p, known := s.client.cancellable.Load(params.Token); known {
		p.(*progress).cancel()
	}
	return nil
}

func (c *client) begin(title string, cancel context.CancelFunc) *progress {
	p := &progress{ended: make(chan struct{}), cancel: cancel}
	if c.showsProgress {
		go p.tell(c, title)
	}
	return p
}

func (p *progress) set(done, total int) { p.percent.Store(uint32(100 * done / max(total, done, 1))) }

func (p *progress) download(_ string, done, total int64) { p.set(int(done), int(total)) }

func (p *progress) end() { close(p.ended) }

func (p *progress) continues() bool {
	select {
	case <-p.ended:
		return false
	case <-time.After(progressInterval):
		return true
	}
}

func (p *progress) tell(c *client, title string) {
	token := protocol.String(rand.Text())
	if !p.continues() || c.WorkDoneProgressCreate(c.ctx, &protocol.WorkDoneProgressCreateParams{Token: token}) != nil {
		return
	}
	if p.cancel != nil {
		c.cancellable.Store(token, p)
		defer c.cancellable.Delete(token)
	}
	send := func(value protocol.LSPAny) {
		_ = c.Progress(c.ctx, &protocol.ProgressParams{Token: token, Value: value})
	}
	mayCancel := p.cancel != nil
	send(raw(protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Cancellable: &mayCancel, Percentage: new(p.percent.Load())}))
	for p.continues() {
		send(raw(protocol.WorkDoneProgressReport{Kind: "report", Percentage: new(p.percent.Load())}))
	}
	send(raw(protocol.WorkDoneProgressEnd{Kind: "end"}))
}
