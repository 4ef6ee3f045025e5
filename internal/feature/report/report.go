// Package report writes the results of a check for people and for CI systems.
//
// It knows nothing of how rules are checked.
package report

import (
	"io"
	"strings"
	"unicode"

	"github.com/capi-ls/capi-ls/internal/check/finding"
)

// Options adjust the output.
type Options struct {
	Color bool
	// Verbose gives each gap and each note at its place, where the text would count them.
	Verbose bool
	// FailOn is the least severity that fails the run.
	FailOn finding.Severity
	// Strict says that anything skipped fails the run.
	Strict bool
	// Version is capi-ls's own.
	Version string
	// Files are the paths that were checked.
	Files []string
}

// Format writes a report.
type Format func(io.Writer, finding.Report, Options) error

// Formats holds each format by its name on the command line.
var Formats = map[string]Format{
	"text": writeText, "json": writeJSON, "sarif": writeSARIF, "github": writeGitHub, "junit": writeJUnit, "markdown": writeMarkdown,
	"gitlab": writeGitLab,
}

// Printable replaces the control characters in users' text, which would otherwise drive a terminal, start a line of CI commands,
// or reorder what a reader sees.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return '\uFFFD'
		}
		return r
	}, s)
}

func isControl(r rune) bool {
	return r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}
