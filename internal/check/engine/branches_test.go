package engine_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

func TestWhatIsExploredIsNotDeployedAndAQuickCheckDoesNotWaitForIt(t *testing.T) {
	units := fixture.Open(t, "testdata/helm-branches.txtar").Units(t)
	quick, _ := engine.Check(t.Context(), units, units.Files(), engine.Options{Quick: true})
	full := reportOn(t, units, nil)
	if quick.Count(finding.Error) != 1 || full.Objects != quick.Objects || full.Objects != len(units.Objects()) {
		t.Errorf("a quick check has %d errors in %d objects, and a full one %d objects",
			quick.Count(finding.Error), quick.Objects, full.Objects)
	}
	if unchanged := reportOn(t, units, units); unchanged.Count(finding.Error) != 0 {
		t.Errorf("against itself, the chart has new errors: %v", unchanged.Findings)
	}
}

// TestATypoInABranchIsFoundOrIsAGap misspells keys that lie in a condition, and that are named like a field of one of the CRDs.
// A key draws nothing if it lies in a script, a free-form mapping or another project's object, so those are only logged.
func TestATypoInABranchIsFoundOrIsAGap(t *testing.T) {
	_, load := loadCharts(t)
	units, cache, r := load(), new(engine.Cache), fixture.Seeded(1)
	type key struct {
		file *workspace.File
		text.Span
	}
	var keys []key
	for _, branch := range units.Explore(units.Files()).Branches {
		source, end := branch.File.Text, len(branch.File.Text)
		for _, action := range slices.Backward(gotemplate.Actions(source)) {
			if action.Span.Start > branch.Span.Start && action.Keyword != "" && action.Keyword != "/*" {
				end = action.Span.Start
			}
		}
		for _, match := range writtenKey.FindAllStringSubmatchIndex(source[branch.Span.End:end], -1) {
			k := key{branch.File, text.Span{Start: branch.Span.End + match[2], End: branch.Span.End + match[3]}}
			if !isInBlockScalar(source, k.Start) && !slices.Contains([]string{"apiVersion", "kind"}, k.In(source)) {
				keys = append(keys, k)
			}
		}
	}
	planted, found, gaps := 0, 0, 0
	for _, i := range r.Perm(len(keys))[:min(len(keys), *typoCount)] {
		k := keys[i]
		changed := units.With(map[string]string{k.file.Path: k.file.Text[:k.End] + "x" + k.file.Text[k.End:]})
		report, err := engine.Check(t.Context(), changed, []*workspace.File{changed.File(k.file.Path)}, engine.Options{Cache: cache})
		if err != nil || report.Failures != nil {
			t.Fatal(err, report.Failures)
		}
		isOnItsLine := func(f finding.Finding) bool {
			return f.File.Path == k.file.Path && text.LineStart(f.File.Text, f.Span.Start) == text.LineStart(k.file.Text, k.Start)
		}
		isAbove := func(gap workspace.Gap) bool {
			return gap.File.Path == k.file.Path && gap.Span.Start < k.Start && (gap.Reason == ledger.NotTaken || gap.Reason == ledger.NoCRD)
		}
		switch planted++; {
		case slices.ContainsFunc(report.Findings, isOnItsLine):
			found++
		case slices.ContainsFunc(report.Skipped, isAbove):
			gaps++
			t.Logf("%s: %s lies below a gap", where(k.file, k.Span), k.In(k.file.Text))
		default:
			t.Logf("%s: %s draws nothing", where(k.file, k.Span), k.In(k.file.Text))
		}
	}
	if t.Logf("of %d typos, %d are found on their line, and %d lie below a gap", planted, found, gaps); found == 0 || found*2 < planted {
		t.Error("too few are found")
	}
}

var startsBlockScalar = regexp.MustCompile(`[:-] [|>][-+]?\s*$`)

func isInBlockScalar(source string, offset int) bool {
	indent := offset - text.LineStart(source, offset)
	for _, line := range slices.Backward(strings.Split(source[:text.LineStart(source, offset)], "\n")) {
		content := strings.TrimLeft(line, " ")
		if own := len(line) - len(content); content != "" && !strings.HasPrefix(content, "{{") && own < indent {
			if indent = own; startsBlockScalar.MatchString(line) {
				return true
			}
		}
	}
	return false
}

// BenchmarkExplore is the time to explore every chart, once its releases are rendered.
func BenchmarkExplore(b *testing.B) {
	_, load := loadCharts(b)
	for b.Loop() {
		b.StopTimer()
		units := load()
		units.Builds()
		b.StartTimer()
		explored := units.Explore(units.Files())
		b.ReportMetric(float64(len(explored.Branches)), "branches")
	}
}
