package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// maxMessageSize is four times the largest file that is checked, which leaves room for JSON's escapes.
const maxMessageSize = 64 << 20

// stream reads messages itself, because the library's reader allocates whatever a header asks for, and gives up at a malformed message.
type stream struct {
	jsonrpc2.Stream
	in      *bufio.Reader
	session *session
}

func newStream(in io.Reader, out io.Writer, s *session) *stream {
	return &stream{jsonrpc2.NewStream(struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(nil), out}), bufio.NewReader(in), s}
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		message, size, err := s.next(ctx)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			s.session.stop(errEnded)
		} else if err != nil {
			s.session.stop(fmt.Errorf("the editor's messages cannot be read: %w", err))
		}
		if message != nil || err != nil {
			return message, size, err
		}
	}
}

// next returns no message for one that it has refused.
func (s *stream) next(ctx context.Context) (jsonrpc2.Message, int64, error) {
	size, err := s.contentLength()
	if err != nil {
		return nil, 0, err
	}
	if size > maxMessageSize {
		return nil, size, s.skip(ctx, size)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(s.in, body); err != nil {
		return nil, size, err
	}
	message, err := jsonrpc2.DecodeMessage(body)
	if err != nil {
		_, err = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err))
		return nil, size, err
	}
	return message, size, nil
}

func (s *stream) contentLength() (int64, error) {
	length := ""
	for {
		line, err := s.in.ReadSlice('\n')
		if err != nil {
			return 0, err
		}
		name, value, _ := strings.Cut(strings.TrimSpace(string(line)), ":")
		if strings.EqualFold(name, "Content-Length") {
			length = strings.TrimSpace(value)
		} else if name == "" {
			size, err := strconv.ParseUint(length, 10, 63)
			if err != nil {
				return 0, errors.New("a message has no valid Content-Length")
			}
			return int64(size), nil
		}
	}
}

var (
	idField  = regexp.MustCompile(`[{,]\s*"id"\s*:\s*(\d+|"[^"\\]*")`)
	uriField = regexp.MustCompile(`[{,]\s*"uri"\s*:\s*("[^"]*")`)
)

// skip passes a message that is too large. Its ID and its document are at one of its ends, whatever the order of its fields.
func (s *stream) skip(ctx context.Context, size int64) error {
	const endSize = 4096
	head, tail := make([]byte, endSize), make([]byte, endSize)
	_, headErr := io.ReadFull(s.in, head)
	_, middleErr := io.CopyN(io.Discard, s.in, size-2*endSize)
	_, tailErr := io.ReadFull(s.in, tail)
	if err := errors.Join(headErr, middleErr, tailErr); err != nil {
		return err
	}
	ends, problem := slices.Concat(head, tail), fmt.Sprintf("a message larger than %d MiB was dropped", maxMessageSize>>20)
	if id := idField.FindSubmatch(ends); id != nil {
		if call, err := jsonrpc2.DecodeMessage(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"-","id":%s}`, id[1])); err == nil {
			_, err = s.Write(ctx, jsonrpc2.NewResponse(call.(*jsonrpc2.Call).ID(), nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, problem)))
			return err
		}
	}
	var closed protocol.DidCloseTextDocumentParams
	if field := uriField.FindSubmatch(ends); field != nil && s.session.phase == running &&
		protocol.Unmarshal(field[1], &closed.TextDocument.URI) == nil {
		problem += fmt.Sprintf(", so %s is read from disk until it is opened again", pathOf(closed.TextDocument.URI))
		_ = s.session.DidClose(ctx, &closed) // it cannot fail
	}
	s.session.client.show(protocol.MessageTypeWarning, problem)
	return nil
}

// codec is the protocol library's own, which it does not export.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error) { return protocol.Marshal(v) }

func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
