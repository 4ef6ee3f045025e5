package setup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/chartfetch"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/schema/source"
)

// Fetcher downloads what workspaces name. Its timeout and its progress are those of the charts.
type Fetcher struct {
	chartfetch.Fetcher
	// Report is given a line for each thing that is in the cache.
	Report func(line string)
}

// Schemas fetches the pins of the configuration in a folder. A pin without a version gets one that serves what the units use.
func (f *Fetcher) Schemas(ctx context.Context, dir string, units *build.Units) error {
	pins, err := source.Restore(ctx, source.Options{Dir: dir, Timeout: f.Timeout, Progress: f.Progress, InUse: InUse(units)})
	for _, pin := range pins {
		f.Report(pin.String())
	}
	return err
}

// Charts fetches each chart once, and goes on past a failure.
func (f *Fetcher) Charts(ctx context.Context, references []chartcache.Reference) (failures error) {
	for i, reference := range references {
		if slices.Contains(references[:i], reference) || ctx.Err() != nil {
			continue
		}
		result, err := f.Fetch(ctx, reference)
		if failures = errors.Join(failures, err); err != nil {
			continue
		}
		state := "fetched"
		if result.WasCached {
			state = "in the cache"
		}
		f.Report(fmt.Sprintf("%s: %s, sha256:%s", reference, state, result.Digest))
	}
	return failures
}

// Init surveys a folder, writes its configuration, and fetches all that it names. The charts come first, since they show providers.
// What cannot be fetched does not keep the rest from being written. written is called with the plan once it is saved.
func (f *Fetcher) Init(ctx context.Context, dir string, options workspace.Options, written func(Plan)) error {
	w, err := Load(dir, options)
	if err != nil {
		return err
	}
	var chartFailures error
	if charts := ChartsOf(build.Of(w.Snapshot)); charts != nil {
		chartFailures = f.Charts(ctx, charts)
		if w, err = Load(dir, options); err != nil {
			return errors.Join(chartFailures, err)
		}
	}
	plan, err := save(ctx, w)
	if err != nil {
		return errors.Join(chartFailures, err)
	}
	written(plan)
	return errors.Join(chartFailures, f.Schemas(ctx, filepath.Dir(plan.Path), build.Of(w.Snapshot)))
}

// ChartsOf returns the charts that some units take from repositories, each once.
func ChartsOf(units *build.Units) (references []chartcache.Reference) {
	for _, release := range units.Releases() {
		for _, reference := range release.RemoteCharts() {
			if !slices.Contains(references, reference) {
				references = append(references, reference)
			}
		}
	}
	return references
}

// InUse returns what tells a fetch the types that some units use.
func InUse(units *build.Units) func() []runtimeschema.GroupVersionKind {
	return sync.OnceValue(func() []runtimeschema.GroupVersionKind { return typesIn(units) })
}

// InUseAround is InUse for the configuration in or above a folder. Its files are read only if a release has to be chosen.
func InUseAround(dir string, options workspace.Options) func() []runtimeschema.GroupVersionKind {
	return sync.OnceValue(func() []runtimeschema.GroupVersionKind {
		if whole, err := filepath.Abs(dir); err != nil || config.Find(whole) == "" {
			return nil // without a configuration the folder may be anything, such as the user's home
		}
		w, err := Load(dir, options)
		if err != nil {
			return nil // the newest release is taken, and the next check reports the cause
		}
		return typesIn(build.Of(w.Snapshot))
	})
}

// typesIn returns the type of each object, and of each template that a class names, since that may be in the cluster alone.
func typesIn(units *build.Units) (types []runtimeschema.GroupVersionKind) {
	add := func(apiVersion, kind string) {
		used := runtimeschema.FromAPIVersionAndKind(apiVersion, kind)
		if kind != "" && classify.IsClusterAPIGroup(used.Group) && !placeholder.IsUnknown(apiVersion+kind) {
			types = append(types, used)
		}
	}
	for _, object := range units.Objects() {
		if add(object.APIVersion, object.Kind); object.Is("ClusterClass") {
			for _, ref := range model.Refs(object.Object) {
				add(ref.APIVersion, ref.Kind)
			}
		}
	}
	return types
}
