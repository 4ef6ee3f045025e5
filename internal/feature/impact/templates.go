package impact

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// templates is what the workspace's templates of Cluster API objects take their input from.
type templates struct {
	// folders are the charts that have such templates, and the folders of the other tools' sources.
	folders []string
	// keys are the top-level values that they read.
	keys map[string]bool
	// hasCharts marks a workspace in which some of them are rendered.
	hasCharts bool
}

// These match a read of a value in Helm or ytt, and in Jinja.
var (
	valueRead    = regexp.MustCompile(`\b[Vv]alues\.(\w+)`)
	variableRead = regexp.MustCompile(`(?:\{\{-? *|\{%-? *(?:if|for \w+ in) +)(\w+)`)
)

func (t *templates) add(side *build.Units, file *workspace.File) {
	reads := valueRead.FindAllStringSubmatch(file.Text, -1)
	if side.Plain(file).Templating == "Jinja" || slices.Contains([]string{".j2", ".jinja", ".jinja2"}, filepath.Ext(file.Path)) {
		reads = variableRead.FindAllStringSubmatch(file.Text, -1)
	}
	for _, match := range reads {
		t.keys[match[1]] = true
	}
	if folder := cmp.Or(side.ChartOf(file.Path), filepath.Dir(file.Path)); !slices.Contains(t.folders, folder) {
		t.folders = append(t.folders, folder)
	}
}

// findTemplateInputs records the changed files from which another tool may make Cluster API objects.
func (f *fileComparison) findTemplateInputs() {
	t := templates{keys: map[string]bool{}}
	var sources []changedFile
	for _, side := range []*build.Units{f.before, f.after} {
		for _, unit := range side.All() {
			if unit.Templating != "" {
				t.add(side, unit.File)
				t.hasCharts = t.hasCharts || unit.IsRendered
			}
		}
	}
	for _, path := range f.Generators {
		old, current := f.Before.Read(path), f.After.Read(path)
		for _, file := range []*workspace.File{old, current} {
			if file != nil && strings.Contains(file.Text, workspace.CoreGroup) {
				t.add(f.after, file)
			}
		}
		if (old == nil) != (current == nil) || old != nil && !sameLines(old.Text, current.Text) {
			sources = append(sources, changedFile{old, current})
		}
	}
	const detail = "another tool may make Cluster API objects from it"
	for _, file := range sources {
		if workspace.Within(t.folders, file.latest().Path) {
			f.skip(ledger.Template, file.latest(), text.Span{}, detail, renderBoth)
		}
	}
	for _, file := range f.changed {
		path := file.latest().Path
		isBuilt := f.after.BuildsWith(path) != nil || f.before.BuildsWith(path) != nil
		if t.folders == nil || file.latest().IsParsed() || isBuilt || !t.mayRead(f.After.Read(path)) && !t.mayRead(f.Before.Read(path)) {
			continue
		}
		if t.hasCharts {
			f.skip(ledger.Template, file.latest(), text.Span{}, "it may hold values for a chart, and no release names it", helm.GiveValues)
		} else {
			f.skip(ledger.Template, file.latest(), text.Span{}, detail, renderBoth)
		}
	}
}

// sameLines lets line ends differ, as they do between a commit and its checkout on Windows.
func sameLines(a, b string) bool {
	return a == b || strings.ReplaceAll(a, "\r\n", "\n") == strings.ReplaceAll(b, "\r\n", "\n")
}

// mayRead reports whether a file may hold values for the templates.
func (t *templates) mayRead(file *workspace.File) bool {
	if file == nil {
		return false
	}
	for _, document := range manifest.Parse(file.Text, placeholder.Values{}).Documents {
		keys := manifest.Keys(manifest.Map(document.Value, nil))
		mayBeRead := workspace.Within(t.folders, file.Path) || slices.ContainsFunc(keys, func(key string) bool { return t.keys[key] })
		if manifest.String(document.Value, kindPath) == "" && mayBeRead {
			return true
		}
	}
	return false
}
