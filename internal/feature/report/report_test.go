package report_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/feature/impact"
	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

const cluster = "kind: Cluster\nmetadata: {name: dev}\nspec:\n  paused: maybe\n"

func fileAt(path, content string) *workspace.File {
	return &workspace.File{Path: path, File: manifest.Parse(content, placeholder.Values{})}
}

func findingAt(file *workspace.File, part, message string) finding.Finding {
	start := strings.Index(file.Text, part)
	span := text.Span{Start: start, End: start + len(part)}
	return finding.Finding{Rule: "invalid-value", Severity: finding.Error, File: file, Span: span, Message: message}
}

func write(t *testing.T, format string, r finding.Report, options report.Options) string {
	t.Helper()
	var out strings.Builder
	if err := report.Formats[format](&out, r, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func expect(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(output, want) {
			t.Errorf("want %q in:\n%s", want, output)
		}
	}
}

func TestSkipsAreCountedByReasonWithARemedy(t *testing.T) {
	file := fileAt("a.yaml", cluster)
	r := finding.Report{Files: 1, Objects: 4, Skipped: []workspace.Gap{
		{Reason: ledger.Template, File: file, Detail: "it is a Helm template", Remedy: "pipe its output"},
		{Reason: ledger.NoCRD, File: file, Kind: "BoxCluster", Name: "a", Remedy: "add box"},
		{Reason: ledger.NoCRD, File: file, Kind: "TinMachine", Name: "b", Remedy: "add tin"},
		{Reason: ledger.NoCRD, File: file, Kind: "BoxCluster", Name: "c", Remedy: "add box"},
		{Reason: ledger.NotSimulated, File: file, Kind: "Cluster", Name: "dev", Detail: "its class is absent", Remedy: "add it"},
	}}
	const want = `Not checked: 3 objects without a CRD (BoxCluster and TinMachine): for 2 of them, add box; --verbose has the rest
Not checked: 1 Cluster not simulated (Cluster dev), since its class is absent: add it
Not checked: 1 template (a.yaml), since it is a Helm template: pipe its output
0 errors and 0 warnings in 1 file (4 objects); 3 unchecked for want of a CRD; skipped: 1 Cluster not simulated, 1 template
`
	for _, format := range []string{"text", "github"} {
		if got := write(t, format, r, report.Options{}); got != want {
			t.Errorf("as %s: got\n%s", format, got)
		}
	}
	for format := range report.Formats {
		expect(t, write(t, format, r, report.Options{Verbose: true}), "pipe its output", "add tin")
	}
	expect(t, write(t, "json", r, report.Options{}), `"reason": "not-simulated"`, `"unchecked": 3`)
	expect(t, write(t, "junit", r, report.Options{}), `failures="0"`, `skipped="5"`)
	expect(t, write(t, "junit", r, report.Options{Strict: true}), `failures="5"`)
}

func TestARunWithoutObjectsSaysSo(t *testing.T) {
	expect(t, report.Summary(finding.Report{}), "No Cluster API object was found")
	broken := finding.Report{Files: 1, Findings: []finding.Finding{findingAt(fileAt("a.yaml", cluster), "maybe", "broken")}}
	expect(t, report.Summary(broken), "1 error")
}

func TestCodeHostsGetPathsFromTheTopOfTheRepository(t *testing.T) {
	file := fileAt(fixture.NewRepository(t, nil).Path(filepath.Join("team", "a b.yaml")), cluster)
	r := finding.Report{Findings: []finding.Finding{findingAt(file, "maybe", "100% wrong")}}
	expect(t, write(t, "github", r, report.Options{}), "::error file=team/a b.yaml,line=4,",
		"::team/a b.yaml:4:11: 100%25 wrong [invalid-value]")
	expect(t, write(t, "sarif", r, report.Options{}), `"uri": "team/a%20b.yaml"`)
}

func TestFingerprintsSurviveEditsAndTellFindingsApart(t *testing.T) {
	fingerprints := func(content, value string) (all []string) {
		file := fileAt("a.yaml", content)
		r := finding.Report{Findings: []finding.Finding{
			findingAt(file, value, value), findingAt(file, value, "again"), findingAt(file, "dev", ""),
		}}
		var log struct {
			Runs []struct {
				Results []struct{ PartialFingerprints map[string]string }
			}
		}
		if err := json.Unmarshal([]byte(write(t, "sarif", r, report.Options{})), &log); err != nil {
			t.Fatal(err)
		}
		for _, result := range log.Runs[0].Results {
			all = append(all, result.PartialFingerprints["capi-ls/v1"])
		}
		return all
	}
	first := fingerprints(cluster, "maybe")
	moved := fingerprints("# A comment.\r\n\r\n"+strings.Replace(cluster, "maybe", "perhaps", 1), "perhaps")
	if !slices.Equal(first, moved) || len(slices.Compact(slices.Sorted(slices.Values(first)))) != 3 {
		t.Errorf("got %q, and after an edit %q", first, moved)
	}
}

func TestJUnitNamesAreUnique(t *testing.T) {
	file := fileAt("a.yaml", cluster)
	r := finding.Report{Findings: []finding.Finding{findingAt(file, "maybe", "one"), findingAt(file, "maybe", "two")}}
	var suites struct {
		Cases []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	err := xml.Unmarshal([]byte(write(t, "junit", r, report.Options{})), &suites)
	if err != nil || len(suites.Cases) != 2 || suites.Cases[0] == suites.Cases[1] {
		t.Errorf("got %v, %v", suites.Cases, err)
	}
}

func TestControlCharactersStayText(t *testing.T) {
	const odd = "a\x1b[2J\r\n::stop\x00\u009b\u202e\u2028\x7fz"
	file := fileAt("::"+odd+".yaml", cluster)
	f := findingAt(file, "maybe", odd)
	f.Related, f.Fixes = []finding.Related{{File: file, Message: odd}}, []finding.Fix{{Title: odd}}
	skips := []workspace.Gap{{Reason: ledger.Template, File: file, Detail: odd, Remedy: odd}}
	outputs := map[string]string{}
	outputs["--diff"], _ = report.Diff(file.Path, "a\n", "b\n", &credential.Set{})
	for format := range report.Formats {
		r := finding.Report{Findings: []finding.Finding{f}, Skipped: skips, Failures: []string{odd}}
		outputs[format] = write(t, format, r, report.Options{Files: []string{odd}})
	}
	changed := impact.Cluster{
		Name: odd, Notes: []string{odd}, Rolls: []impact.Roll{{Name: odd}}, Deletes: []impact.Deletion{{Kind: odd}},
		Changes: []impact.Change{{Kind: odd, Effect: impact.Deleted}, {Kind: "Cluster", Path: odd, After: odd}},
	}
	for format, writeImpact := range report.ImpactFormats {
		var out strings.Builder
		if err := writeImpact(&out, impact.Result{Clusters: []impact.Cluster{changed}, NotCompared: skips}); err != nil {
			t.Fatal(err)
		}
		outputs["diff as "+format] = out.String()
	}
	isRaw := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Bidi_Control) }
	for format, output := range outputs {
		if strings.ContainsFunc(output, isRaw) || strings.Contains("\n"+output, "\n::a") || strings.Contains(output, "\n::stop") {
			t.Errorf("%s: %q", format, output)
		}
	}
	var decoded struct{ Diagnostics []struct{ Message string } }
	if err := json.Unmarshal([]byte(outputs["json"]), &decoded); err != nil || decoded.Diagnostics[0].Message != odd {
		t.Errorf("JSON does not keep the message: %v, %v", decoded, err)
	}
}

func TestACommentStaysWithinGitHubsLimitForAnyFleet(t *testing.T) {
	var r impact.Result
	for i := range 3000 {
		name := fmt.Sprint(strings.Repeat("@", 60), i)
		r.Clusters = append(r.Clusters, impact.Cluster{Name: name, Rolls: []impact.Roll{{Kind: "MachinePool", Name: fmt.Sprint("pool", i)}}})
		r.NotCompared = append(r.NotCompared, workspace.Gap{File: fileAt(strings.Repeat("@", 4000), cluster)})
	}
	var out strings.Builder
	if err := report.ImpactFormats["markdown"](&out, r); err != nil || out.Len() > 65_536 {
		t.Errorf("%d bytes: %v", out.Len(), err)
	}
	expect(t, out.String(), "| Clusters | What rolls | Machines | What is deleted |", "more groups did not fit")
}
