package report

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/capi-ls/capi-ls/internal/finding"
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
		Cases    []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		File    string        `xml:"file,attr"`
		Line    int           `xml:"line,attr,omitempty"`
		Failure *junitFailure `xml:"failure"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitFailure struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr"`
		Text    string `xml:",chardata"`
	}
)

// writeJUnit makes a test of each finding, which fails at or above FailOn, and a passing one of each file without any.
func writeJUnit(w io.Writer, r finding.Report, o Options) error {
	suite, hasFindings := junitSuite{Name: "capi-ls"}, map[string]bool{}
	for _, f := range r.Findings {
		at := locate(f.File, f.Span)
		test := junitCase{Name: fmt.Sprintf("%s at %s", f.Rule, at), Class: at.File, File: at.File, Line: at.Start.Line}
		if hasFindings[f.File.Path] = true; f.Severity.AtLeast(o.FailOn) {
			test.Failure, suite.Failures = &junitFailure{f.Message, string(f.Severity), details(f)}, suite.Failures+1
		} else {
			test.Output = string(f.Severity) + ": " + details(f)
		}
		suite.Cases = append(suite.Cases, test)
	}
	for _, path := range o.Files {
		if name := Path(path); !hasFindings[path] {
			suite.Cases = append(suite.Cases, junitCase{Name: name, Class: name, File: name})
		}
	}
	suite.Tests = len(suite.Cases)
	encoded, err := xml.MarshalIndent(junitSuites{Tests: suite.Tests, Failures: suite.Failures, Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	}
	return err
}
