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

func (f *fileComparison) findTemplates() *templates {
	t := &templates{keys: map[string]bool{}}
	for _, side := range []*build.Units{f.before, f.after} {
		for _, unit := range side.All() {
			if unit.Templating != "" {
				t.add(side, unit.File)
				t.hasCharts = t.hasCharts || unit.IsRendered
			}
		}
	}
	for _, path := range f.Generators {
		for _, file := range []*workspace.File{f.Before.Read(path), f.After.Read(path)} {
			if file != nil && strings.Contains(file.Text, workspace.CoreGroup) {
				t.add(f.after, file)
			}
		}
	}
	return t
}

// outcomeOf says whether comparing the Clusters covers a changed file that can be read on both sides, or whether it cannot matter.
func (f *fileComparison) outcomeOf(file changedFile, t *templates) ledger.Outcome {
	path := file.latest().Path
	old, current := f.Before.Read(path), f.After.Read(path)
	byOtherTool := ledger.Skip(ledger.Template, "another tool may make Cluster API objects from it", renderBoth)
	switch {
	case old != nil && current != nil && sameLines(old.Text, current.Text):
		return ledger.Exempt(ledger.Unchanged)
	case file.latest().Tool != "":
		isSource := slices.Contains(f.Generators, path) && workspace.Within(t.folders, path)
		if isSource || hasUnread(f.Before, file.old) || hasUnread(f.After, file.current) {
			return byOtherTool
		}
		return ledger.Exempt(ledger.Foreign)
	case hasUnread(f.Before, file.old) || hasUnread(f.After, file.current):
		return ledger.Skip(ledger.Nested, "it has a Cluster API manifest inside another object", "review it by hand")
	case file.latest().IsParsed() || f.after.BuildsWith(path) != nil || f.before.BuildsWith(path) != nil:
		return ledger.Judged("the comparison of objects")
	case t.folders == nil || !t.mayRead(current) && !t.mayRead(old):
		return ledger.Exempt(ledger.Foreign)
	case t.hasCharts:
		return ledger.Skip(ledger.Template, "it may hold values for a chart, and no release names it", helm.GiveValues)
	}
	return byOtherTool
}

// hasUnread reports whether a file, which may be nil, has manifests of ours that give no objects.
func hasUnread(side *build.Units, file *workspace.File) bool {
	return file != nil && file.Content.Nested != nil &&
		(file.Tool != "" || slices.ContainsFunc(side.UnreadIn(file), func(u build.Unread) bool { return u.Outcome.IsSkipped() }))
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
