// Package helm renders the releases of charts with Helm's own engine, over a snapshot, and leads from a rendered field back to the
// line of a template or of a values file that wrote it.
//
// Helm gets its files from memory, and no function that could reach a cluster or the network. The package knows nothing of what
// Cluster API does with an object.
package helm

import (
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Chart is a chart with its subcharts. Loading one parses no template and no values, so it is cheap. It never changes.
type Chart struct {
	// Dir is the chart's folder, and File its Chart.yaml. An archive has neither.
	Dir  string
	File *workspace.File
	// Name and Version are empty if Chart.yaml cannot be read.
	Name, Version string
	// IsLibrary marks a chart that has only named templates, for others to use.
	IsLibrary bool
	// Unreadable says why an archive cannot be unpacked, as a clause. The chart is then empty.
	Unreadable string

	parts     []*part
	subcharts []*Chart
	// remote are the dependencies that come from a repository, and absent those that could not be found.
	remote []chartcache.Reference
	absent []absentDependency
	// faults are what Helm refuses in the chart's folder.
	faults []origin.Problem
	// limit says why the chart was not read to its end, or is "".
	limit string
	// archive is the file that an archive in the repository was read from.
	archive *workspace.File
	// lookups repeat each question that loading asked of the snapshot, and report whether the answer is the same.
	lookups []func(*workspace.Snapshot) bool
	// These are worked out on first use.
	read   func() (*readChart, error)
	schema func() *valuesSchema
	flow   func() *flow
	usage  func() *Usage
	// values leads from the name of a file in an archive to a func() *Values.
	values sync.Map
	// matches keeps the answers of HasTemplate, each a func() bool.
	matches sync.Map
}

// part is one file of a chart.
type part struct {
	// name is the path in the chart, with slashes.
	name string
	// file is nil in an archive, where content has the text.
	file    *workspace.File
	content string
}

func (p *part) text() string {
	if p.file != nil {
		return p.file.WithText().Text
	}
	return p.content
}

// forHelm returns the text as a checkout on any system has it. Helm would take an empty document for all of Chart.yaml.
func (p *part) forHelm() []byte {
	content := strings.TrimPrefix(p.text(), text.BOM)
	if p.name == workspace.ChartFile {
		content = placeholderVersion.ReplaceAllString(manifest.FirstDocument(content), "version: 0.0.0 ")
	}
	return []byte(strings.ReplaceAll(content, "\r\n", "\n"))
}

func (p *part) isTemplate() bool { return strings.HasPrefix(p.name, workspace.TemplatesFolder+"/") }

func (p *part) mentionsClusterAPI() bool {
	if p.file != nil {
		return p.file.Mentions(workspace.APIVersions)
	}
	return workspace.MentionsAPIVersion(p.content)
}

// absentDependency is a subchart that Chart.yaml lists and that is not at hand. An archive that cannot be read has no name.
type absentDependency struct {
	name    string
	problem origin.Problem
}

const (
	chartFile  = workspace.ChartFile
	valuesFile = "values.yaml"
)

func (c *Chart) part(name string) *part {
	if at := slices.IndexFunc(c.parts, func(p *part) bool { return p.name == name }); at >= 0 {
		return c.parts[at]
	}
	return nil
}

// walk visits the chart and all that are inside it.
func (c *Chart) walk(visit func(*Chart)) {
	visit(c)
	for _, subchart := range c.subcharts {
		subchart.walk(visit)
	}
}

// namesOf returns the names under which a subchart is rendered, one for each alias.
func (c *Chart) namesOf(subchart *Chart) (names []string) {
	if read, err := c.read(); err == nil {
		for _, dependency := range read.Metadata.Dependencies {
			if dependency.Name == subchart.Name {
				names = append(names, nameOf(dependency))
			}
		}
	}
	if names == nil {
		return []string{subchart.Name}
	}
	return names
}

// countWithAliases returns how many charts Helm would render, or some number above maxCharts.
func (c *Chart) countWithAliases() int {
	count := 1
	for _, subchart := range c.subcharts {
		count = min(count+len(c.namesOf(subchart))*subchart.countWithAliases(), maxCharts+1)
	}
	return count
}

// HoldsIn reports whether loading the chart from another snapshot would give the same.
func (c *Chart) HoldsIn(snapshot *workspace.Snapshot) bool {
	return !slices.ContainsFunc(c.lookups, func(holds func(*workspace.Snapshot) bool) bool { return !holds(snapshot) })
}

// Files returns the files that the chart and its subcharts are read from. Their text may have been dropped.
func (c *Chart) Files() (files []*workspace.File) {
	c.walk(func(c *Chart) {
		if c.archive != nil {
			files = append(files, c.archive)
		}
		for _, p := range c.parts {
			if p.file != nil {
				files = append(files, p.file)
			}
		}
	})
	return files
}

// SubchartDirs returns the folders of the charts that this one uses.
func (c *Chart) SubchartDirs() (dirs []string) {
	c.walk(func(inner *Chart) {
		if inner != c && inner.Dir != "" {
			dirs = append(dirs, inner.Dir)
		}
	})
	return dirs
}

// RemoteDependencies returns the dependencies that `capi-ls fetch` downloads, whether or not it has.
func (c *Chart) RemoteDependencies() (references []chartcache.Reference) {
	c.walk(func(c *Chart) { references = append(references, c.remote...) })
	return references
}

// Absences returns a problem for each subchart that is not at hand, and so may hold anything.
func (c *Chart) Absences() (problems []origin.Problem) {
	c.walk(func(c *Chart) {
		for _, absent := range c.absent {
			problems = append(problems, absent.problem)
		}
	})
	return problems
}

// MentionsClusterAPI reports whether the chart may give an object of ours. Its CRDs do not count.
func (c *Chart) MentionsClusterAPI() (mentions bool) {
	c.walk(func(c *Chart) {
		mentions = mentions || c.limit != "" || slices.ContainsFunc(c.parts, func(p *part) bool {
			return !strings.HasPrefix(p.name, "crds/") && path.Ext(p.name) != ".md" && p.mentionsClusterAPI()
		})
	})
	return mentions
}

// TestValues returns the values files under ci/, with which a chart's own tests install it.
func (c *Chart) TestValues() (files []*workspace.File) {
	for _, p := range c.parts {
		if isTestValues(p.name) && p.file != nil {
			files = append(files, p.file)
		}
	}
	return files
}

func isTestValues(name string) bool {
	return path.Dir(name) == "ci" && strings.HasSuffix(name, "-values.yaml")
}

// readChart is a chart without its subcharts, as Helm's loader gives it. It is copied before Helm works on it.
type readChart struct {
	*helmchart.Chart
	templates map[*common.File]*template
}

func newChart(parts []*part) *Chart {
	c := &Chart{parts: parts}
	c.flow, c.usage = sync.OnceValue(c.readFlow), sync.OnceValue(c.readUsage)
	c.schema = sync.OnceValue(func() *valuesSchema { return compileSchema(strings.TrimPrefix(c.part(schemaFile).text(), text.BOM)) })
	c.read = sync.OnceValues(func() (*readChart, error) {
		var files []*archive.BufferedFile
		for _, p := range c.parts {
			files = append(files, &archive.BufferedFile{Name: p.name, Data: p.forHelm()})
		}
		loaded, err := loader.LoadFiles(files)
		read := &readChart{Chart: loaded, templates: map[*common.File]*template{}}
		if err == nil {
			for _, file := range loaded.Templates {
				read.templates[file] = templateOf(c.part(file.Name))
			}
		}
		return read, err
	})
	return c
}
