// Package report writes the results of a check for people and for CI systems.
//
// It knows nothing of how rules are checked.
package report

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// Options adjust the output.
type Options struct {
	Color bool
	// FailOn is the least severity that fails the run.
	FailOn finding.Severity
	// Version is capi-ls's own.
	Version string
	// Files are the paths that were checked.
	Files []string
}

// Format writes a report.
type Format func(io.Writer, finding.Report, Options) error

// Formats holds each format by its name on the command line.
var Formats = map[string]Format{"text": writeText, "json": writeJSON, "sarif": writeSARIF, "github": writeGitHub, "junit": writeJUnit}

var workingDirectory = sync.OnceValue(func() string {
	dir, _ := os.Getwd() // without one, paths stay absolute
	return dir
})

// Path returns a path relative to the working directory if it lies under it.
func Path(path string) string {
	if relative, err := filepath.Rel(workingDirectory(), path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

// location is a span as people and tools count it.
type location struct {
	File  string        `json:"file"`
	Start text.Position `json:"start"`
	End   text.Position `json:"end"`
}

func locate(file *workspace.File, span text.Span) location {
	return location{Path(file.Path), file.Lines().Position(span.Start), file.Lines().Position(span.End)}
}

// Printable replaces the control characters in users' text, which would otherwise drive a terminal or start a line of CI commands.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' || 0x7f <= r && r < 0xa0 {
			return '\uFFFD'
		}
		return r
	}, s)
}
