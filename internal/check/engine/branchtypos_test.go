package engine_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var headerLine = regexp.MustCompile(`^(apiVersion|kind): *["']?([\w./-]+)`)

// fieldsInConditions finds, by indentation alone, the keys inside an if, a with or a range that are fields of their object's CRD.
func fieldsInConditions(units *build.Units, source string) (keys []text.Span) {
	actions, header := gotemplate.Actions(source), map[string]string{}
	var outline helm.Outline
	for at := 0; at < len(source); at = text.NextLine(source, at) {
		line := source[at:text.LineEnd(source, at)]
		if match := headerLine.FindStringSubmatch(line); match != nil {
			header[match[1]] = match[2]
		} else if strings.HasPrefix(line, "---") || strings.Contains(line, "define ") {
			clear(header)
		}
		key := helm.KeyLine.FindStringSubmatch(line)
		if key == nil {
			continue
		}
		path, version := outline.Enter(key[1], key[2]), units.Catalog().Version(header["apiVersion"], header["kind"])
		isAround := func(a gotemplate.Action) bool {
			return a.Closer > 0 && !a.Defines() && a.Span.End <= at && at < actions[a.Closer].Span.Start
		}
		if version == nil || path[0] != "spec" || len(key[2]) < 4 || !slices.ContainsFunc(actions, isAround) {
			continue
		}
		if parent := shape.At(version.Schema(), path.Parent()); parent != nil && slices.Contains(shape.FieldNames(parent), key[2]) {
			start := at + strings.Index(line, key[2])
			keys = append(keys, text.Span{Start: start, End: start + len(key[2])})
		}
	}
	return keys
}

func TestATypoInAConditionIsFoundOrIsAGap(t *testing.T) {
	_, load := loadCharts(t)
	units, cache, r := load(), new(engine.Cache), fixture.Seeded(1)
	type key struct {
		file *workspace.File
		text.Span
	}
	var keys []key
	for _, file := range units.Files() {
		if units.ChartOf(file.Path) != "" {
			for _, span := range fieldsInConditions(units, file.WithText().Text) {
				keys = append(keys, key{file.WithText(), span})
			}
		}
	}
	planted, found := 0, 0
	for _, i := range r.Perm(len(keys))[:min(len(keys), *typoCount)] {
		k := keys[i]
		source, at := []byte(k.file.Text), k.Start+1+r.IntN(k.End-k.Start-2)
		if source[at], source[at+1] = source[at+1], source[at]; source[at] == source[at+1] {
			continue
		}
		edited := units.With(map[string]string{k.file.Path: string(source)})
		report, err := engine.Check(t.Context(), edited, []*workspace.File{edited.File(k.file.Path)}, engine.Options{Cache: cache})
		if err != nil || report.Failures != nil {
			t.Fatal(err, report.Failures)
		}
		isOnItsLine := func(f finding.Finding) bool {
			return f.Severity != finding.Info && f.File.Path == k.file.Path && f.Span.Overlaps(k.Span)
		}
		isAbove := func(gap workspace.Gap) bool {
			return gap.File.Path == k.file.Path && gap.Span.Start < k.Start || gap.Reason == ledger.Remote
		}
		if planted++; slices.ContainsFunc(report.Findings, isOnItsLine) {
			found++
		} else if !slices.ContainsFunc(report.Skipped, isAbove) {
			t.Errorf("%s:%s %s passes in silence", k.file.Path, where(k.file, k.Span), source[k.Start:k.End])
		}
	}
	if t.Logf("of %d typos, among %d fields, %d are found on their line", planted, len(keys), found); planted == 0 || found*10 < planted*9 {
		t.Error("too few are found")
	}
}
