package cloudinit

import (
	"strings"
	"unicode"

	"github.com/capi-ls/capi-ls/internal/embedded/jinja"
)

// Reduced returns the user data with one word in place of each string that neither Jinja nor YAML can stumble over. Its faults are
// the same, and the nodes of a fleet, which differ in names, are then equal and are rendered once.
func (u UserData) Reduced() UserData {
	fields := make(map[string]any, len(u.Fields))
	for name, value := range u.Fields {
		fields[name] = reduced(name, value)
	}
	return UserData{Fields: fields, Settings: u.Settings}
}

// reduced takes a value and the last key above it.
func reduced(key string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, child := range value {
			fields[name] = reduced(name, child)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = reduced(key, item)
		}
		return items
	case string:
		if value != "" && isHarmless(key, value) {
			return "word"
		}
	}
	return value
}

func isHarmless(key, written string) bool {
	isWordly := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '/' }
	switch {
	case jinja.HasTags(written) || key == "contentFormat":
		return false
	case strings.HasSuffix(key, "Commands"): // they are printed in quotes
		return true
	case key == "content":
		return !unicode.IsSpace(rune(written[0])) &&
			!strings.ContainsFunc(written, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) })
	}
	return strings.IndexFunc(written, isWordly) == 0 &&
		!strings.ContainsFunc(written, func(r rune) bool { return !isWordly(r) && !strings.ContainsRune(" ._-+=@,()", r) })
}
