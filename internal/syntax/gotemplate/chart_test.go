package gotemplate_test

import (
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
)

func runChartTemplate(source string, limited bool) (string, error) {
	parsed := template.New("chart").Funcs(sprig.TxtFuncMap()).Funcs(template.FuncMap{"tpl": func(string, any) string { return "tpl" }})
	if limited {
		actions := gotemplate.Actions(source)
		parsed.Funcs(gotemplate.NewChartRun().Functions())
		source = gotemplate.Limited(source, actions, gotemplate.Limits(source, actions))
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
		`{{ define "d" }} a {{- end }}{{ define "d" }} {{ end }}{{ template "d" }}{{ toJson .list }}{{ .list | toJson | fromJson }} {`,
		`{{ eq .none nil }}{{ eq .absent "a" }}{{ eq 1 2 (int64 1) }}{{ ne .list nil }}{{ ne "a" "b" }}{{ (dict "YAML" 1).YAML }}{{ .YAML }}`,
	} {
		want, err := runChartTemplate(source, false)
		if got, limitedErr := runChartTemplate(source, true); err != nil || limitedErr != nil || got != want {
			t.Errorf("%s prints %q (%v), and with limits %q (%v)", source, want, err, got, limitedErr)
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
		gotemplate.Limited(source, actions, gotemplate.Limits(source, actions))
	})
}
