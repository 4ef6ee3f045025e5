// Package source fetches provider CRDs from releases, URLs, files and clusters, keeps them in the user's cache,
// and pins them in .capi-ls.yaml.
//
// It is the only package that uses the network, and knows nothing of the manifests that the CRDs will check.
package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// DefaultTimeout is how long one call may take, unless Options says otherwise.
const DefaultTimeout = 3 * time.Minute

// Options adjust a fetch. The zero value works in the working directory.
type Options struct {
	// Dir is where relative paths start, and where the search for .capi-ls.yaml does. Without one, the file is made there.
	Dir string
	// Name names the pin of a URL, a file or a cluster.
	Name string
	// ClusterctlConfig replaces clusterctl's default configuration file.
	ClusterctlConfig string
	// Kubeconfig and KubeContext replace kubectl's defaults.
	Kubeconfig, KubeContext string
	Timeout                 time.Duration
	// InUse gives the types of a workspace's objects, and may be nil. A release that has to be chosen serves them, if one does.
	InUse func() []runtimeschema.GroupVersionKind
	// Progress is called as a file arrives, first with done at 0. total is 0 or less when it is not known.
	Progress func(file string, done, total int64)
}

// Pin is an entry of the configuration's providers, and its state in the cache.
type Pin struct {
	Name, Version, Source, Digest string
	// Kinds is the number of kinds in the cache. It is 0 when they are missing or damaged.
	Kinds int
	// Config is the path of the file that holds the pin.
	Config string

	// remark says what else was taken from a cluster.
	remark string
}

// String says what a fetch has done.
func (p Pin) String() string {
	done := fmt.Sprintf("%s: %s, pinned in %s", strings.TrimSpace(p.Name+" "+p.Version), text.Count(p.Kinds, "kind"), p.Config)
	if p.remark != "" {
		done += "; " + p.remark
	}
	return done
}

// Add fetches, caches and pins the CRDs of NAME[:VERSION], by clusterctl's provider names, or of a URL, a file or a folder.
// A name gives several pins when it stands for providers that are released apart.
func Add(ctx context.Context, what string, options Options) ([]Pin, error) {
	return run(ctx, options, func(ctx context.Context, f *fetcher) (pins []Pin, err error) {
		wanted, err := f.interpret(what)
		if err != nil {
			return nil, err
		}
		for _, provider := range wanted {
			pin, err := f.add(ctx, provider)
			if err != nil {
				return pins, err
			}
			pins = append(pins, pin)
		}
		return pins, nil
	})
}

// AddFromCluster fetches, caches and pins the CRDs of Cluster API and its providers from a management cluster.
// It writes the cluster's feature gates to the configuration too.
func AddFromCluster(ctx context.Context, options Options) ([]Pin, error) {
	return run(ctx, options, func(ctx context.Context, f *fetcher) ([]Pin, error) {
		pin, err := f.add(ctx, config.Provider{Name: cmp.Or(options.Name, "cluster"), Source: clusterPrefix})
		if err != nil {
			return nil, err
		}
		pin.remark, err = f.takeGates(ctx)
		return []Pin{pin}, err
	})
}

// Restore fetches what is pinned and not soundly cached, and refuses content that does not match its digest.
// It goes on past a failure, and returns the pins that are now cached.
func Restore(ctx context.Context, options Options) ([]Pin, error) {
	return run(ctx, options, func(ctx context.Context, f *fetcher) (pins []Pin, failures error) {
		for _, provider := range f.pins.providers {
			pin, err := f.pins.describe(provider), error(nil)
			if pin.Kinds == 0 {
				pin, err = f.add(ctx, provider)
			}
			if err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", provider.Name, err))
			} else {
				pins = append(pins, pin)
			}
		}
		return pins, failures
	})
}

// List returns the pins of the configuration in dir or above it.
func List(dir string) (pins []Pin, err error) {
	file, err := findPinFile(dir)
	if err != nil {
		return nil, err
	}
	for _, provider := range file.providers {
		pins = append(pins, file.describe(provider))
	}
	return pins, nil
}

// Remove takes a pin out of the configuration in dir or above it. The cache, which other workspaces share, is left alone.
func Remove(ctx context.Context, dir, name string) error {
	file, err := findPinFile(dir)
	if err != nil {
		return err
	}
	return file.update(ctx, func(file *pinFile) error { return file.remove(name) })
}

// fetcher is one call's state.
type fetcher struct {
	Options
	pins *pinFile
}

func run(ctx context.Context, options Options, work func(context.Context, *fetcher) ([]Pin, error)) (_ []Pin, err error) {
	f := &fetcher{Options: options}
	if f.Dir, err = filepath.Abs(f.Dir); err != nil {
		return nil, err
	}
	if f.pins, err = findPinFile(f.Dir); err != nil {
		return nil, err
	}
	if f.Progress == nil {
		f.Progress = func(string, int64, int64) {}
	}
	timeout := cmp.Or(f.Timeout, DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("gave up after %s; --timeout allows longer", timeout))
	defer cancel()
	return work(ctx, f)
}

// add completes a provider's name, version and digest, and holds the content to a digest that is already there.
func (f *fetcher) add(ctx context.Context, wanted config.Provider) (Pin, error) {
	if f.isBuiltIn(wanted) {
		return f.pins.describe(wanted), f.pins.update(ctx, func(file *pinFile) error { return file.set(wanted) })
	}
	provider := wanted
	streams, err := f.fetch(ctx, &provider)
	if err != nil {
		return Pin{}, err
	}
	origin := cmp.Or(withoutSecrets(provider.Source), provider.Name+" "+provider.Version)
	bundle, err := crd.ReadAll(origin, streams)
	if err != nil {
		return Pin{}, err
	}
	if provider.Digest = digest(streams); wanted.Digest != "" && provider.Digest != wanted.Digest {
		return Pin{}, fmt.Errorf("%s has changed: its digest is %s, and %s pins %s; to accept the change, run `capi-ls schemas add %s`",
			streams[0].Origin, provider.Digest, f.pins.path, wanted.Digest, arguments(provider))
	}
	if provider.Name == "" {
		if provider.Name, err = f.defaultName(provider.Source, bundle); err != nil {
			return Pin{}, err
		}
	}
	if !crd.IsStored(provider.Digest) {
		if err := crd.Store(provider.Digest, bundle); err != nil {
			return Pin{}, err
		}
	}
	if wanted.Digest == "" {
		err = f.pins.update(ctx, func(file *pinFile) error { return file.set(provider) })
	}
	return f.pins.describe(provider), err
}

// digest equals sha256sum's for a single file with Unix line ends.
func digest(streams []crd.Stream) string {
	hash := sha256.New()
	for _, stream := range streams {
		_, _ = io.WriteString(hash, stream.Text)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

func indexOf(providers []config.Provider, name string) int {
	return slices.IndexFunc(providers, func(p config.Provider) bool { return p.Name == name })
}
