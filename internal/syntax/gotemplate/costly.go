package gotemplate

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

const (
	// costlySteps is the work from which a run is worth remembering.
	costlySteps = MaxSteps / 25
	// maxRemembered bounds the bytes that one template keeps. A result counts as its output and bytesPerResult.
	maxRemembered  = 2 * maxOutput
	bytesPerResult = 512
)

// costlyRuns remembers the results of a template's costly runs by the data that they read, so that a fleet of Clusters
// does not pay for the same run again and again. A remembered result equals that of a new run, steps included.
type costlyRuns struct {
	seen    atomic.Bool // until a run is costly, no time is spent on fingerprints
	mutex   sync.Mutex
	results map[fingerprint]Result
	bytes   int
}

type fingerprint [sha256.Size]byte

// recall returns the result that is remembered for a fingerprint, or else that of run.
func (c *costlyRuns) recall(key fingerprint, run func() Result) Result {
	c.mutex.Lock()
	result, found := c.results[key]
	c.mutex.Unlock()
	if found {
		return result
	}
	if result = run(); result.Steps < costlySteps {
		return result
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.results == nil || c.bytes > maxRemembered {
		c.results, c.bytes = map[fingerprint]Result{}, 0
	}
	c.results[key] = result
	c.bytes += len(result.Output) + bytesPerResult
	return result
}

// fingerprint hashes the parts of the data that the template can read.
func (t *Template) fingerprint(data map[string]any) fingerprint {
	hash := sha256.New()
	if t.readsUnlisted {
		describe(hash, data, nil)
	}
	for _, read := range t.Reads {
		path := read.Path
		if each := slices.Index(path, "*"); each >= 0 {
			path = path[:each]
		}
		describe(hash, data, path)
	}
	return fingerprint(hash.Sum(nil))
}

// describe writes the value at a path with its Go types. If the path leads nowhere, it writes what is in the way.
func describe(out io.Writer, value any, path manifest.Path) {
	for depth, key := range path {
		fields, isMap := value.(map[string]any)
		if !isMap {
			_, _ = fmt.Fprintf(out, "ends at %d: ", depth)
			break
		}
		var found bool
		if value, found = fields[key]; !found {
			_, _ = fmt.Fprintf(out, "missing at %d\n", depth)
			return
		}
	}
	manifest.Walk(value, nil, func(path manifest.Path, part any) {
		_, _ = fmt.Fprintf(out, "%d %q %T", len(path), path.Last(), part)
		switch part.(type) {
		case map[string]any, []any:
			_, _ = fmt.Fprintln(out)
		default:
			_, _ = fmt.Fprintf(out, " %#v\n", part)
		}
	})
}
