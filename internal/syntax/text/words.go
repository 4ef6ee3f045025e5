package text

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word is most likely a misspelling of, or "".
func Nearest(word string, candidates []string) string {
	best, bestDistance := "", min(len(word)/3+1, 5)
	for _, candidate := range candidates {
		if gap := len(candidate) - len(word); candidate == word || gap > bestDistance || -gap > bestDistance {
			continue
		}
		distance := Distance(word, candidate)
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return soleCompletion(word, candidates)
	}
	return best
}

// IsSlip reports whether a word is too close to a known one to be another name. Words whose digits differ, as gp2 and gp3, are not.
func IsSlip(word, known string) bool {
	digits := func(s string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) {
				return r
			}
			return -1
		}, s)
	}
	return word != known && digits(word) == digits(known) && Distance(word, known) <= min(len(known)/4, 2)
}

// soleCompletion returns the one candidate that word is a shortening of, as joinConfig is of joinConfiguration, or "".
func soleCompletion(word string, candidates []string) (found string) {
	for _, candidate := range candidates {
		if len(candidate) > len(word) && 2*len(word) > len(candidate) && strings.EqualFold(candidate[:len(word)], word) {
			if found != "" {
				return ""
			}
			found = candidate
		}
	}
	return found
}

// Distance counts the slips of the keyboard between two words. Case is free, and two swapped letters are one slip.
func Distance(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && len(a) == len(b) {
		for i := range len(a) - 1 {
			if a[i] == b[i+1] && a[i+1] == b[i] && a[:i] == b[:i] && a[i+2:] == b[i+2:] {
				return 1
			}
		}
	}
	return distance
}

// List writes names as `"a", "b" and 3 more`, showing at most limit of them.
func List(names []string, limit int) string {
	quoted := make([]string, 0, limit+1)
	for _, name := range names[:min(limit, len(names))] {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	if len(names) > limit {
		quoted = append(quoted, fmt.Sprintf("%d more", len(names)-limit))
	}
	if last := len(quoted) - 1; last > 0 {
		return strings.Join(quoted[:last], ", ") + " and " + quoted[last]
	}
	return strings.Join(quoted, "")
}

// Count writes "1 file" or "2 files".
func Count(n int, noun string) string {
	if n != 1 && strings.HasSuffix(noun, "ch") {
		noun += "e"
	}
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Wrap breaks a text into lines of at most width bytes, at white space. It keeps the text's own line breaks, and drops empty lines.
func Wrap(prose string, width int) (lines []string) {
	for paragraph := range strings.Lines(prose) {
		for i, word := range strings.Fields(paragraph) {
			if last := len(lines) - 1; i > 0 && len(lines[last])+len(" ")+len(word) <= width {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
	}
	return lines
}
