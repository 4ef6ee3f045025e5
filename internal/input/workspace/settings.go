package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Settings is all that a snapshot depends on besides its files.
type Settings struct {
	Config    *config.Config
	Variables map[string]string
	// Boundary holds all that may be read or written.
	Boundary boundary.Boundary
	// Releases is the configuration whose charts are installed. Before a change, it is the configuration of that time.
	Releases *config.Config
	// Builtin and Supplied hold the CRDs that rank below and above those in the workspace's files.
	Builtin, Supplied *schema.Catalog
	// AwaitsFetch marks a configuration that names schemas which are not in the cache.
	AwaitsFetch bool

	// named are the paths that the user has given.
	named []string
	// merged is Builtin with Supplied. Workspaces that name the same CRDs share it.
	merged *schema.Catalog
}

// catalog returns the CRDs in force in a workspace whose files hold some.
func (s Settings) catalog(inFiles ...*schema.Catalog) *schema.Catalog {
	if inFiles == nil && s.merged != nil {
		return s.merged
	}
	if s.Supplied != nil {
		inFiles = append(slices.Clip(inFiles), s.Supplied)
	}
	return s.Builtin.With(inFiles...)
}

// LoadSettings reads a configuration, which may be "" for none, and the CRDs that it and the options name.
func LoadSettings(configPath string, options Options) (Settings, error) {
	return newSettingsLoader(options, config.BoundaryOf(configPath)).load(configPath)
}

// settingsLoader reads each source of CRDs once, however many configurations name it.
type settingsLoader struct {
	options  Options
	boundary boundary.Boundary
	sources  map[string]*crdSource
	// catalogs holds the supplied and the merged catalog for each list of sources.
	catalogs map[string][2]*schema.Catalog
}

// crdSource is a file, a folder or a pinned release. It may have both some CRDs and an error.
type crdSource struct {
	name    string
	catalog *schema.Catalog
	err     error
}

func newSettingsLoader(options Options, within boundary.Boundary) *settingsLoader {
	return &settingsLoader{options: options, boundary: within, sources: map[string]*crdSource{}, catalogs: map[string][2]*schema.Catalog{}}
}

func (l *settingsLoader) load(configPath string) (settings Settings, err error) {
	settings = Settings{Config: &config.Config{}, Boundary: l.boundary}
	if settings.Builtin, err = schema.Builtin(); err != nil {
		return settings, err
	}
	if configPath != "" {
		if settings.Config, err = config.Load(configPath, l.options.Rules, l.boundary); err != nil {
			return settings, err
		}
	}
	settings.Releases = settings.Config
	settings.Config.ClusterAPI = cmp.Or(l.options.ClusterAPI, settings.Config.ClusterAPI)
	for _, path := range l.options.Exclude {
		if path, err = filepath.Abs(path); err != nil {
			return settings, err
		}
		settings.Config.ExcludedPaths = append(settings.Config.ExcludedPaths, path)
	}
	settings.Variables = l.options.variablesWith(settings.Config.Variables)
	sources := l.configuredSources(settings.Config)
	settings.AwaitsFetch = slices.ContainsFunc(settings.Config.Providers, func(p config.Provider) bool { return l.pinned(p).err != nil })
	for _, path := range l.options.CRDs {
		source := l.sourceAt(path)
		if source.err != nil {
			return settings, fmt.Errorf("--crds: %w", source.err)
		}
		sources = append(sources, source)
	}
	builtin := l.builtinFor(settings.Builtin, settings.Config)
	settings.Builtin = builtin.catalog
	settings.Supplied, settings.merged = l.merge(builtin, sources)
	return settings, nil
}

func (l *settingsLoader) configuredSources(c *config.Config) (sources []*crdSource) {
	for i, provider := range c.Providers {
		if provider.Digest == "" && l.pinned(provider).err != nil && isReportedAsSkipped(c, provider) {
			continue
		}
		name, source := strings.TrimSpace(provider.Name+" "+provider.Version), l.pinned(provider)
		at := manifest.P("providers").Index(i).Child("name")
		if provider.Digest == "" && source.err != nil || errors.Is(source.err, fs.ErrNotExist) {
			c.Reportf(at, "the schemas of %s are not in the cache; run `capi-ls schemas add` to fetch them", name)
		} else if source.err != nil {
			c.Reportf(at, "the cached schemas of %s cannot be read (%v); run `capi-ls schemas add` to fetch them again", name, source.err)
		}
		sources = append(sources, source)
	}
	for i, path := range c.CRDs {
		source := l.sourceAt(c.Resolve(path))
		if source.err != nil {
			c.Reportf(manifest.P("crds").Index(i), "%v", l.withoutOutsideText(path, source))
		}
		sources = append(sources, source)
	}
	return sources
}

// withoutOutsideText returns the error of a source that a configuration names. CRDs may lie anywhere, but an error quotes its file.
func (l *settingsLoader) withoutOutsideText(written string, source *crdSource) error {
	fromOutside := withoutErrors(source.err, func(e *crd.DocumentError) bool { return l.boundary.Holds(e.Origin) })
	if errors.As(fromOutside, new(*crd.DocumentError)) || !l.boundary.Holds(source.name) && !errors.Is(source.err, fs.ErrNotExist) {
		return fmt.Errorf("%s leads outside the repository, to something that cannot be read as CRDs; `--crds %[1]s` says why", written)
	}
	return source.err
}

// isReportedAsSkipped tells whether a check can go on without a pin that was never fetched, because it then lists that provider's
// objects as not checked. For Cluster API itself, it does so only for another minor release.
func isReportedAsSkipped(c *config.Config, provider config.Provider) bool {
	if !provider.IsClusterAPI() {
		return true
	}
	release, isStated := c.Release()
	return isStated && release != config.NewestRelease
}

func (l *settingsLoader) sourceAt(path string) *crdSource {
	return l.source(path, func() (crd.Bundle, error) {
		bundle, err := crd.ReadPath(path)
		if len(bundle.Definitions) > 0 {
			err = withoutErrors(err, isForeign)
		}
		return bundle, err
	})
}

func (l *settingsLoader) source(name string, read func() (crd.Bundle, error)) *crdSource {
	if l.sources[name] == nil {
		bundle, err := read()
		l.sources[name] = &crdSource{name, schema.NewCatalog(bundle), err}
	}
	return l.sources[name]
}

func (l *settingsLoader) merge(builtin *crdSource, sources []*crdSource) (supplied, merged *schema.Catalog) {
	key := builtin.name
	var catalogs []*schema.Catalog
	for _, source := range sources {
		key, catalogs = key+source.name+"\x00", append(catalogs, source.catalog)
	}
	if _, known := l.catalogs[key]; !known {
		supplied = schema.NewCatalog(crd.Bundle{}).With(catalogs...)
		l.catalogs[key] = [2]*schema.Catalog{supplied, builtin.catalog.With(supplied)}
	}
	return l.catalogs[key][0], l.catalogs[key][1]
}

func (o Options) variablesWith(configured map[string]string) map[string]string {
	variables := map[string]string{}
	for _, values := range []map[string]string{o.Environment, configured, o.Variables} {
		maps.Copy(variables, values)
	}
	return variables
}

// SettingsAt returns the workspace's settings with the variables and the releases that its configuration has in another source.
func (w *Workspace) SettingsAt(source Source) Settings {
	settings, earlier := w.Settings, w.Config.At(source)
	settings.Variables = w.options.variablesWith(earlier.Variables)
	// The first list of releases describes what is installed already.
	if earlier.Charts != nil && !reflect.DeepEqual(earlier.Charts, w.Config.Charts) {
		settings.Releases = earlier
	}
	return settings
}
