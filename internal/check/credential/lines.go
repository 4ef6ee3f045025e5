package credential

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/secret"
)

var (
	anyPlaceholder       = regexp.MustCompile(`\$\{[^\n]*?\}`)
	defaultedPlaceholder = regexp.MustCompile(`(\$\{\w+:?[-=+?])["']*[^"'}\n][^\n]*?\}`)
)

// IsNamedOn reports whether a line of a file has a placeholder whose name suggests a credential.
func IsNamedOn(line string) bool {
	return slices.ContainsFunc(anyPlaceholder.FindAllString(line, -1), secret.IsPlaceholder)
}

// WithoutDefaults hides the defaults of those placeholders in some lines whose names suggest a credential.
func WithoutDefaults(lines string) string {
	return defaultedPlaceholder.ReplaceAllStringFunc(lines, func(written string) string {
		if opening := defaultedPlaceholder.FindStringSubmatch(written)[1]; secret.IsPlaceholder(opening) {
			return opening + Hidden + "}"
		}
		return written
	})
}

// InLines hides the credentials that some lines of a file spell out. A plain word counts only where it is a whole value.
func (s *Set) InLines(lines string) string {
	for _, credential := range s.texts {
		for part := range strings.Lines(credential) { // a block scalar indents each line
			if part = strings.TrimSpace(part); part == "" {
				continue
			}
			for _, spelling := range append(spellings(part), strings.ReplaceAll(part, "'", "''")) {
				if !isPlainWord(part) {
					lines = hideWhole(lines, spelling)
				} else if strings.Contains(lines, spelling) {
					alone := regexp.MustCompile(`(?m)([:-] +["']?)` + regexp.QuoteMeta(strings.ToValidUTF8(spelling, "")) + `(["']?\s*([,}\]#]|$))`)
					lines = alone.ReplaceAllString(lines, "${1}"+Hidden+"${2}")
				}
			}
		}
	}
	return secret.HideInside(WithoutDefaults(lines))
}

// IsOnLine reports whether a line of a file spells out a credential.
func (s *Set) IsOnLine(line string) bool { return s.InLines(line) != line }
