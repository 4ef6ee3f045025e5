package nodetext

import (
	"regexp"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var (
	// jinjaExpression passes over the braces in a string, which are how people write braces that are to stay.
	jinjaExpression = regexp.MustCompile(`\{\{(?:'[^'\n]*'|"[^"\n]*"|[^'"\n])*?\}\}`)
	// jinjaToken matches an expression, or the start of a comment outside one.
	jinjaToken   = regexp.MustCompile(jinjaExpression.String() + `|\{#`)
	goExpression = regexp.MustCompile(`^\{\{-?\s*\.[A-Za-z]`)
	// instanceData matches an expression that reads what cloud-init knows about a node.
	instanceData = regexp.MustCompile(`\{\{\s*(ds\.|v1\.|local_hostname|instance_id).*?\}\}`)
)

// masked puts an opaque word of the same length in place of each of the Jinja expressions that cloud-init renders first.
// It fails for a text with a Jinja statement, whose lines may come or go.
func masked(source string) (string, bool) {
	if !strings.Contains(source, "{{") {
		return source, !strings.Contains(source, "{%")
	}
	source = jinjaExpression.ReplaceAllStringFunc(source, func(expression string) string {
		return "$" + strings.Repeat("x", len(expression)-1)
	})
	return source, !strings.Contains(source, "{%") && !strings.Contains(source, "{{")
}

// NotJinja returns the first part of a text that is meant for another program, and that Jinja would take for its own and fail on.
// It does not know whether the text stands in a raw block, or whether a later text closes a comment.
func NotJinja(source string) *Fault {
	if !strings.Contains(source, "{{") && !strings.Contains(source, "{#") {
		return nil
	}
	for _, match := range jinjaToken.FindAllStringIndex(source, -1) {
		span := text.Span{Start: match[0], End: match[1]}
		if span.In(source) == "{#" {
			return &Fault{Span: span, Message: "{# opens a comment that never ends"}
		} else if goExpression.MatchString(span.In(source)) {
			return &Fault{Span: span, Message: "this Go template is a syntax error"}
		}
	}
	return nil
}

// InstanceData returns the first Jinja expression of a text that only cloud-init can fill in, or nil.
func InstanceData(source string) *text.Span {
	if match := instanceData.FindStringIndex(source); match != nil {
		return &text.Span{Start: match[0], End: match[1]}
	}
	return nil
}
