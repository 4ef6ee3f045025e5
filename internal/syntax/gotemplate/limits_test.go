package gotemplate

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func mustCompile(t testing.TB, source string) *Template {
	t.Helper()
	template, err := Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return template
}

// slowTemplates stay within every limit on sizes and loops.
var slowTemplates = map[string]string{
	"operands": `{{ range 90000 }}{{ if and (eq 1 1) (eq 2 2) (eq 3 3) }}{{ end }}{{ end }}`,
	"calls":    `{{ range 90000 }}{{ $_ := add 1 2 }}{{ end }}`,
	"bytes":    `{{ $s := repeat 400000 "a" }}{{ range 9000 }}{{ $_ := sha256sum $s }}{{ end }}`,
	"items":    `{{ $l := until 5000 }}{{ range 9000 }}{{ $_ := deepCopy $l }}{{ end }}`,
	"regex":    `{{ $s := repeat 2000 "a" }}{{ range 9000 }}{{ $_ := regexMatch "(a{1,9}){1,9}b" $s }}{{ end }}`,
	"uniq":     `{{ range 9000 }}{{ $_ := uniq (until 500) }}{{ end }}`,
	"semver":   `{{ range 90000 }}{{ $_ := semverCompare ">=1.2.3" "1.30.0" }}{{ end }}`,
}

func TestSlowTemplatesAreStoppedByStepsAndNotByTheClock(t *testing.T) {
	for name, source := range slowTemplates {
		result := mustCompile(t, source).Run(nil)
		if !errors.Is(result.Err, ErrLimit) || Reason(result.Err) != fmt.Sprintf("it takes more than %d steps", MaxSteps) {
			t.Errorf("%s ends with %v", name, result.Err)
		}
	}
}

func TestALargeHonestTemplateIsNotStopped(t *testing.T) {
	files, owners := []any{}, map[string]any{}
	for i := range 500 {
		files, owners[fmt.Sprint(i)] = append(files, map[string]any{"name": fmt.Sprint(i), "content": "a\nb"}), "root"
	}
	source := `{{ range .files }}- {path: {{ printf "/etc/%s" .name | quote }}, owner: {{ get $.owners .name }}, ` +
		"content: {{ toJson .content }}}\n{{ end }}"
	result := mustCompile(t, source).Run(map[string]any{"files": files, "owners": owners})
	if result.Err != nil || result.Steps > MaxSteps/5 {
		t.Errorf("it takes %d steps, and ends with %v", result.Steps, result.Err)
	}
}

func TestARunDoesNotDependOnEarlierOnes(t *testing.T) {
	var inputs []map[string]any
	for _, a := range []any{
		nil, "x", []any{int64(3)}, map[string]any{}, map[string]any{"n": nil}, map[string]any{"n": "20000"},
		map[string]any{"n": int64(3)}, map[string]any{"n": int64(20000)}, map[string]any{"n": 20000.0},
		map[string]any{"n": int64(1e9)}, map[string]any{"n": int64(20000), "m": "other"},
	} {
		inputs = append(inputs, map[string]any{"a": a})
	}
	for _, source := range []string{
		`{{ range 11000 }}{{ end }}{{ range .a.n }}{{ end }}{{ .a.n }}`,
		`{{ range 11000 }}{{ end }}{{ range $k, $v := .a }}{{ $k }}{{ end }}`,
		`{{ range 11000 }}{{ end }}{{ ($x := .a).n }}{{ $x.m }}`,
		`{{ range 11000 }}{{ end }}{{ hasKey .a "n" }}`,
	} {
		shared := mustCompile(t, source)
		for i := range 2 * len(inputs) {
			data := inputs[i%len(inputs)]
			if got, want := fmt.Sprint(shared.Run(data)), fmt.Sprint(mustCompile(t, source).Run(data)); got != want {
				t.Errorf("%s on %v gives %s after other runs, and %s alone", source, data, got, want)
			}
		}
	}
}

// A mapping that is filled after others have come to hold it makes those as large as two to the power of its depth.
func TestAValueThatHasGrownUnseenIsNotPrinted(t *testing.T) {
	const grown = `{{ $top := dict }}{{ $d := $top }}` +
		`{{ range 60 }}{{ $next := dict }}{{ $_ := set (set $d "a" $next) "b" $next }}{{ $d = $next }}{{ end }}`
	for _, use := range []string{"{{ $top }}", "{{ eq $top $top }}", "{{ if ne $top dict }}{{ end }}", "{{ toJson $top }}"} {
		if err := mustCompile(t, grown+use).Run(nil).Err; !errors.Is(err, ErrLimit) {
			t.Errorf("%s ends with %v", use, err)
		}
	}
}

func TestEveryFunctionOfAPatchIsStoppedOrSmall(t *testing.T) {
	itself := map[string]any{}
	itself["a"], itself["b"] = itself, itself
	large := []any{itself, []any{itself}, 1 << 40, strings.Repeat("[a,", 100_000)}
	for _, name := range FunctionNames() {
		for count := 1; count <= 3; count++ {
			for i := range len(large) * min(count, 2) {
				data := map[string]any{"a": large[i%len(large)], "b": large[(i+i/len(large))%len(large)]}
				source := fmt.Sprintf(`{{ $_ := unset dict "" }}{{ %s%s .b }}`, name, strings.Repeat(" .a", count-1))
				if result := mustCompile(t, source).Run(data); result.Err != nil && strings.Contains(result.Err.Error(), "runs for") {
					t.Errorf("%s is only stopped by the clock", source)
				}
			}
		}
	}
}

// BenchmarkStop shows how long MaxSteps of each kind of work take.
func BenchmarkStop(b *testing.B) {
	for name, source := range slowTemplates {
		b.Run(name, func(b *testing.B) {
			template := mustCompile(b, source)
			for b.Loop() {
				template.RunWithin(nil, MaxSteps)
			}
		})
	}
}
