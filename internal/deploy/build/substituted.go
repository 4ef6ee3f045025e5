package build

import (
	"regexp"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var fluxExpression = regexp.MustCompile(`\$\{(?:[^{}]|\{[^{}]*\})*\}`)

// FluxValues returns the text that Flux has put in place of each expression in an object, such as ${REGION:=north}.
func (o *Object) FluxValues() map[string]string {
	if o.resource == nil || !o.Unit.output.substitutesIn(o.resource) {
		return nil
	}
	values := map[string]string{}
	eachPlaceholder(o.resource, func(_ manifest.Path, written string) {
		for _, expression := range fluxExpression.FindAllString(written, -1) {
			values[expression], _ = o.Unit.output.root.variables.Substitute(expression) // one that fails has put nothing there
		}
	})
	return values
}
