package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Hidden is shown instead of a credential.
const Hidden = "<hidden>"

// forms match a credential, as their one group, by what it looks like. Each comes with a text that every match has.
var forms = []struct {
	sign    string
	pattern *regexp.Regexp
}{
	{"://", regexp.MustCompile(`://[^/\s:@]*:([^/\s]+)@`)},
	{"PRIVATE KEY", regexp.MustCompile(`PRIVATE KEY(?: BLOCK)?-----\s*([^-]*[^-\s])`)},
	{".", regexp.MustCompile(`(?:^|[\s="'])([a-z0-9]{6}\.[a-z0-9]{16})(?:$|[\s"'])`)}, // a bootstrap token
	{"$", regexp.MustCompile(`(\$(?:1|2[aby]|5|6|y)\$[\w./=]+\$[\w./$]{8,})`)},        // the hash of a password
	{"uthorization", regexp.MustCompile(`uthorization: *(?:Bearer|Basic|token) +([^\s"']+)`)},
	{"chpasswd", regexp.MustCompile(`echo +["']?\w+:([^\s"']+)["']? *\| *(?:sudo +)?chpasswd`)},
}

// assignment matches a name and its value, as scripts, flags and the usual formats of configuration write them.
var assignment = regexp.MustCompile(
	`(?:--([A-Za-z][\w-]*) +|([A-Za-z_][\w.-]*)\\?["']?(?: *= *|: +))(?:"([^"\n]*)"|'([^'\n]*)'|\\"([^"\\\n]*)|([^\s"'&;,}|>-][^\s"'&;,}]*))`)

var (
	sign       = regexp.MustCompile(`(?i)pass|pwd|token|key|secret|auth|cred|psk`)
	dataHeader = regexp.MustCompile(`^\s*(data|stringData):\s*$`)
	entryValue = regexp.MustCompile(`^\s*(?:[\w."'-]+:(?: +[|>][-+]?)?(?:\s+|$))?`)
)

// Inside returns the parts of a text that are credentials by their form, or by the name that they are assigned to. They are in order.
func Inside(source string) (found []text.Span) {
	add := func(start, end int) {
		if span := (text.Span{Start: start, End: end}); !IsHarmless(span.In(source)) && !slices.ContainsFunc(found, span.Overlaps) {
			found = append(found, span)
		}
	}
	if strings.Contains(source, "kind: Secret") {
		for _, span := range secretData(source) {
			add(span.Start, span.End)
		}
	}
	for _, form := range forms {
		if strings.Contains(source, form.sign) {
			for _, match := range form.pattern.FindAllStringSubmatchIndex(source, -1) {
				add(match[2], match[3])
			}
		}
	}
	for at := 0; strings.ContainsAny(source[at:], "=: ") && sign.MatchString(source[at:]); {
		match := assignment.FindStringSubmatchIndex(source[at:])
		if match == nil {
			break
		}
		groups := slices.DeleteFunc(match[2:], func(offset int) bool { return offset < 0 })
		if ByAPI.Holds(source[at+groups[0]:at+groups[1]], source[at+groups[2]:at+groups[3]]) {
			add(at+groups[2], at+groups[3])
		}
		at += groups[1] // the value may hold assignments of its own
	}
	slices.SortFunc(found, func(a, b text.Span) int { return a.Start - b.Start })
	return found
}

// secretData returns the values under data and stringData, in the Secrets among some documents that need not be valid YAML.
func secretData(source string) (values []text.Span) {
	for _, document := range manifest.Split(source) {
		header := -1
		for at := document.Start; at < document.End && strings.Contains(document.In(source), "kind: Secret"); at = text.NextLine(source, at) {
			line := source[at:text.LineEnd(source, at)]
			switch indent := len(line) - len(strings.TrimLeft(line, " ")); {
			case indent == len(line):
			case header >= 0 && indent > header:
				values = append(values, text.Span{Start: at + len(entryValue.FindString(line)), End: at + len(line)})
			case dataHeader.MatchString(line):
				header = indent
			default:
				header = -1
			}
		}
	}
	return values
}

// Replace puts other text in place of some spans, which are in order.
func Replace(source string, spans []text.Span, with func(string) string) string {
	var out strings.Builder
	done := 0
	for _, span := range spans {
		if span.Start >= done {
			out.WriteString(source[done:span.Start] + with(span.In(source)))
		}
		done = max(done, span.End)
	}
	return out.String() + source[done:]
}

// HideInside hides what Inside finds.
func HideInside(source string) string {
	return Replace(source, Inside(source), func(string) string { return Hidden })
}

// alphabets are kept by Disguise, so that a pattern which takes a value mostly takes its disguise, and a number stays one.
var alphabets = []string{"0", "123456789", "abcdef", "ghijklmnopqrstuvwxyz", "ABCDEF", "GHIJKLMNOPQRSTUVWXYZ"}

// Disguise returns a text of the same form as a credential, with other letters and digits.
func Disguise(credential string) string {
	disguised := strings.Map(func(r rune) rune {
		for _, alphabet := range alphabets {
			if at := strings.IndexRune(alphabet, r); at >= 0 {
				return rune(alphabet[(at+1)%len(alphabet)])
			}
		}
		if unicode.IsLetter(r) {
			return 'x'
		}
		return r
	}, credential)
	if disguised == credential {
		return credential + "1"
	}
	return disguised
}
