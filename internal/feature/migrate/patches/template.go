package patches

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// variableExpression returns the Go template expression for a valueFrom.variable.
func variableExpression(variable string) string {
	return pathExpression(model.ParseVariablePath(variable))
}

func pathExpression(path manifest.Path) string {
	if !slices.ContainsFunc(path, func(segment string) bool { return !identifier.MatchString(segment) }) {
		return "." + strings.Join(path, ".")
	}
	expression := "index ."
	for _, segment := range path {
		if !manifest.IsIndex(segment) {
			segment = strconv.Quote(segment)
		}
		expression += " " + segment
	}
	return expression
}

// argTemplate returns the template of one argument, whose value another template prints.
func argTemplate(name, value string) string {
	value = strings.TrimSpace(value)
	if rest, trims := strings.CutPrefix(value, "{{- "); trims { // it would take the space after the colon
		value = "{{ " + rest
	}
	written := manifest.Format{}.Inline(name)
	if lines := strings.Split(value, "\n"); len(lines) > 1 {
		return fmt.Sprintf("name: %s\nvalue:\n%s\n", written, strings.Join(manifest.Indent(lines, "  "), "\n"))
	}
	return fmt.Sprintf("name: %s\nvalue: %s\n", written, value)
}

// eachArg returns a template that prints some lines for each $name and $value of a map.
func eachArg(expression, indent string, lines ...string) string {
	lines = slices.Concat([]string{"{{- range $name, $value := " + expression + " }}"}, lines, []string{"{{- end }}"})
	return strings.Join(manifest.Indent(lines, indent), "\n") + "\n"
}

// translateTemplate rewrites a Go template as the YAML that it is, once its actions are masked.
func (r *rewriter) translateTemplate(s *step, old, place manifest.Path) {
	if !reshape.Reaches(s.Kind, old) {
		r.record(s, place, nil)
		return
	}
	const advice = "; have it print plain `key: value` lines, or set the fields one by one"
	m := mask(spellOutArgs(s.field("valueFrom.template").Value.Text(), s.Kind, old))
	document := m.document()
	if document == nil {
		r.refuse(s.source, "has a Go template that builds the structure of %s, in which v1beta2 changes fields"+advice, old.Field())
		return
	}
	m.unitsToSeconds(document.Root, s.Kind, old)
	result, obstacle := s.reshapeValue(document.Root, old, place, !m.hasControls())
	if obstacle != nil {
		r.refuse(s.source, "has a Go template that cannot be converted: %s", m.unmask(obstacle.Advice))
		return
	}
	if hidden := m.hiddenKey(result.value, s.Kind, place); hidden != nil {
		r.refuse(s.source, "has a Go template that computes keys of %s, in which v1beta2 changes fields"+advice, hidden.Field())
		return
	}
	if result.value == nil {
		result.value = yamledit.New(manifest.Fields{})
	}
	printed := document.With(result.value)
	relocated := slices.ContainsFunc(result.fields, func(f reshape.Field) bool { return len(f.Old) > len(old) && f.IsRelocated(s.Kind) })
	if m.hasControls() && (relocated || !m.keepsControls(printed)) {
		r.refuse(s.source,
			"has a Go template whose conditions or loops lie among fields of %s that v1beta2 moves; "+
				"give those fields operations of their own", old.Field())
		return
	}
	s.setTemplate(m.unmask(printed))
	r.record(s, place, result.value)
	for _, part := range result.outside {
		from := manifest.Fields{{Key: "template", Value: m.unmask(document.Print(part.value))}}
		s = r.follow(s, part.path, operation("add", part.path, manifest.Field{Key: "valueFrom", Value: from}))
	}
}

var (
	asJSON      = `\{\{-? *(?:to(?:Raw)?Json +([.$][\w.]*)|([.$][\w.]*) *\| *to(?:Raw)?Json) *\}\}`
	wholeAsJSON = regexp.MustCompile(`^\s*` + asJSON + `\s*$`)
	argsAsJSON  = regexp.MustCompile(`(?m)^( *)((?:kubeletE|e)xtraArgs): +` + asJSON + ` *(?:\n|$)`)
)

// spellOutArgs writes a map of arguments that is printed as JSON as a loop over its keys, which can be converted like any other.
func spellOutArgs(source, kind string, old manifest.Path) string {
	loop := func(expression, indent string) string {
		return eachArg(expression, indent, "{{ $name | quote }}: {{ $value | quote }}")
	}
	if _, move := model.ToV1Beta2(kind, old); move != nil && move.Change == model.ToArgs {
		if match := wholeAsJSON.FindStringSubmatch(source); match != nil {
			return loop(match[1]+match[2], "")
		}
	}
	return argsAsJSON.ReplaceAllStringFunc(source, func(line string) string {
		match := argsAsJSON.FindStringSubmatch(line)
		return match[1] + match[2] + ":\n" + loop(match[3]+match[4], match[1]+"  ")
	})
}
