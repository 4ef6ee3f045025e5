package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/capi-ls/capi-ls/internal/input/crd"
)

const maxRedirects = 10

// request is a GET.
type request struct {
	url, accept, token string
	// origin names the file in messages, where its URL would not.
	origin string
	// transport is a cluster's, and adds its credentials to every request.
	transport http.RoundTripper
	// quiet leaves out the progress of a request that only looks something up.
	quiet bool
}

// statusError is an answer other than 200.
type statusError struct {
	origin string
	code   int
	header http.Header
}

func (e *statusError) Error() string {
	message := fmt.Sprintf("%s: %d %s", e.origin, e.code, http.StatusText(e.code))
	if !e.isRateLimit() {
		return message
	}
	message += ": the rate limit is used up"
	if seconds, err := strconv.Atoi(e.header.Get("Retry-After")); err == nil {
		return fmt.Sprintf("%s for %s", message, time.Duration(seconds)*time.Second)
	}
	if reset, err := strconv.ParseInt(e.header.Get("X-Ratelimit-Reset"), 10, 64); err == nil {
		return fmt.Sprintf("%s until %s", message, time.Unix(reset, 0).UTC().Format("15:04 MST"))
	}
	return message
}

func (e *statusError) isRateLimit() bool {
	return e.code == http.StatusTooManyRequests ||
		e.code == http.StatusForbidden && (e.header.Get("X-Ratelimit-Remaining") == "0" || e.header.Get("Retry-After") != "")
}

func hasStatus(err error, code int) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.code == code
}

// followRedirect is stricter than net/http, which passes a token on to subdomains and to other ports.
func (r request) followRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	if via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("it redirects to an address without TLS")
	}
	if next.URL.Host != via[0].URL.Host {
		if r.transport != nil {
			return errors.New("it redirects to another host, which must not get the cluster's credentials")
		}
		next.Header.Del("Authorization")
	}
	next.Header.Del("Referer") // it would carry the query of the address before
	return nil
}

func (f *fetcher) download(ctx context.Context, r request) (crd.Stream, error) {
	r.origin = cmp.Or(r.origin, withoutSecrets(r.url))
	response, err := r.send(ctx)
	if err != nil {
		if failure, ok := errors.AsType[*url.Error](err); ok { // it quotes a URL, which after a redirect is a signed one
			err = failure.Err
		}
		return crd.Stream{}, fmt.Errorf("%s: %w", r.origin, cmp.Or(context.Cause(ctx), err))
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return crd.Stream{}, &statusError{r.origin, response.StatusCode, response.Header}
	}
	if response.ContentLength > crd.MaxSize {
		return crd.Stream{}, fmt.Errorf("%s: %w", r.origin, crd.ErrTooLarge)
	}
	counter := &byteCounter{report: func(done int64) {
		if !r.quiet {
			f.Progress(r.origin, done, response.ContentLength)
		}
	}}
	counter.report(0)
	stream, err := crd.NewStream(r.origin, io.TeeReader(response.Body, counter))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("%s: the download was cut short after %d bytes; try again", r.origin, counter.done)
	}
	return stream, err
}

func (r request) send(ctx context.Context) (*http.Response, error) {
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return nil, err
	}
	get.Header.Set("User-Agent", "capi-ls")
	get.Header.Set("Accept", cmp.Or(r.accept, "*/*"))
	if r.token != "" {
		get.Header.Set("Authorization", "Bearer "+r.token)
	}
	return (&http.Client{Transport: r.transport, CheckRedirect: r.followRedirect}).Do(get)
}

func downloadJSON[T any](ctx context.Context, f *fetcher, r request) (value T, err error) {
	stream, err := f.download(ctx, r)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal([]byte(stream.Text), &value); err != nil {
		return value, fmt.Errorf("%s: the answer is not the JSON expected: %w", stream.Origin, err)
	}
	return value, nil
}

type byteCounter struct {
	done   int64
	report func(done int64)
}

func (c *byteCounter) Write(data []byte) (int, error) {
	c.done += int64(len(data))
	c.report(c.done)
	return len(data), nil
}
