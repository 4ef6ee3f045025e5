package server

import (
	"context"
	"errors"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// recorder is a client that passes on what it is told.
type recorder struct {
	protocol.UnimplementedClient
	told chan string
}

func (r recorder) LogMessage(_ context.Context, params *protocol.LogMessageParams) error {
	r.told <- params.Message
	return nil
}

func (r recorder) WorkDoneProgressCreate(context.Context, *protocol.WorkDoneProgressCreateParams) error {
	return nil
}

func (r recorder) Progress(_ context.Context, params *protocol.ProgressParams) error {
	r.told <- string(params.Value)
	return nil
}

func TestAPanicOrACancellationCostsOneRequest(t *testing.T) {
	told, waiting := make(chan string, 1), make(chan jsonrpc2.ID)
	s := &session{ctx: t.Context(), phase: running, client: &client{Client: recorder{told: told}}}
	near, far := jsonrpc2.NewChannelStreamPair(1)
	editor, conn := jsonrpc2.NewConn(near), jsonrpc2.NewConn(far)
	editor.Go(t.Context(), jsonrpc2.MethodNotFoundHandler)
	conn.Go(t.Context(), s.guard(protocol.CancelHandler(func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		if request.Method() == "panic" {
			panic("on purpose")
		}
		jsonrpc2.Async(ctx)
		waiting <- request.ID()
		<-ctx.Done()
		return nil, ctx.Err()
	})))

	if _, err := editor.Call(t.Context(), "panic", nil, nil); !errors.Is(err, jsonrpc2.ErrInternal) ||
		!strings.Contains(<-told, "guard_test.go") {
		t.Errorf("want an internal error and a logged stack, got %v", err)
	}
	go func() {
		id, _ := (<-waiting).Number()
		_ = editor.Notify(t.Context(), protocol.MethodCancelRequest, map[string]int64{"id": id})
	}()
	if _, err := editor.Call(t.Context(), "wait", nil, nil); !errors.Is(err, protocol.ErrRequestCancelled) {
		t.Errorf("want a cancellation, got %v", err)
	}
}

func TestLongWorkShowsProgress(t *testing.T) {
	told := make(chan string)
	p := (&client{Client: recorder{told: told}, abilities: abilities{showsProgress: true}}).beginProgress("Indexing")
	if begin := <-told; !strings.Contains(begin, `"kind":"begin","title":"Indexing"`) {
		t.Errorf("got %s", begin)
	}
	p.set(1, 4)
	<-told // which may have been made before that
	if report := <-told; !strings.Contains(report, `"percentage":25`) {
		t.Errorf("got %s", report)
	}
	p.end()
	for message := <-told; !strings.Contains(message, `"kind":"end"`); message = <-told {
		if !strings.Contains(message, `"kind":"report"`) {
			t.Fatalf("got %s", message)
		}
	}
}
