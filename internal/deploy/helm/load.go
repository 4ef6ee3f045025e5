package helm

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/ignore"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

const (
	subchartsFolder = "charts"
	// FetchRemedy says how to get a chart from a repository checked.
	FetchRemedy = "run `capi-ls fetch`"
	// These bound charts that include each other, and folders that link to themselves.
	maxCharts = 500
	maxDepth  = 12
)

type chartLoader struct {
	snapshot *workspace.Snapshot
	lookups  []func(*workspace.Snapshot) bool
	charts   int
}

// Load reads the chart in a folder, or in an archive. It returns nil if there is none.
func Load(snapshot *workspace.Snapshot, path string) *Chart {
	l := &chartLoader{snapshot: snapshot}
	c := l.load(path, nil)
	if c != nil {
		c.lookups = l.lookups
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
	if l.charts++; l.charts > maxCharts || slices.Contains(includers, dir) {
		return nil
	}
	if filepath.Ext(dir) == workspace.ArchiveExtension {
		return l.loadArchive(dir)
	}
	file := l.find(filepath.Join(dir, workspace.ChartFile))
	if file == nil {
		return nil
	}
	parts, outside := l.partsOf(dir)
	c := newChart(parts)
	c.Dir, c.File = dir, file.WithText()
	metadata := c.readMetadata()
	files, folders := l.list(filepath.Join(dir, subchartsFolder))
	for _, name := range slices.Concat(folders, files) {
		if name = path.Join(subchartsFolder, name); l.isOutside(filepath.Join(dir, name)) {
			outside = append(outside, name)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(outside))) {
		c.absent = append(c.absent, absentDependency{problem: origin.Outside(origin.InFile(file).At("name"), "the chart's "+name)})
	}
	for _, name := range slices.Concat(folders, files) {
		if name[0] == '_' || name[0] == '.' || slices.Contains(files, name) && filepath.Ext(name) != workspace.ArchiveExtension {
			continue
		}
		switch subchart := l.load(filepath.Join(dir, subchartsFolder, name), append(includers, dir)); {
		case subchart == nil:
		case subchart.Unreadable != "":
			c.absent = append(c.absent, absentDependency{problem: subchart.NotUnpacked(origin.InFile(file)(nil))})
		default:
			c.subcharts = append(c.subcharts, subchart)
		}
	}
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
		if p := c.part(name); p != nil {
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
	if p := c.part("Chart.lock"); p != nil && yaml.Unmarshal(p.forHelm(), &lock) == nil {
		for _, locked := range lock.Dependencies {
			if locked != nil && locked.Name == wanted.Name && chartutil.IsCompatibleRange(wanted.Version, locked.Version) {
				return locked.Version
			}
		}
	}
	return wanted.Version
}

// ownFiles are what Helm reads at the top of a chart.
var ownFiles = []string{workspace.ChartFile, "Chart.lock", "requirements.yaml", valuesFile, schemaFile}

// partsOf returns the files of a chart, less its subcharts. Those that only .Files can reach are read only if a template uses that.
// outside names the links among them that lead out of the repository.
func (l *chartLoader) partsOf(dir string) (parts []*part, outside []string) {
	rules := ignore.Empty()
	if list := l.find(filepath.Join(dir, ignore.HelmIgnore)); list != nil {
		if parsed, err := ignore.Parse(strings.NewReader(list.WithText().Text)); err == nil {
			rules = parsed
		}
	}
	rules.AddDefaults()
	var add func(folder string, wanted func(name string) bool)
	add = func(folder string, wanted func(name string) bool) {
		files, folders := l.list(filepath.Join(dir, folder))
		if files == nil && folders == nil && l.isOutside(filepath.Join(dir, folder)) {
			outside = append(outside, folder)
		}
		for _, name := range files {
			if name = path.Join(folder, name); !wanted(name) || rules.Ignore(name, entryInfo{}) && !isTestValues(name) {
				continue
			}
			if file := l.find(filepath.Join(dir, name)); file != nil && file.Err == nil || file != nil && file.Text != "" {
				parts = append(parts, &part{name: name, file: file})
			} else if l.isOutside(filepath.Join(dir, name)) {
				outside = append(outside, name)
			}
		}
		for _, name := range folders {
			name = path.Join(folder, name)
			isIgnored := rules.Ignore(name, entryInfo{isDir: true}) && name != "ci"
			if wanted(name) && !isIgnored && strings.Count(name, "/") < maxDepth {
				add(name, wanted)
			}
		}
	}
	isAlwaysRead := func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		return slices.Contains(ownFiles, name) || top == workspace.TemplatesFolder || name == "ci" || isTestValues(name)
	}
	add("", isAlwaysRead)
	if slices.ContainsFunc(parts, func(p *part) bool { return p.file.Mentions(workspace.ChartFiles) }) {
		add("", func(name string) bool {
			return (!isAlwaysRead(name) || name == "ci") && name != subchartsFolder && path.Base(name) != ".git"
		})
	}
	return parts, outside
}

// entryInfo answers the one question that Helm's ignore rules ask of a file.
type entryInfo struct {
	fs.FileInfo
	isDir bool
}

func (e entryInfo) IsDir() bool { return e.isDir }
