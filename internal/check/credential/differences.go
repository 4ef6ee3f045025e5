package credential

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// addPair marks all that differs between the two sides of a pair, whose top value goes by a key.
func (s *Set) addPair(key string, pair secret.Pair) {
	d := differ{Set: s, Pair: pair, topKey: key}
	for _, credential := range pair.Credentials {
		d.wanted = append(d.wanted, spellingsInYAML(credential)...)
	}
	d.compare(nil)
}

// spellingsInYAML returns what may be left of a text that YAML reads after a substitution, which may fold it or take it apart.
func spellingsInYAML(substituted string) []string {
	spellings := []string{substituted}
	for line := range strings.Lines(substituted) {
		spellings = append(spellings, strings.TrimSpace(line))
	}
	parsed, _ := manifest.ParseValue(substituted) // one that is no YAML by itself is still taken apart below
	manifest.Walk(parsed, nil, func(_ manifest.Path, leaf any) { spellings = append(spellings, secret.Text(leaf)) })
	// A password with YAML's punctuation in it may become a key, an alias or a tag, which a message would name alone.
	if _, isString := parsed.(string); !isString && !strings.Contains(strings.TrimSpace(substituted), "\n") {
		spellings = append(spellings, strings.FieldsFunc(substituted,
			func(r rune) bool { return strings.ContainsRune(" \t\n:,[]{}*&!'\"", r) })...)
	}
	return slices.DeleteFunc(slices.Compact(spellings), secret.IsHarmless)
}

type differ struct {
	*Set
	secret.Pair
	topKey string
	wanted []string
}

func (d differ) compare(path manifest.Path) {
	value, _ := manifest.Get(d.Real, path)
	other, isThere := manifest.Get(d.Disguised, path)
	key, written := cmp.Or(secret.KeyAt(d.Real, path), d.topKey), secret.Text(value)
	if _, isInMapping := manifest.Map(d.Real, path.Parent())[path.Last()]; isInMapping && !isThere && len(path) > 0 {
		d.mark(asKey, path.Last(), secret.Occurrences(path.Last(), d.wanted))
	}
	switch {
	case written == "":
		for _, segment := range manifest.Segments(value) {
			d.compare(path.Child(segment))
		}
	case written == secret.Text(other):
	case secret.NamesSomething(key) && slices.Contains(d.Credentials, written) && validation.IsDNS1123Subdomain(written) == nil:
		// What was taken for a credential is the name of the Secret that holds one.
	case d.Disguised == nil:
		d.mark(key, written, secret.Occurrences(written, append(d.encoded(), d.wanted...)))
	default:
		d.mark(key, written, d.differing(written, secret.Text(other)))
	}
}

// encoded is for when nothing can be made with the disguises, and only the usual encoding can be looked for.
func (d differ) encoded() (texts []string) {
	for _, credential := range d.Credentials {
		texts = append(texts, base64.StdEncoding.EncodeToString([]byte(credential)))
	}
	return texts
}

var word = regexp.MustCompile(`[^\s"']+`)

// differing returns the parts of a text that its disguised twin does not have: a credential as it is, or else the whole word.
func (d differ) differing(written, other string) (spans []text.Span) {
	if len(written) != len(other) {
		return []text.Span{{End: len(written)}}
	}
	differs := func(span text.Span) bool { return span.In(written) != span.In(other) }
	rest := []byte(written)
	for _, span := range secret.Occurrences(written, d.wanted) {
		if differs(span) {
			spans = append(spans, span)
			copy(rest[span.Start:], span.In(other))
		}
	}
	for _, match := range word.FindAllStringIndex(written, -1) {
		if span := (text.Span{Start: match[0], End: match[1]}); string(rest[span.Start:span.End]) != span.In(other) {
			spans = append(spans, span)
		}
	}
	slices.SortFunc(spans, func(a, b text.Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return spans
}
