package gotemplate

import (
	"errors"
	"strings"
	"testing"
)

func TestRunawayTemplatesAreStopped(t *testing.T) {
	for _, source := range []string{
		`{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}`,
		`{{ range 99999999999 }}{{ end }}`,
		`{{ repeat 2000000000 "x" }}`,
		`{{ regexMatch (repeat 300 "(a{1,30}){1,30}") (repeat 400000 "a") }}`,
		`{{ regexReplaceAll "a" (repeat 400000 "a") (repeat 400000 "b") }}`,
		`{{ seq 2000000000 }}`,
		`{{ untilStep 0 2000000000 1 }}`,
		`{{ indent 2000000000 "x" }}`,
		`{{ printf "%999999d%999999d" 1 2 }}`,
		`{{ $s := "xx" }}{{ range until 60 }}{{ $s = cat $s $s }}{{ end }}`,
		`{{ $l := list 1 }}{{ range until 60 }}{{ $l = list $l $l }}{{ end }}`,
		`{{ $d := dict }}{{ $_ := set $d "self" $d }}{{ toJson $d }}`,
		`{{ define "t" }}{{ template "t" }}{{ template "t" }}{{ end }}{{ template "t" }}`,
		`{{ range until 9000 }}{{ repeat 9000 "x" }}{{ end }}`,
	} {
		template, err := Compile(source)
		if err == nil {
			_, err = template.Execute(nil)
		}
		if !errors.Is(err, ErrLimit) {
			t.Errorf("%s ends with %v", source, err)
		}
	}
}

func TestOnlyClusterAPIsFunctionsExist(t *testing.T) {
	for source, exists := range map[string]bool{`{{ env "HOME" }}`: false, `{{ getHostByName "a" }}`: false, `{{ toYaml . }}`: false,
		`{{ toJson . }}`: true} {
		if _, err := Compile(source); (err == nil) != exists {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestReads(t *testing.T) {
	for source, want := range map[string]string{
		`{{ .a.b }}`: "a.b",
		`{{ with .a }}{{ .b }}{{ $.c }}{{ end }}`:         "a a.b c",
		`{{ range $k, $v := .a }}{{ $v.b }}{{ end }}`:     "a a.*.b",
		`{{ $x := .a }}{{ $x.b }}{{ index . "c-d" "e" }}`: "a a.b c-d.e",
	} {
		template, err := Compile(source)
		if err != nil {
			t.Fatal(err)
		}
		var paths []string
		for _, read := range template.Reads {
			paths = append(paths, strings.Join(read.Path, "."))
		}
		if got := strings.Join(paths, " "); got != want {
			t.Errorf("%s reads %q, want %q", source, got, want)
		}
	}
}
