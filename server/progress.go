package server

import (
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
}

func (c *client) beginProgress(title string) *progress {
	p := &progress{ended: make(chan struct{})}
	if c.showsProgress {
		go p.tell(c, title)
	}
	return p
}

func (p *progress) set(done, total int) { p.percent.Store(uint32(100 * done / max(total, done, 1))) }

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
	send := func(value protocol.LSPAny) {
		_ = c.Progress(c.ctx, &protocol.ProgressParams{Token: token, Value: value})
	}
	send(raw(protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Percentage: new(p.percent.Load())}))
	for p.continues() {
		send(raw(protocol.WorkDoneProgressReport{Kind: "report", Percentage: new(p.percent.Load())}))
	}
	send(raw(protocol.WorkDoneProgressEnd{Kind: "end"}))
}
