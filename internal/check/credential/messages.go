package credential

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
)

// shortest is the length under which a credential is hidden only where it stands alone, and not inside other words.
const shortest = 4

// inValue hides the credentials that are no plain words, wherever they are in a value.
func (s *Set) inValue(value string) string {
	for _, credential := range s.texts {
		if !isPlainWord(credential) {
			value = strings.ReplaceAll(value, credential, Hidden)
		}
	}
	return value
}

// quoted matches a quotation in a message. One that was cut short ends in an ellipsis.
var quoted = regexp.MustCompile(`"(?:[^"\\…]|\\.)*(?:"|\\?…)`)

// InMessage hides the credentials in a sentence, which may have escaped them or cut them short.
//
// A plain word, such as a password "default", may as well be part of the prose, and so is hidden only inside
// quotation marks, unless the sentence is about a place that holds a credential.
func (s *Set) InMessage(message string, isAboutOne bool) string {
	for _, credential := range s.texts {
		for _, spelling := range spellings(credential) {
			hide := func(part string) string { return hideCut(hideWhole(part, spelling), spelling) }
			if isAboutOne || !isPlainWord(credential) {
				message = hide(message)
			} else {
				message = quoted.ReplaceAllStringFunc(message, hide)
			}
		}
	}
	return message
}

func spellings(credential string) []string {
	unquote := func(literal string) string { return literal[1 : len(literal)-1] }
	inGo := unquote(strconv.Quote(credential))
	// Upstream quotes some values twice: as JSON, and that again as a Go string.
	inJSON := unquote(manifest.JSON(credential))
	return slices.Compact([]string{unquote(strconv.Quote(inJSON)), inJSON, inGo, credential})
}

func isPlainWord(credential string) bool {
	return len(credential) < shortest || !strings.ContainsFunc(credential, func(r rune) bool { return !unicode.IsLower(r) })
}

func hideWhole(message, spelling string) string {
	if len(spelling) >= shortest {
		return strings.ReplaceAll(message, spelling, Hidden)
	}
	alone := regexp.MustCompile(`(^|[^\pL\pN])` + regexp.QuoteMeta(strings.ToValidUTF8(spelling, "")) + `($|[^\pL\pN])`)
	return alone.ReplaceAllString(message, "${1}"+Hidden+"${2}")
}

// hideCut hides the start of a credential that a message has ended with an ellipsis.
func hideCut(message, spelling string) string {
	parts := strings.Split(message, "…")
	for i, part := range parts[:len(parts)-1] {
		for length := min(len(spelling), len(part)); length >= shortest; length-- {
			if start, isCut := strings.CutSuffix(part, spelling[:length]); isCut {
				parts[i] = start + Hidden
				break
			}
		}
	}
	return strings.Join(parts, "…")
}

// IsInText reports whether a value is or holds the text of a credential, under whatever key.
func (s *Set) IsInText(value any) (found bool) {
	manifest.Walk(value, nil, func(_ manifest.Path, leaf any) {
		written := secret.Text(leaf)
		found = found || slices.Contains(s.texts, written) || s.inValue(written) != written
	})
	return found
}
