package helm_test

import (
	"fmt"
	"go/build"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/sprig/v3"

	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

const header = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: a}\n"

// render renders the chart of some files, which gets a Chart.yaml if it has none.
func render(t testing.TB, dir string, files map[string]string) *helm.Rendering {
	t.Helper()
	all := map[string]string{"Chart.yaml": "apiVersion: v2\nname: demo\nversion: 1.0.0\n"}
	maps.Copy(all, files)
	fixture.Write(t, dir, all)
	chart := helm.Load(fixture.Load(t, dir).Snapshot, dir)
	return helm.Render(&helm.Release{Name: "prod", Chart: chart, At: origin.InFile(chart.File)})
}

// These leave $v a value that is small in memory, and endless or huge when it is written out.
const (
	holdsItself = `{{ $v := dict }}{{ $_ := set (set $v "a" $v) "b" $v }}`
	doubledMap  = `{{ $v := dict "a" (repeat 9999 "a") }}{{ range 60 }}{{ $v = dict "a" $v "b" $v }}{{ end }}`
	doubledList = `{{ $v := list (repeat 9999 "a") }}{{ range 60 }}{{ $v = list $v $v }}{{ end }}`
)

func aliasBomb() string {
	bomb := "a0: &a0 " + strings.Repeat("a", 9999) + "\n"
	for i := range 3 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 30))
	}
	return bomb
}

func doublingSchema() string {
	var parts []string
	for i := range 60 {
		parts = append(parts, fmt.Sprintf(`"d%d": {"allOf": [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[2]d"}]}`, i, i+1))
	}
	return `{"$ref": "#/$defs/d0", "$defs": {"d60": {}, ` + strings.Join(parts, ",") + "}}"
}

func aliasedSubcharts() map[string]string {
	files, dir := map[string]string{}, ""
	for range 8 {
		files[dir+"Chart.yaml"] = "apiVersion: v2\nname: c\nversion: 1.0.0\ndependencies:\n"
		for i := range 20 {
			files[dir+"Chart.yaml"] += fmt.Sprintf("- {name: c, version: 1.0.0, alias: a%d}\n", i)
		}
		dir += "charts/c/"
	}
	return files
}

func TestARunawayChartIsStoppedAtALimitThatIsNamed(t *testing.T) {
	const deep, large, steps, prints = "levels deep", "would return more than", "steps", "prints"
	template := func(source string) map[string]string { return map[string]string{"templates/a.yaml": header + source} }
	with := func(source, name, content string) map[string]string {
		files := template(source)
		files[name] = content
		return files
	}
	for name, c := range map[string]struct {
		files       map[string]string
		file, limit string
	}{
		"loop":           {template("{{ range 1000000000000 }}{{ end }}"), "a.yaml", steps},
		"tpl":            {with("{{ tpl .Values.a . }}", "values.yaml", `a: "{{ tpl .Values.a . }}"`), "a.yaml", deep},
		"include":        {template(`{{ define "d" }}{{ include "d" . }}{{ end }}{{ include "d" . }}`), "a.yaml", deep},
		"own file":       {template(`{{ template "demo/templates/a.yaml" . }}`), "a.yaml", deep},
		"nested blocks":  {template(strings.Repeat("{{if 1}}", 210_000) + strings.Repeat("{{end}}", 210_000)), "a.yaml", deep},
		"doubled text":   {template(`{{ $s := "ab" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`), "a.yaml", large},
		"doubled concat": {template(`{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}`), "a.yaml", large},
		"printed text":   {template(`{{ $s := repeat 1000000 "a" }}{{ range 100000 }}{{ $s }}{{ end }}`), "a.yaml", prints},
		"written text":   {template("{{ range 100000 }}" + strings.Repeat("a", 100_000) + "{{ end }}"), "a.yaml", prints},
		"much output":    {template("{{ range 200 }}" + strings.Repeat("a", 100_000) + "{{ end }}"), "a.yaml", prints},
		"printed value":  {template(holdsItself + "{{ $v }}"), "a.yaml", "holds itself"},
		"kept values":    {template(`{{ $l := list }}{{ range 9999 }}{{ $l = append $l (until 900000) }}{{ end }}`), "a.yaml", "builds"},
		"kept files": {
			with(`{{ $l := list }}{{ range 9999 }}{{ $l = append $l ($.Files.Get "f") }}{{ end }}`, "f", strings.Repeat("a", 4<<20)),
			"a.yaml", "builds",
		},
		"method":  {template(doubledMap + `{{ $_ := set .Values "v" $v }}{{ .Values.YAML }}`), "a.yaml", large},
		"padding": {template(`{{ printf "%999999v" (until 9999) }}`), "a.yaml", large},
		"tables": {template(`{{ $d := dict }}{{ range 9999 }}{{ $_ := set $d (print .) dict }}{{ end }}` +
			"{{ dict (repeat 99999 `a`) $d | toToml }}"), "a.yaml", large},
		"aliases in text": {template("{{ fromYaml `" + aliasBomb() + "` }}"), "a.yaml", large},
		"aliases":         {with("", "values.yaml", aliasBomb()), "values.yaml", "4 MiB"},
		"schema":          {with("", "values.schema.json", doublingSchema()), "values.schema.json", steps},
		"subcharts":       {aliasedSubcharts(), "Chart.yaml", "500 subcharts"},
	} {
		t.Run(name, func(t *testing.T) {
			problems := render(t, t.TempDir(), c.files).Problems
			if len(problems) != 1 || filepath.Base(problems[0].At.File.Path) != c.file || !strings.Contains(problems[0].Message, c.limit) {
				t.Errorf("the problems are %.300v", problems)
			}
		})
	}
}

func TestAChartWhoseFoldersLinkToThemselvesIsStopped(t *testing.T) {
	for folder, target := range map[string]string{"templates": ".", "charts": ".."} {
		dir := fixture.Dir(t, map[string]string{"templates/a.yaml": header, "charts/.keep": ""})
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			if err := os.Symlink(target, filepath.Join(dir, folder, name)); err != nil {
				t.Skip(err)
			}
		}
		if problems := render(t, dir, nil).Problems; len(problems) != 1 || !strings.Contains(problems[0].Message, "links to itself") {
			t.Errorf("with links in %s, the problems are %.300v", folder, problems)
		}
	}
}

// helmFunctions returns all that a template can call. Helm does not export its table, so that is read from its source.
func helmFunctions(t *testing.T) []string {
	engine, err := build.Import("helm.sh/helm/v4/pkg/engine", ".", build.FindOnly)
	if err != nil {
		t.Fatal(err)
	}
	names := strings.Fields("and call html index slice js len not or print printf println urlquery eq ge gt le lt ne")
	source := fixture.Read(t, filepath.Join(engine.Dir, "funcs.go")) + fixture.Read(t, filepath.Join(engine.Dir, "engine.go"))
	for _, match := range regexp.MustCompile(`"(\w+)": +(?:func|to|must|from)|funcMap\["(\w+)"\]`).FindAllStringSubmatch(source, -1) {
		names = append(names, match[1]+match[2])
	}
	if !slices.Contains(names, "toYamlPretty") || !slices.Contains(names, "lookup") {
		t.Fatal("Helm's functions are no longer found in its source")
	}
	names = slices.AppendSeq(names, maps.Keys(sprig.TxtFuncMap()))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return strings.HasSuffix(name, "env") })
}

// A function that runs away ends the test's process, by its stack or its memory, or is stopped by the clock.
func TestEveryFunctionEndsOnValuesThatAreEndless(t *testing.T) {
	names := helmFunctions(t)
	for _, value := range []string{holdsItself, doubledList, `{{ $v := 1000000000000 }}`} {
		for _, name := range names {
			for _, call := range []string{"$v | F", "F $v $v", `F "a" $v`, `F $v "a"`, "F $v $v $v"} {
				source := value + "{{ $_ := " + strings.Replace(call, "F", name, 1) + " }}"
				if err := helm.RunAlone(source); err != nil && strings.Contains(err.Error(), "runs for") {
					t.Errorf("%s is only stopped by the clock", source)
				}
			}
		}
	}
}
