package placeholder

import (
	"regexp"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// IsClusterctlTemplate reports whether a file's name is one by which clusterctl finds a template in a provider's repository.
func IsClusterctlTemplate(name string) bool {
	return strings.HasPrefix(name, "cluster-template") || strings.HasPrefix(name, "clusterclass-")
}

var plainVariable = regexp.MustCompile(`\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))`)

// expandPlain leaves alone a $name in lower case that has no value. It is a Go template's or a shell's own variable, which people
// protect by giving envsubst a list of names.
func expandPlain(source string, values map[string]string) Expansion {
	var out strings.Builder
	var uses []Use
	done := 0
	for _, match := range plainVariable.FindAllStringIndex(source, -1) {
		use := Use{Source: text.Span{Start: match[0], End: match[1]}}
		written := use.Source.In(source)
		use.Name = strings.Trim(written, "${}")
		replacement, isGiven := values[use.Name]
		if !isGiven && written[1] != '{' && (use.Name != strings.ToUpper(use.Name) || use.Name == "_") {
			continue
		}
		if !isGiven {
			use.State, replacement = Unknown, StandIn("${"+use.Name+"}")
		}
		out.WriteString(source[done:use.Source.Start])
		use.Expanded = text.Span{Start: out.Len(), End: out.Len() + len(replacement)}
		out.WriteString(replacement)
		uses, done = append(uses, use), use.Source.End
	}
	return Expansion{out.String() + source[done:], uses}
}
