package helm

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
)

const (
	subchartsFolder = "charts"
	// FetchRemedy says how to get a chart from a repository checked.
	FetchRemedy = "run `capi-ls fetch`"
	// These bound charts that include each other, and folders that link to themselves.
	maxCharts  = 500
	maxDepth   = 12
	maxEntries = 20_000
)

type chartLoader struct {
	snapshot *workspace.Snapshot
	lookups  []func(*workspace.Snapshot) bool
	// charts and entries count the charts, and the files and folders, that have been met. limit says which limit has stopped the loading.
	charts, entries int
	limit           string
}

func (l *chartLoader) stop(limit string) { l.limit = cmp.Or(l.limit, limit) }

// Load reads the chart in a folder, or in an archive. It returns nil if there is none.
func Load(snapshot *workspace.Snapshot, path string) *Chart {
	l := &chartLoader{snapshot: snapshot}
	c := l.load(path, nil)
	if c != nil {
		c.lookups = l.lookups
	}
	if c != nil && l.limit != "" { // what was read of it holds the same files many times over
		c.parts, c.subcharts, c.absent = slices.DeleteFunc(c.parts, func(p *part) bool { return strings.Count(p.name, "/") > 1 }), nil, nil
		c.limit = l.limit
	}
	return c
}

// ask puts a question to the snapshot, and records it so that HoldsIn can put it again.
func ask[T comparable](l *chartLoader, question func(*workspace.Snapshot) T) T {
	answer := question(l.snapshot)
	l.lookups = append(l.lookups, func(s *workspace.Snapshot) bool { return question(s) == answer })
	return answer
}

func (l *chartLoader) find(path string) *workspace.File {
	return ask(l, func(s *workspace.Snapshot) *workspace.File { return s.Find(path) })
}

func (l *chartLoader) isOutside(path string) bool {
	return ask(l, func(s *workspace.Snapshot) bool { return s.IsOutside(path) })
}

func (l *chartLoader) list(dir string) (files, folders []string) {
	ask(l, func(s *workspace.Snapshot) string {
		files, folders := s.List(dir)
		return strings.Join(files, "\x00") + "/" + strings.Join(folders, "\x00")
	})
	return l.snapshot.List(dir)
}

// load is given the folders of the charts that include this one.
func (l *chartLoader) load(dir string, includers []string) *Chart {
	if l.charts++; l.charts > maxCharts || len(includers) > maxDepth {
		l.stop(fmt.Sprintf("it has more than %d subcharts or %d levels of them, as when a folder links to itself", maxCharts, maxDepth))
	}
	if l.limit != "" || slices.Contains(includers, dir) {
		return nil
	}
	if filepath.Ext(dir) == workspace.ArchiveExtension {
		return l.loadArchive(dir)
	}
	file := l.find(filepath.Join(dir, workspace.ChartFile))
	if file == nil {
		return nil
	}
	c := newChart(nil)
	c.Dir, c.File = dir, file.WithText()
	f := &folder{chartLoader: l, chart: c, leftOut: map[string]bool{}}
	f.readParts()
	metadata := c.readMetadata()
	f.readSubcharts(append(includers, dir))
	for i, dependency := range metadata.Dependencies {
		if dependency != nil {
			l.addDependency(c, dependency, origin.InFile(file).Under("dependencies", strconv.Itoa(i)), append(includers, dir))
		}
	}
	return c
}

func (c *Chart) readMetadata() *helmchart.Metadata {
	metadata := &helmchart.Metadata{}
	// Charts of the first API version list their dependencies in a file of their own. Helm's loader reports what is wrong in either.
	for _, name := range []string{workspace.ChartFile, "requirements.yaml"} {
		if p := c.part(name); p != nil && !gotemplate.ExpandsTooFar(p.text()) {
			_ = yaml.Unmarshal(p.forHelm(), metadata)
		}
	}
	c.Name, c.Version, c.IsLibrary = metadata.Name, metadata.Version, metadata.Type == "library"
	return metadata
}

// addDependency does what `helm dependency build` would, from the repository or from the cache.
func (l *chartLoader) addDependency(c *Chart, wanted *helmchart.Dependency, at origin.Finder, includers []string) {
	isWanted := func(subchart *Chart) bool { return subchart.Name == wanted.Name }
	leaveOut := func(problem origin.Problem) { c.absent = append(c.absent, absentDependency{nameOf(wanted), problem}) }
	if local, isLocal := strings.CutPrefix(wanted.Repository, "file://"); isLocal {
		// The folder is newer than an archive that was once made of it.
		if subchart := l.load(filepath.Join(c.Dir, filepath.FromSlash(local)), includers); subchart != nil && !filepath.IsAbs(local) {
			c.subcharts = append(slices.DeleteFunc(c.subcharts, isWanted), subchart)
		} else if !slices.ContainsFunc(c.subcharts, isWanted) {
			leaveOut(origin.Omission(at.At("repository"), ledger.NotBuilt,
				fmt.Sprintf("the dependency %s is not at %s in this repository", wanted.Name, local), "put the chart there"))
		}
		return
	}
	fits := func(subchart *Chart) bool {
		return isWanted(subchart) && (wanted.Version == "" || chartutil.IsCompatibleRange(wanted.Version, subchart.Version))
	}
	if slices.ContainsFunc(c.subcharts, fits) || wanted.Repository == "" && slices.ContainsFunc(c.subcharts, isWanted) {
		return
	}
	if wanted.Repository == "" {
		leaveOut(origin.Omission(at.At("name"), ledger.NotBuilt, "the dependency "+wanted.Name+" is not under charts/", "put it there"))
		return
	}
	reference := chartcache.Reference{Repository: wanted.Repository, Name: wanted.Name, Version: c.lockedVersion(wanted)}
	c.remote = append(c.remote, reference)
	subchart, err := Fetched(ask(l, func(*workspace.Snapshot) string { return chartcache.Lookup(reference) }))
	if err != nil {
		leaveOut(NotFetched(at.At("name"), reference, err))
		return
	}
	c.subcharts = append(slices.DeleteFunc(c.subcharts, isWanted), subchart)
}

func nameOf(dependency *helmchart.Dependency) string {
	return cmp.Or(dependency.Alias, dependency.Name)
}

// lockedVersion returns the version that Chart.lock gives a dependency, or else the one that Chart.yaml asks for.
func (c *Chart) lockedVersion(wanted *helmchart.Dependency) string {
	var lock helmchart.Lock
	if p := c.part("Chart.lock"); p != nil && !gotemplate.ExpandsTooFar(p.text()) && yaml.Unmarshal(p.forHelm(), &lock) == nil {
		for _, locked := range lock.Dependencies {
			if locked != nil && locked.Name == wanted.Name && chartutil.IsCompatibleRange(wanted.Version, locked.Version) {
				return locked.Version
			}
		}
	}
	return wanted.Version
}
