package gotemplate

import (
	"errors"
	"strings"
	"testing"
)

func TestFailures(t *testing.T) {
	data := map[string]any{"n": 2.0, "s": "x", "null": nil}
	for _, test := range []struct {
		source, at, reason        string
		anyValue, integerCompared bool
	}{
		{"é: 1\r\nb: {{ .null.b }}", ".null.b", "at .null.b: nil pointer", true, false},
		{"{{ if gt .n 1 }}{{ end }}", "gt .n 1", "at gt .n 1: error calling gt", true, true},
		{`{{ define "t" }}{{ fail .s }}{{ end }}` + "\n" + `{{ template "t" . }}`, "fail .s", "at fail .s: error", false, false},
	} {
		_, err := mustCompile(t, test.source).Execute(data)
		failure, ok := errors.AsType[*Failure](err)
		if !ok || failure.Span == nil {
			t.Fatalf("%q ends with %v", test.source, err)
		}
		if failure.Span.In(test.source) != test.at || !strings.HasPrefix(failure.Reason, test.reason) ||
			failure.AnyValue != test.anyValue || failure.IntegerCompared != test.integerCompared {
			t.Errorf("%q fails at %q with %#v", test.source, failure.Span.In(test.source), *failure)
		}
	}
}

func TestParseErrorSpan(t *testing.T) {
	for source, want := range map[string]string{
		"é: 1\nb: {{ toYaml .b }}\n":       "toYaml",
		"a: 1\r\nb: {{ $x }}\r\n":          "$x",
		"a: 1\n  b: {{ .b\n\n":             "b: {{ .b",
		"{{ if .a }}\nb: 1\n\n":            "b: 1",
		"a: 1\n{{ end }}\nc: 3\n":          "{{ end }}",
		"a: 1\nb: {{ nope nope }}\nc: 3\n": "b: {{ nope nope }}",
	} {
		if span, ok := ParseErrorSpan(source); !ok || span.In(source) != want {
			t.Errorf("%q goes wrong at %q (%t), want %q", source, span.In(source), ok, want)
		}
	}
	if _, ok := ParseErrorSpan("{{ .a }}"); ok {
		t.Error("a sound template has a parse error")
	}
}
