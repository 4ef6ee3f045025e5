package report

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? `)

// Diff returns a unified diff of a file. It has fewer lines of context where those would show a Secret or a password.
// A password on a changed line is hidden, and the diff is then no longer exact.
func Diff(path, before, after string, passwords *credential.Set) (diff string, isExact bool) {
	name, edits := Printable(strings.TrimPrefix(Path(path), "/")), udiff.Lines(before, after)
	for context := udiff.DefaultContextLines; ; context-- {
		diff, err := udiff.ToUnified("a/"+name, "b/"+name, before, edits, context)
		if err != nil {
			panic(err) // the library's own edits are consistent
		}
		shown := withoutPasswords(diff, passwords)
		if context == 0 || shown == diff && !showsSecret(diff, before) {
			return shown, shown == diff
		}
	}
}

func withoutPasswords(diff string, passwords *credential.Set) string {
	lines := strings.SplitAfter(diff, "\n")
	for i, line := range lines {
		if i >= 2 && !hunkHeader.MatchString(line) { // the first two name the file
			lines[i] = passwords.InLines(line)
		}
	}
	return strings.Join(lines, "")
}

func showsSecret(diff, before string) bool {
	if !strings.Contains(before, "Secret") {
		return false
	}
	file := manifest.Parse(before, placeholder.Values{})
	for _, hunk := range hunkHeader.FindAllStringSubmatch(diff, -1) {
		first, _ := strconv.Atoi(hunk[1])
		count, _ := strconv.Atoi(hunk[2])
		for _, document := range file.Documents {
			start, end := file.Lines().Position(document.Span.Start).Line, file.Lines().Position(document.Span.End-1).Line
			if document.HoldsSecret() && first <= end && start < first+max(count, 1) {
				return true
			}
		}
	}
	return false
}
