// Package server speaks LSP for capi-ls: the lifecycle, the editor's buffers, when to check what, and the conversion of positions.
//
// It knows nothing of Cluster API. Package diagnostics checks, and the ide package answers.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// Options are the server's own settings. An editor's settings add to them.
type Options struct {
	// CRDs are files and folders of CustomResourceDefinitions.
	CRDs []string
	// Variables are values for ${VAR} placeholders. They beat a workspace's configuration, and Environment yields to it.
	Variables, Environment map[string]string
	// Exclude lists files and folders to leave out.
	Exclude []string
	// ClusterAPI is the management cluster's release, such as v1.10. It beats a workspace's configuration.
	ClusterAPI string
	// Version is told to the editor.
	Version string
}

// ErrNoShutdown is returned when the editor says exit without shutdown, for which LSP asks for exit code 1.
var ErrNoShutdown = errors.New("exit without shutdown")

var errEnded = errors.New("the session ended")

// Serve talks to one editor until it says exit, its input ends, or ctx is cancelled.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &session{ctx: ctx, stop: stop, options: options, wake: make(chan struct{}, 1), cancelRound: func() {}}
	conn := jsonrpc2.NewConn(newStream(in, out, s), jsonrpc2.WithCodec(codec{}))
	s.client = &client{Client: protocol.ClientDispatcher(conn), conn: conn, ctx: ctx}
	s.watcher = newWatcher(s.client)
	s.store = &store{client: s.client, watcher: s.watcher, spellings: &s.spellings}
	s.publisher = &publisher{client: s.client, shown: map[string]shown{}}
	s.workers.Go(func() { s.checkOnChange(ctx) })
	s.workers.Go(func() { s.watcher.run(ctx, s.diskChanged) })
	conn.Go(ctx, s.guard(protocol.CancelHandler(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler))))

	select {
	case <-ctx.Done():
	case <-conn.Done():
		stop(errors.Join(conn.Err(), ctx.Err()))
	}
	s.workers.Wait()
	s.previewFiles.removeAll()
	if err := context.Cause(ctx); !errors.Is(err, errEnded) && !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

type phase int

const (
	starting phase = iota
	running
	shutDown
)

// session is one editor's connection. Messages are handled in order, and a request lets the next one in once it has taken the
// editor's state.
type session struct {
	protocol.UnimplementedServer
	ctx          context.Context
	stop         context.CancelCauseFunc
	options      Options
	phase        phase
	client       *client
	store        *store
	watcher      *watcher
	publisher    *publisher
	previews     previews
	previewFiles previewFiles
	spellings    spellings
	workers      sync.WaitGroup
	wake         chan struct{}
	// initialSettings are those of the initialization options. settingsAsked counts the changes to them that were heard of.
	initialSettings  settings
	settingsAsked    atomic.Int64
	settingsProblems atomic.Pointer[string]
	// lastRequest is when the latest request arrived.
	lastRequest atomic.Pointer[time.Time]

	mutex       sync.Mutex
	editor      editorState
	cancelRound context.CancelFunc
}

// guard holds messages to the lifecycle, and keeps a failure to the one message.
func (s *session) guard(next jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		method, isCall := request.Method(), request.IsCall()
		// The library recycles its context, which would crash a derived one that is still waiting on it.
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(s.ctx, cancel)()
		if err = s.refusal(method); err == nil {
			s.spellings.note(method, request.Params())
			err = s.client.contain(method, func() (err error) {
				result, err = next(ctx, request)
				return err
			})
		}
		switch {
		case !isCall && err != nil && !errors.Is(err, jsonrpc2.ErrMethodNotFound):
			s.client.log(protocol.MessageTypeWarning, fmt.Sprintf("%s: %v", method, err))
			return nil, nil
		case !isCall:
			return nil, nil // an error would close the connection
		case errors.Is(err, context.Canceled):
			return nil, protocol.ErrRequestCancelled
		}
		return result, err
	}
}

func (s *session) refusal(method string) error {
	switch {
	case method == protocol.MethodExit:
	case s.phase == shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is shut down")
	case s.phase == starting && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "initialize must come first")
	case s.phase == running && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	}
	return nil
}

// contain turns a panic into an error, and logs its stack.
func (c *client) contain(what string, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = jsonrpc2.Errorf(jsonrpc2.InternalError, "internal error in %s: %v", what, cause)
			c.log(protocol.MessageTypeError, fmt.Sprintf("%v\n%s", err, debug.Stack()))
		}
	}()
	return work()
}

// requestFailed is LSP's error for a request that was understood and cannot be met.
func requestFailed(err error) error {
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), inEditorTerms(err.Error()))
}
