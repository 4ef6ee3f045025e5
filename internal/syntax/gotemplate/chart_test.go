package gotemplate_test

import (
	"errors"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
)

func runChartTemplate(source string, limited bool) (string, error) {
	parsed := template.New("chart").Funcs(sprig.TxtFuncMap()).Funcs(template.FuncMap{"tpl": func(string, any) string { return "tpl" }})
	if limited {
		parsed.Funcs(gotemplate.ChartFunctions())
		source = gotemplate.ApplyInsertions(source, gotemplate.Limits(source, gotemplate.Actions(source)))
	}
	var out strings.Builder
	_, err := parsed.Parse(source)
	if err == nil {
		err = parsed.Execute(&out, map[string]any{"list": []any{1, "b"}, "none": nil})
	}
	return out.String(), err
}

func TestLimitsChangeNothingThatAChartPrints(t *testing.T) {
	for _, source := range []string{
		"a {{- range .list -}}\n  {{ . }} \n{{- else }} x {{ end }} b",
		`{{ define "d" -}}  {{ .none }} {{ .absent }} {{ end }}{{ template "d" . }}{{ block "e" 1 }}{{.}}{{ end }}`,
		"{{ $a := 1 }}{{ $a = 2 }}{{ range $i, $e := .list }}{{ if $i }}{{ break }}{{ end }}{{ $e }}{{ end }}{{ $a -}} \n {{-3}}",
		"{{/* {{ range }} */}}{{- /* }} */ -}} {{ \"}} {{ end\" }}{{ `{{ range \"\n` }}{{ '}' }}",
		"{{\n  list 1 2 |\n  first\n}}{{ with .none }}{{ else with .list }}{{ . }}{{ end }}",
		`{{ tpl (printf "%s)" "a") . }}{{ . | tpl "a b" }}{{ print "tpl x" (tpl (first (list "a")) $) }}`,
	} {
		want, err := runChartTemplate(source, false)
		if got, limitedErr := runChartTemplate(source, true); err != nil || limitedErr != nil || got != want {
			t.Errorf("%s prints %q (%v), and with limits %q (%v)", source, want, err, got, limitedErr)
		}
	}
}

func TestARunawayChartIsStoppedByItsSteps(t *testing.T) {
	for _, source := range []string{
		"{{ range 1000000000000 }}{{ end }}",
		`{{ define "d" }}{{ if lt . 60 }}{{ template "d" (add1 .) }}{{ template "d" (add1 .) }}{{ end }}{{ end }}{{ template "d" 0 }}`,
		`{{ $s := "ab" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`,
		`{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}`,
		`{{ $l := list 1 }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toYaml $l }}`,
		`{{ $d := dict }}{{ $_ := set $d "self" $d }}{{ deepCopy $d }}`,
		`{{ $s := repeat 1000000 "a" }}{{ range 100000 }}{{ $s }}{{ end }}`,
		`{{ repeat 100000000000 "a" }}`,
	} {
		if _, err := runChartTemplate(source, true); !errors.Is(err, gotemplate.ErrLimit) || strings.Contains(err.Error(), "runs for") {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func FuzzActions(f *testing.F) {
	f.Add("{{- if a }}b{{ tpl (x \"}}\") . -}}{{/* c")
	f.Fuzz(func(t *testing.T, source string) {
		actions, end := gotemplate.Actions(source), 0
		for _, action := range actions {
			if action.Span.Start < end || !action.Span.Covers(action.Body) || action.Body.Start > action.Body.End {
				t.Fatalf("%+v in %q", action, source)
			}
			end = action.Span.End
		}
		gotemplate.ApplyInsertions(source, gotemplate.Limits(source, actions))
	})
}
