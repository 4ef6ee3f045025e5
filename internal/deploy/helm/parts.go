package helm

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// ownFiles are what Helm reads at the top of a chart.
var ownFiles = []string{chartFile, "Chart.lock", "requirements.yaml", "requirements.lock", valuesFile, schemaFile}

// folder is a chart's folder as it is being read.
type folder struct {
	*chartLoader
	chart *Chart
	rules *ignore.Rules
	// leftOut has the names that are reported already.
	leftOut map[string]bool
}

func (f *folder) at() origin.Origin { return origin.InFile(f.chart.File).At("name") }

// leaveOut records a part of the chart that is not read, and may hold anything.
func (f *folder) leaveOut(name string, problem origin.Problem) {
	if !f.leftOut[name] {
		f.leftOut[name], f.chart.absent = true, append(f.chart.absent, absentDependency{problem: problem})
	}
}

// refuse records why Helm cannot load the chart.
func (f *folder) refuse(at origin.Origin, format string, args ...any) {
	f.chart.faults = append(f.chart.faults, origin.Failure(at, "Helm cannot load the chart: %s", fmt.Sprintf(format, args...)))
}

// leaveOutIfOutside reports whether a name leads out of the repository.
func (f *folder) leaveOutIfOutside(name string) bool {
	isOutside := f.isOutside(filepath.Join(f.chart.Dir, name))
	if isOutside {
		f.leaveOut(name, origin.Outside(f.at(), "the chart's "+name))
	}
	return isOutside
}

// readParts reads the files of a chart, less its subcharts. Those that only .Files can reach are read only if a template uses that.
func (f *folder) readParts() {
	f.rules = ignore.Empty()
	if list := f.find(filepath.Join(f.chart.Dir, ignore.HelmIgnore)); list != nil {
		if parsed, err := ignore.Parse(strings.NewReader(list.WithText().Text)); err == nil {
			f.rules = parsed
		} else {
			f.refuse(f.at(), "its %s does not parse: %v", ignore.HelmIgnore, err)
		}
	}
	f.rules.AddDefaults()
	isAlwaysRead := func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		return slices.Contains(ownFiles, name) || top == workspace.TemplatesFolder || name == "ci" || isTestValues(name)
	}
	f.add("", isAlwaysRead)
	if slices.ContainsFunc(f.chart.parts, func(p *part) bool { return p.file.Mentions(workspace.ChartFiles) }) {
		f.add("", func(name string) bool {
			return (!isAlwaysRead(name) || name == "ci") && name != subchartsFolder && path.Base(name) != ".git"
		})
	}
}

func (f *folder) add(below string, isWanted func(name string) bool) {
	files, folders := f.list(filepath.Join(f.chart.Dir, below))
	if f.entries += len(files) + len(folders); below != "" && (f.entries > maxEntries || strings.Count(below, "/") >= maxDepth) {
		f.stop(fmt.Sprintf("it has more than %d files or %d levels of folders, as when one links to itself", maxEntries, maxDepth))
		return
	}
	if files == nil && folders == nil {
		f.leaveOutIfOutside(below)
	}
	for _, name := range files {
		if name = path.Join(below, name); isWanted(name) && (!f.rules.Ignore(name, entryInfo{}) || isTestValues(name)) {
			f.addFile(name)
		}
	}
	for _, name := range folders {
		if name = path.Join(below, name); isWanted(name) && (!f.rules.Ignore(name, entryInfo{isDir: true}) || name == "ci") && f.limit == "" {
			f.add(name, isWanted)
		}
	}
}

func (f *folder) addFile(name string) {
	switch file := f.find(filepath.Join(f.chart.Dir, name)); {
	case file != nil && (file.Err == nil || file.Text != ""):
		f.chart.parts = append(f.chart.parts, &part{name: name, file: file})
	case !f.leaveOutIfOutside(name):
		f.chart.faults = append(f.chart.faults,
			origin.Omission(f.at(), ledger.Unreadable, "the chart's "+name+" cannot be read", "mend it, or list it in "+ignore.HelmIgnore))
	}
}

// readSubcharts reads what lies under charts/. It is given the folders of the charts that include those.
func (f *folder) readSubcharts(includers []string) {
	files, folders := f.list(filepath.Join(f.chart.Dir, subchartsFolder))
	for _, entry := range slices.Concat(folders, files) {
		name, isFile := path.Join(subchartsFolder, entry), slices.Contains(files, entry)
		isIgnored := f.rules.Ignore(name, entryInfo{isDir: !isFile})
		if f.leaveOutIfOutside(name) || entry[0] == '_' || entry[0] == '.' || path.Ext(name) == ".prov" || f.limit != "" {
			continue
		}
		var subchart *Chart
		if !isFile || path.Ext(name) == workspace.ArchiveExtension {
			subchart = f.load(filepath.Join(f.chart.Dir, name), includers)
		}
		switch inside, _ := f.list(filepath.Join(f.chart.Dir, name)); {
		case subchart != nil && subchart.Unreadable != "":
			f.leaveOut(name, subchart.NotUnpacked(origin.InFile(f.chart.File)(nil)))
		case subchart != nil:
			f.chart.subcharts = append(f.chart.subcharts, subchart)
		case !isIgnored && f.limit == "" && (isFile || slices.ContainsFunc(inside, func(file string) bool { return f.isPacked(name, file) })):
			f.refuse(f.at(), "%s is no chart; remove it, or list it in %s", name, ignore.HelmIgnore)
		}
	}
}

func (f *folder) isPacked(below, file string) bool {
	return !f.rules.Ignore(path.Join(below, file), entryInfo{}) && file != ".git"
}

// tooLarge returns a part that is past Helm's limit on one file, or nil.
func (c *Chart) tooLarge() *part {
	for _, p := range c.parts {
		if int64(len(p.text())) > archive.MaxDecompressedFileSize {
			return p
		}
	}
	return nil
}

// entryInfo answers the one question that Helm's ignore rules ask of a file.
type entryInfo struct {
	fs.FileInfo
	isDir bool
}

func (e entryInfo) IsDir() bool { return e.isDir }
