package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/feature/classtest"
	"github.com/capi-ls/capi-ls/internal/feature/describe"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Tests is the result of `capi-ls test`.
type Tests struct {
	Suites   []classtest.Suite
	Coverage []classtest.Coverage
}

// TestFormats holds each format of `capi-ls test` by its name on the command line.
var TestFormats = map[string]func(io.Writer, Tests, Options) error{"text": writeTestsText, "junit": writeTestsJUnit}

func (t Tests) coverageLines() (lines []string) {
	for _, c := range t.Coverage {
		for _, part := range c.Unexercised {
			lines = append(lines, fmt.Sprintf("%s: %s", locate(part.File, part.Span), Printable(part.Message)))
		}
		lines = append(lines, Printable(fmt.Sprintf(
			"ClusterClass %q: tests and Clusters exercise %d of its %d patches, conditions and variables",
			describe.NameOf(c.Class), c.Parts-len(c.Unexercised), c.Parts)))
	}
	return lines
}

func writeTestsText(w io.Writer, t Tests, o Options) error {
	var out strings.Builder
	passed, failed := 0, 0
	for _, suite := range t.Suites {
		for _, mistake := range suite.Mistakes {
			o.writeFinding(&out, mistake)
		}
		for _, test := range suite.Tests {
			if test.Failures == nil {
				passed++
				continue
			}
			failed++
			fmt.Fprintf(&out, "%s %s\n", o.paint(severityStyles[finding.Error], "FAIL"), Printable(test.Name))
			for _, failure := range test.Failures {
				o.writeFinding(&out, failure)
			}
		}
	}
	for _, line := range t.coverageLines() {
		out.WriteString(line + "\n")
	}
	_, err := fmt.Fprintf(w, "%s%s passed and %d failed, in %s\n", &out, text.Count(passed, "test"), failed,
		text.Count(len(t.Suites), "file"))
	return err
}

func writeTestsJUnit(w io.Writer, t Tests, _ Options) error {
	suite := junitSuite{Name: "capi-ls test"}
	describeAll := func(findings []finding.Finding) *junitFailure {
		var lines []string
		for _, f := range findings {
			lines = slices.Concat(lines, []string{fmt.Sprintf("%s: %s", locate(f.File, f.Span), Printable(f.Message))}, details(f, locate))
		}
		return &junitFailure{Message: Printable(findings[0].Message), Text: strings.Join(lines, "\n")}
	}
	for _, each := range t.Suites {
		file := Printable(Path(each.File.Path))
		if each.Mistakes != nil {
			suite.Errors++
			suite.Cases = append(suite.Cases, junitCase{Name: "could not run", Class: file, File: file, Error: describeAll(each.Mistakes)})
		}
		for _, test := range each.Tests {
			result := junitCase{Name: Printable(test.Name), Class: file, File: file, Line: locate(each.File, test.Span).Start.Line}
			if test.Failures != nil {
				result.Failure, suite.Failures = describeAll(test.Failures), suite.Failures+1
			}
			suite.Cases = append(suite.Cases, result)
		}
	}
	suite.Output = strings.Join(t.coverageLines(), "\n")
	return suite.write(w)
}
