// Package placeholder substitutes ${VAR} as clusterctl does, and maps offsets back to the author's text.
//
// A variable with no value becomes a stand-in that later stages can recognise. The package knows nothing of YAML.
package placeholder

import (
	"errors"
	"regexp"
	"sort"
	"strings"

	"github.com/drone/envsubst/v2"
	"github.com/drone/envsubst/v2/parse"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// State says where a placeholder's text came from.
type State int

// The states of a Use.
const (
	Given     State = iota // the variable has a value
	Defaulted              // the placeholder's own default
	Unknown                // no value: the text is a stand-in
	Escape                 // "$$", which becomes "$"
	Invalid                // clusterctl cannot parse it; the text is left as written
)

// Values supplies the variables.
type Values struct {
	Set map[string]string
	// DistrustDefaults makes a defaulted placeholder unknown, which shows what depends on a default.
	DistrustDefaults bool
	// Verbatim leaves every placeholder as it is written, for a text that clusterctl never reads.
	Verbatim bool
	// Envsubst substitutes as GNU's envsubst does: $NAME too, and with neither defaults nor escapes.
	Envsubst bool
}

// Use is one placeholder in a file.
type Use struct {
	Name     string
	State    State
	Source   text.Span // in the author's text
	Expanded text.Span // in Expansion.Text
}

// Expansion is a text after substitution.
type Expansion struct {
	Text string
	Uses []Use
}

// maxLength bounds the search for a closing brace, which keeps a file full of "${" linear.
const maxLength = 4096

var (
	spaced    = regexp.MustCompile(`\$\{\s*([A-Za-z0-9_$]+)\s*\}`)
	errSyntax = errors.New("bad substitution")
)

// Expand substitutes every placeholder in source.
func Expand(source string, values Values) Expansion {
	if values.Verbatim {
		return Expansion{Text: source}
	}
	if values.Envsubst {
		return expandPlain(source, values.Set)
	}
	var out strings.Builder
	var uses []Use
	done := 0
	for at := 0; ; {
		next := strings.IndexByte(source[at:], '$')
		if next < 0 || at+next+1 == len(source) {
			break
		}
		at += next
		use, replacement := Use{State: Escape, Source: text.Span{Start: at, End: at + 2}}, "$"
		switch source[at+1] {
		case '$':
		case '{':
			use, replacement = substitute(source, at, values)
		default:
			at++
			continue
		}
		if uses == nil {
			out.Grow(len(source) + len(source)/8)
		}
		out.WriteString(source[done:at])
		use.Expanded = text.Span{Start: out.Len(), End: out.Len() + len(replacement)}
		out.WriteString(replacement)
		uses = append(uses, use)
		at, done = use.Source.End, use.Source.End
	}
	if uses == nil {
		return Expansion{Text: source}
	}
	out.WriteString(source[done:])
	return Expansion{out.String(), uses}
}

// substitute evaluates the placeholder that opens at start. The library gives no positions,
// so the placeholder ends at the first brace where the library accepts it.
func substitute(source string, start int, values Values) (Use, string) {
	window := source[start:min(start+maxLength, len(source))]
	for end, tries := 0, 0; tries < 8; tries++ {
		brace := strings.IndexByte(window[end:], '}')
		if brace < 0 {
			break
		}
		end += brace + 1
		if use, replacement, err := evaluate(window[:end], values); err == nil {
			use.Source = text.Span{Start: start, End: start + end}
			return use, replacement
		}
	}
	return Use{State: Invalid, Source: text.Span{Start: start, End: start + 2}}, "${"
}

func evaluate(expression string, values Values) (use Use, replacement string, err error) {
	defer func() {
		if recover() != nil { // the library panics on ${V:1:-2}
			err = errSyntax
		}
	}()
	if strings.ContainsAny(expression, " \t\r\n") {
		expression = spaced.ReplaceAllString(expression, "$${$1}")
	}
	tree, err := parse.Parse(expression)
	if err != nil {
		return use, "", err
	}
	call, ok := tree.Root.(*parse.FuncNode)
	if !ok {
		return use, "", errSyntax
	}
	use = Use{Name: call.Param, State: stateOf(call, values.Set)}
	if use.State == Defaulted && values.DistrustDefaults {
		use.State = Unknown
	}
	if use.State == Unknown {
		if suppliesDefault(call) {
			expression = "${" + call.Param + "}"
		}
		return use, StandIn(expression), nil
	}
	replacement, err = envsubst.Eval(expression, func(name string) string {
		if value, ok := values.Set[name]; ok || name == call.Param {
			return value
		}
		return nestedValue(call, name)
	})
	return use, replacement, err
}

func stateOf(call *parse.FuncNode, values map[string]string) State {
	value, given := values[call.Param]
	switch {
	case value == "" && suppliesDefault(call) && len(call.Args) > 0:
		return Defaulted
	case given:
		return Given
	}
	return Unknown
}

func suppliesDefault(call *parse.FuncNode) bool {
	switch call.Name {
	case "=", ":=", ":-", ":?", ":+":
		return true
	}
	return false
}

// nestedValue is what an unset variable inside another's default stands for: nothing, if it has a default of its own.
func nestedValue(call *parse.FuncNode, name string) string {
	if hasDefault(call, name) {
		return ""
	}
	return StandIn("${" + name + "}")
}

func hasDefault(call *parse.FuncNode, name string) bool {
	for _, arg := range call.Args {
		if inner, ok := arg.(*parse.FuncNode); ok && hasDefault(inner, name) {
			return true
		}
	}
	return call.Param == name && stateOf(call, nil) == Defaulted
}

// SourceSpan maps a span of Text to the author's text. A span that cuts into a placeholder grows to cover it.
func (e Expansion) SourceSpan(span text.Span) text.Span {
	start := span.Start
	if use := e.lastUse(func(u Use) bool { return u.Expanded.Start > span.Start }); use != nil {
		start = use.Source.End + span.Start - use.Expanded.End
		if span.Start < use.Expanded.End || span.Start == use.Expanded.Start {
			start = use.Source.Start
		}
	}
	end := span.End
	if use := e.lastUse(func(u Use) bool { return u.Expanded.Start >= span.End && u.Expanded.End > span.End }); use != nil {
		end = use.Source.End + max(0, span.End-use.Expanded.End)
	}
	return text.Span{Start: start, End: max(start, end)}
}

func (e Expansion) lastUse(beyond func(Use) bool) *Use {
	if i := sort.Search(len(e.Uses), func(i int) bool { return beyond(e.Uses[i]) }); i > 0 {
		return &e.Uses[i-1]
	}
	return nil
}

// UsesIn returns the placeholders that overlap a span of the author's text.
func (e Expansion) UsesIn(span text.Span) []Use {
	first := sort.Search(len(e.Uses), func(i int) bool { return e.Uses[i].Source.End > span.Start })
	last := sort.Search(len(e.Uses), func(i int) bool { return e.Uses[i].Source.Start >= span.End })
	return e.Uses[first:max(first, last)]
}
