package engine_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var (
	chartsFolder = flag.String("charts", "testdata/charts", "a folder of Helm charts to test on")
	chartCRDs    = flag.String("chart-crds", fixture.CRDPath(), "the CRDs that those charts need, with commas between the paths")
	typoCount    = flag.Int("typos", 60, "how many typos to plant in each chart")
)

// loadCharts copies the charts, so that Helm may add their dependencies.
func loadCharts(t testing.TB) (dir string, load func() *build.Units) {
	dir = t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(*chartsFolder)); err != nil {
		t.Fatal(err)
	}
	return dir, func() *build.Units {
		loaded, err := workspace.Load([]string{dir}, workspace.Options{CRDs: strings.Split(*chartCRDs, ","), Rules: rules.Summaries()})
		if err != nil || loaded[0].Config.Err() != nil {
			t.Fatal(err, loaded[0].Config.Err())
		}
		return build.Of(loaded[0].Snapshot)
	}
}

// examplesIn returns each chart that gives objects with its defaults.
func examplesIn(t testing.TB, units *build.Units) (examples []*build.Unit) {
	for _, unit := range units.Builds() {
		if unit.IsExample() && unit.Objects != nil && !strings.Contains(unit.Name, " with ") {
			examples = append(examples, unit)
		}
	}
	if examples == nil {
		t.Fatal("no chart gives an object")
	}
	return examples
}

func TestObjectsEqualThoseOfTheHelmCommand(t *testing.T) {
	if _, err := exec.LookPath("helm"); err != nil {
		t.Skip("helm is not installed")
	}
	dir, load := loadCharts(t)
	for _, example := range examplesIn(t, load()) {
		chart, compared := filepath.Dir(example.File.Path), 0
		valuesFiles, _ := filepath.Glob(filepath.Join(chart, "*", "*values*.yaml"))
		for _, last := range append(valuesFiles, filepath.Join(chart, "values.yaml")) {
			values := []string{last}
			if valuesFiles != nil && filepath.Base(last) != "values.yaml" {
				values = []string{valuesFiles[0], last} // the others may build on the first
			}
			entry := config.Chart{Path: chart, Release: "demo", Values: values}
			fixture.Write(t, dir, map[string]string{config.FileName: "version: 1\ncharts: " + manifest.JSON([]config.Chart{entry})})
			builds := load().Builds()
			release := builds[slices.IndexFunc(builds, func(u *build.Unit) bool { return u.Noun == "release" })]
			theirs, err := helmTemplate(t, chart, values)
			if (err != nil) != release.Outcome.IsRefused() {
				t.Errorf("%s: helm says %v, and our outcome is %+v", values, err, release.Outcome)
			}
			if err != nil {
				continue
			}
			var ours []string
			for _, object := range release.Objects {
				ours = append(ours, manifest.JSON(object.Value))
			}
			if diff := cmp.Diff(theirs, slices.Sorted(slices.Values(ours))); diff != "" {
				t.Errorf("%s (-helm +ours):\n%s", values, diff)
			}
			compared += len(ours)
		}
		t.Logf("%s: %d objects are equal", example.Name, compared)
		if compared == 0 {
			t.Errorf("helm renders %s with none of its values files", example.Name)
		}
	}
}

// helmTemplate returns the Cluster API objects that the command prints, in order of their JSON.
func helmTemplate(t *testing.T, chart string, values []string) (objects []string, err error) {
	helm := func(args ...string) (string, error) {
		cmd := exec.Command("helm", args...)
		cmd.Env = append(os.Environ(), "HELM_CACHE_HOME="+t.TempDir(), "HELM_CONFIG_HOME="+t.TempDir())
		output, err := cmd.Output()
		return string(output), err
	}
	if strings.Contains(fixture.Read(t, filepath.Join(chart, "Chart.yaml")), "file://") {
		if _, err := helm("dependency", "build", "--skip-refresh", chart); err != nil {
			t.Fatal(err)
		}
	}
	output, err := helm("template", "demo", chart, "--values", strings.Join(values, ","))
	for _, object := range manifest.Parse(output, placeholder.Values{Verbatim: true}).Objects {
		if classify.IsClusterAPIGroup(object.Group()) {
			objects = append(objects, manifest.JSON(object.Value))
		}
	}
	return slices.Sorted(slices.Values(objects)), err
}

var writtenKey = regexp.MustCompile(`(?m)^[ -]*([a-zA-Z]{4,}):(?: |$)`)

// TestATypoInAChartIsFoundOnItsLine swaps two letters of a key in a template or a values file. A typo counts if it draws an error:
// many keys are free-form, are not rendered, or belong to other projects' objects.
func TestATypoInAChartIsFoundOnItsLine(t *testing.T) {
	_, load := loadCharts(t)
	units, cache, r := load(), new(engine.Cache), fixture.Seeded(1)
	errorsIn := func(units *build.Units, file *workspace.File) []finding.Finding {
		report, err := engine.Check(t.Context(), units, []*workspace.File{units.File(file.Path)}, engine.Options{Cache: cache})
		if err != nil || report.Failures != nil {
			t.Fatal(err, report.Failures)
		}
		return slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return f.Severity != finding.Error })
	}
	planted, found, inPlace := 0, 0, 0
	for _, example := range examplesIn(t, units) {
		type key struct {
			file *workspace.File
			text.Span
		}
		var keys []key
		for _, file := range example.Inputs() {
			if filepath.Base(file.Path) == "values.yaml" || units.ChartOf(file.Path) != "" {
				for _, match := range writtenKey.FindAllStringSubmatchIndex(file.WithText().Text, -1) {
					keys = append(keys, key{file.WithText(), text.Span{Start: match[2], End: match[3]}})
				}
			}
		}
		if before := errorsIn(units, example.File); len(before) > 0 {
			t.Fatalf("%s has an error as it is: %s", example.Name, before[0].Message)
		}
		for _, i := range r.Perm(len(keys))[:min(len(keys), *typoCount)] {
			k := keys[i]
			source, at := []byte(k.file.Text), k.Start+1+r.IntN(k.End-k.Start-2)
			if source[at], source[at+1] = source[at+1], source[at]; source[at] == source[at+1] {
				continue
			}
			errs := errorsIn(units.With(map[string]string{k.file.Path: string(source)}), k.file)
			isOnItsLine := func(f finding.Finding) bool {
				return f.File.Path == k.file.Path && text.LineStart(f.File.Text, f.Span.Start) == text.LineStart(k.file.Text, k.Start)
			}
			if planted++; len(errs) == 0 {
				continue
			}
			if found++; slices.ContainsFunc(errs, isOnItsLine) {
				inPlace++
			} else {
				t.Logf("%s %s is reported at %s: %s", where(k.file, k.Span), source[k.Start:k.End],
					where(errs[0].File, errs[0].Span), errs[0].Message)
			}
		}
	}
	summary := fmt.Sprintf("of %d typos, %d draw an error, and %d of those on their own line", planted, found, inPlace)
	if t.Log(summary); found*10 < planted || inPlace*100 < found*95 {
		t.Error("too few: " + summary)
	}
}

// BenchmarkChartKeystroke is the time from an edit of the largest template of the largest chart to the finding of its typo.
func BenchmarkChartKeystroke(b *testing.B) {
	_, load := loadCharts(b)
	units, cache := load(), new(engine.Cache)
	chart := slices.MaxFunc(examplesIn(b, units), func(x, y *build.Unit) int { return len(x.Inputs()) - len(y.Inputs()) })
	file := slices.MaxFunc(chart.Objects, func(x, y *build.Object) int { return len(x.File.Text) - len(y.File.Text) }).File
	for i := 0; b.Loop(); i++ {
		typo := fmt.Sprintf("\nspec:\n  {{- if true }}\n  typo%d: 1\n  {{- end }}\n", i)
		units = units.With(map[string]string{file.Path: strings.Replace(file.Text, "\nspec:\n", typo, 1)})
		report, _ := engine.Check(b.Context(), units, []*workspace.File{units.File(file.Path)},
			engine.Options{Cache: cache, Quick: true})
		if report.Count(finding.Error) == 0 {
			b.Fatal("the typo is not found")
		}
	}
}
