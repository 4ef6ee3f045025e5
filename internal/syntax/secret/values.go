package secret

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// KeyAt returns the name that a value goes by: its key, that of its list, or for the value of an argument, a variable or a JSON patch,
// and for a schema's default, the name that stands beside it.
func KeyAt(root any, path manifest.Path) string {
	for len(path) > 0 && manifest.IsIndex(path.Last()) {
		path = path.Parent()
	}
	switch last, parent := path.Last(), path.Parent(); {
	case strings.HasSuffix(strings.ToLower(parent.Parent().Last()), "secretref") && parent.Last() == "key":
		return "name" // it names a key of that Secret
	case last == "value":
		pointer := manifest.ParsePointer(strings.TrimSuffix(manifest.String(root, parent.Child("path")), "/-"))
		return cmp.Or(manifest.String(root, parent.Child("name")), pointer.Field(), last)
	case last != "default" && last != "example" || !slices.Contains(path, "openAPIV3Schema"):
		return last
	case parent.Last() == "openAPIV3Schema":
		return manifest.String(root, parent.Parent().Parent().Child("name"))
	default:
		return parent.Last()
	}
}

// Text returns a string or a number as text, and "" for any other value.
func Text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case int64, float64:
		return manifest.JSON(value)
	}
	return ""
}

// IsUnder reports whether a key that an author has chosen holds a credential by the mapping that it lies in, as root does in passwords.
func IsUnder(path manifest.Path) bool {
	words := wordsOf(path.Last())
	describes := len(words) == 0 || slices.Contains(descriptions, words[len(words)-1]) || slices.Contains(parts, words[len(words)-1])
	return len(path) > 1 && !describes && slices.Contains(collections, strings.ToLower(path.Parent().Last()))
}

var (
	collections = []string{"secrets", "passwords", "tokens", "credentials", "stringdata"}
	// parts stand beside a credential in such a mapping.
	parts = []string{"key", "id", "url", "region", "provider", "source"}
)

// Disguised returns a copy of a value in which change has replaced some scalars, and whether it has.
// change returns its text as it is for a scalar that holds no credential.
func Disguised(value any, change func(path manifest.Path, written string) string) (disguised any, isChanged bool) {
	var visit func(value any, path manifest.Path) any
	visit = func(value any, path manifest.Path) any {
		switch value := value.(type) {
		case map[string]any:
			fields := make(map[string]any, len(value))
			for key, child := range value {
				fields[key] = visit(child, append(path, key))
			}
			return fields
		case []any:
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = visit(item, append(path, strconv.Itoa(i)))
			}
			return items
		}
		written := Text(value)
		other := change(path, written)
		if written == "" || other == written {
			return value
		}
		switch isChanged = true; value.(type) {
		case int64:
			number, _ := strconv.ParseInt(other, 10, 64) // any other number serves too
			return number
		case float64:
			number, _ := strconv.ParseFloat(other, 64)
			return number
		}
		return other
	}
	return visit(value, nil), isChanged
}

// Pair is something as it is made with some credentials, and as it is made with their disguises. They reach all that differs.
type Pair struct {
	Real, Disguised any
	// Credentials are the real texts.
	Credentials []string
}

// InAuthored returns the parts of a chart's value or of a class's variable that are credentials.
func InAuthored(root any, path manifest.Path, written string) []text.Span {
	if ByAuthor.Holds(KeyAt(root, path), written) || IsUnder(path) && !IsHarmless(written) {
		return []text.Span{{End: len(written)}}
	}
	return Inside(written)
}

// Occurrences returns the places of some texts in another, in order.
func Occurrences(source string, wanted []string) (spans []text.Span) {
	for _, part := range wanted {
		for at := 0; part != "" && strings.Contains(source[at:], part); {
			at += strings.Index(source[at:], part) + len(part)
			spans = append(spans, text.Span{Start: at - len(part), End: at})
		}
	}
	slices.SortFunc(spans, func(a, b text.Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return spans
}
