package chartfetch

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"sync"

	repo "helm.sh/helm/v4/pkg/repo/v1"
	"k8s.io/client-go/transport"
)

// newTransport counts, limits and cancels at the connection, since Helm's clients take no context and read whatever comes.
func (f *Fetcher) newTransport(ctx context.Context, name string, limit int64) *http.Transport {
	var mutex sync.Mutex
	var received int64
	count := func(n int) error {
		mutex.Lock()
		defer mutex.Unlock()
		if received += int64(n); received > limit {
			return fmt.Errorf("it is larger than %d MiB", limit>>20)
		}
		if n > 0 && f.Progress != nil {
			f.Progress(name, received, 0)
		}
		return nil
	}
	dial := func(_ context.Context, network, address string) (net.Conn, error) {
		connection, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = connection.Close() })
		return countedConnection{connection, count}, nil
	}
	return &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: dial, DisableCompression: true}
}

type countedConnection struct {
	net.Conn
	count func(bytes int) error
}

func (c countedConnection) Read(into []byte) (int, error) {
	n, err := c.Conn.Read(into)
	if tooMuch := c.count(n); tooMuch != nil {
		return 0, tooMuch
	}
	return n, err
}

func tlsConfigOf(entry *repo.Entry) (*tls.Config, error) {
	return transport.TLSConfigFor(&transport.Config{TLS: transport.TLSConfig{
		CAFile: entry.CAFile, CertFile: entry.CertFile, KeyFile: entry.KeyFile, Insecure: entry.InsecureSkipTLSVerify,
	}})
}
