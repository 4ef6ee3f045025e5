package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

type (
	junitSuites struct {
		XMLName  xml.Name   `xml:"testsuites"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Suite    junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr,omitempty"`
		Skipped  int         `xml:"skipped,attr,omitempty"`
		Cases    []junitCase `xml:"testcase"`
		Output   string      `xml:"system-out,omitempty"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		File    string        `xml:"file,attr"`
		Line    int           `xml:"line,attr,omitempty"`
		Failure *junitFailure `xml:"failure"`
		Error   *junitFailure `xml:"error"`
		Skipped *junitFailure `xml:"skipped"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitFailure struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr,omitempty"`
		Text    string `xml:",chardata"`
	}
)

// writeJUnit makes a test of each finding, which fails at or above FailOn, one of each skip, and a passing one of each other file.
func writeJUnit(w io.Writer, r finding.Report, o Options) error {
	suite, reported, names := junitSuite{Name: "capi-ls"}, map[string]bool{}, map[string]int{}
	// CI systems tell tests apart by their names, and keep only one of several that share a name.
	add := func(test junitCase) {
		if names[test.Name]++; names[test.Name] > 1 {
			test.Name += fmt.Sprintf(" (%d)", names[test.Name])
		}
		suite.Cases = append(suite.Cases, test)
	}
	testAt := func(name string, file *workspace.File, span text.Span) junitCase {
		at := locate(file, span)
		reported[file.Path] = true
		return junitCase{Name: fmt.Sprintf("%s at %s", name, at), Class: Printable(at.File), File: Printable(at.File), Line: at.Start.Line}
	}
	for _, f := range r.Findings {
		test, message := testAt(f.Rule, f.File, f.Span), Printable(f.Message)
		description := strings.Join(slices.Insert(details(f, locate), 0, message), "\n")
		if f.Severity.AtLeast(o.FailOn) {
			test.Failure, suite.Failures = &junitFailure{message, string(f.Severity), description}, suite.Failures+1
		} else {
			test.Output = string(f.Severity) + ": " + description
		}
		add(test)
	}
	for _, s := range r.Skipped {
		test := testAt("skipped: "+string(s.Reason), s.File, s.Span)
		if o.Strict && !s.IsAccepted {
			test.Failure, suite.Failures = &junitFailure{Message: describeSkip(s), Type: "skipped"}, suite.Failures+1
		} else {
			test.Skipped, suite.Skipped = &junitFailure{Message: describeSkip(s)}, suite.Skipped+1
		}
		add(test)
	}
	for _, failure := range r.Failures {
		suite.Errors++
		add(junitCase{Name: "could not check", Class: suite.Name, Error: &junitFailure{Message: Printable(failure)}})
	}
	for _, path := range o.Files {
		if name := Printable(Path(path)); !reported[path] {
			add(junitCase{Name: name, Class: name, File: name})
		}
	}
	return suite.write(w)
}

func (suite junitSuite) write(w io.Writer) error {
	suite.Tests = len(suite.Cases)
	encoded, err := xml.MarshalIndent(junitSuites{Tests: suite.Tests, Failures: suite.Failures, Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	}
	return err
}
