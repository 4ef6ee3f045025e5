package helm

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

func (l *chartLoader) loadArchive(path string) *Chart {
	file := l.find(path)
	if file == nil {
		return nil
	}
	return workspace.Derive(file, func(file *workspace.File) *Chart {
		c, err := FromArchive([]byte(file.Text))
		if err != nil {
			c = newChart(nil)
			c.Unreadable = fmt.Sprintf("%s is no chart: %v", filepath.Base(path), err)
		}
		c.archive = file
		return c
	})
}

// NotUnpacked returns the problem of an archive that cannot be read. It may only be one that Git LFS has not downloaded.
func (c *Chart) NotUnpacked(at origin.Origin) origin.Problem {
	return origin.Omission(at, ledger.Unreadable, c.Unreadable, "replace it with the chart's archive")
}

// FromArchive reads a packaged chart.
func FromArchive(data []byte) (*Chart, error) {
	return new(unpacker).fromArchive(data, 0)
}

// unpacker bounds the archives in an archive together. Helm's own limit holds for each alone.
type unpacker struct{ charts, bytes int64 }

func (u *unpacker) fromArchive(data []byte, depth int) (*Chart, error) {
	files, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var parts []*part
	for _, file := range files {
		parts = append(parts, &part{name: file.Name, content: string(file.Data)})
		u.bytes += int64(len(file.Data))
	}
	if u.bytes > archive.MaxDecompressedChartSize {
		return nil, fmt.Errorf("it unpacks to more than %d MiB", archive.MaxDecompressedChartSize>>20)
	}
	return u.fromParts(parts, depth)
}

func (u *unpacker) fromParts(all []*part, depth int) (*Chart, error) {
	if u.charts++; u.charts > maxCharts {
		return nil, fmt.Errorf("it holds more than %d subcharts", maxCharts)
	}
	var own []*part
	inner := map[string][]*part{}
	for _, p := range all {
		if below, isInner := strings.CutPrefix(p.name, subchartsFolder+"/"); isInner {
			name, rest, _ := strings.Cut(below, "/")
			inner[name] = append(inner[name], &part{name: rest, content: p.content})
		} else {
			own = append(own, p)
		}
	}
	c := newChart(own)
	if c.readMetadata(); c.Name == "" || depth > maxDepth {
		return nil, errors.New("it has no Chart.yaml with a name")
	}
	for _, name := range manifest.Keys(inner) {
		var subchart *Chart
		var err error
		if parts := inner[name]; path.Ext(name) == workspace.ArchiveExtension {
			subchart, err = u.fromArchive([]byte(parts[0].content), depth+1)
		} else if parts[0].name != "" && name[0] != '_' && name[0] != '.' {
			subchart, err = u.fromParts(parts, depth+1)
		}
		if err != nil {
			return nil, fmt.Errorf("its subchart %s: %w", name, err)
		}
		if subchart != nil {
			c.subcharts = append(c.subcharts, subchart)
		}
	}
	return c, nil
}

var (
	// fetched leads from a digest to its *Chart. Many releases share one, and so do both sides of a change.
	fetched       sync.Map
	errNotFetched = errors.New("it is not fetched")
)

// Fetched returns the chart with a digest from the cache. The digest is "" for one that was never fetched.
func Fetched(digest string) (*Chart, error) {
	if digest == "" {
		return nil, errNotFetched
	}
	if known, ok := fetched.Load(digest); ok {
		return known.(*Chart), nil
	}
	data, err := chartcache.Archive(digest)
	if err != nil {
		return nil, err
	}
	c, err := FromArchive(data)
	if err != nil {
		return nil, err
	}
	known, _ := fetched.LoadOrStore(digest, c)
	return known.(*Chart), nil
}

// NotFetched returns the problem of a chart that the cache lacks. Most such charts have nothing to do with Cluster API, so it is quiet.
func NotFetched(at origin.Origin, reference chartcache.Reference, cause error) origin.Problem {
	detail := fmt.Sprintf("the chart %s is not fetched", reference)
	if !errors.Is(cause, errNotFetched) {
		detail = fmt.Sprintf("the chart %s cannot be used: %v", reference, cause)
	}
	problem := origin.Omission(at, ledger.Remote, detail, FetchRemedy)
	problem.Quiet = true
	return problem
}
