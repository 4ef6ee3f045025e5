package kustomize

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// operands gives the key that each operation of a JSON patch takes besides op and path.
var operands = map[string]string{"add": "value", "replace": "value", "test": "value", "move": "from", "copy": "from", "remove": ""}

var operationKeys = []string{"op", "path", "value", "from"}

// slips returns the keys of a JSON patch's operations that are misspelled, absent, repeated or of no effect.
// Kustomize passes over a key that it does not know, and takes an absent value for null.
func (p *patch) slips() (problems []origin.Problem) {
	operations := manifest.List(p.value(), nil)
	if operations == nil {
		return nil
	}
	if manifest.Parse(p.Patch.Patch, placeholder.Values{Verbatim: true}).Problems != nil { // only a repeated key leaves it a value
		repeated := p.unreadable(errRepeatedKey)
		repeated.Kind = origin.Mistaken
		return []origin.Problem{repeated}
	}
	for i, written := range operations {
		if fields := manifest.Map(written, nil); fields != nil {
			problems = append(problems, slipsIn(fields, p.body.Under(strconv.Itoa(i)))...)
		}
	}
	return problems
}

var errRepeatedKey = errors.New("a key is set twice")

func slipsIn(fields map[string]any, at origin.Finder) (problems []origin.Problem) {
	slip := func(key, format string, args ...any) origin.Problem {
		return origin.Problem{Kind: origin.Mistaken, At: at.At(key), OnKey: true, Message: fmt.Sprintf(format, args...)}
	}
	op := manifest.String(fields, manifest.Path{"op"})
	operand, isKnown := operands[op]
	absent := slices.DeleteFunc([]string{"op", "path", operand}, func(key string) bool {
		_, has := fields[key]
		return has || key == ""
	})
	for _, key := range manifest.Keys(fields) {
		switch {
		case !slices.Contains(operationKeys, key):
			meant := text.Nearest(key, absent)
			problem := slip(key, "a JSON patch operation has no key %q", key)
			if meant == "value" && op != "test" {
				problem.Message += ", so Kustomize writes null"
			}
			problems = append(problems, problem.Suggesting(meant))
			absent = slices.DeleteFunc(absent, func(key string) bool { return key == meant })
		case isKnown && key != "op" && key != "path" && key != operand && fields[key] != nil:
			problems = append(problems, slip(key, "%s takes no %s, so Kustomize passes over it", op, key))
		}
	}
	for _, key := range absent {
		problem := slip("op", "this operation needs the key %q", key)
		if key == "value" && op != "test" {
			problem.Message += "; without it Kustomize writes null"
		}
		problems = append(problems, problem)
	}
	return problems
}
