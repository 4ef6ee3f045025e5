package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

// remedy is a workspace with a gap, and what a user does who follows its remedy. follow returns the arguments of the next check.
type remedy struct {
	files     map[string]string
	arguments string
	words     string
	follow    func(u *user) string
}

func writing(name, content string) func(*user) string {
	return func(u *user) string {
		u.write(name, content)
		return ""
	}
}

func passing(arguments string) func(*user) string { return func(*user) string { return arguments } }

func remedies(t *testing.T) map[ledger.Reason]remedy {
	sound := machine("a", "size: small")
	class := map[string]string{"class.yaml": fixture.Base(t, "class.yaml"), "cluster.yaml": fixture.Base(t, "cluster.yaml")}
	chart := func(template string) map[string]string {
		return map[string]string{"chart/Chart.yaml": "{apiVersion: v2, name: site, version: 1.0.0}\n", "chart/templates/a.yaml": template}
	}
	release := func(values string) func(*user) string {
		return func(u *user) string {
			u.write("prod.yaml", values)
			return writing(".capi-ls.yaml", "version: 1\ncharts: [{path: chart, values: [prod.yaml]}]\n")(u)
		}
	}
	const node = "apiVersion: bootstrap.cluster.x-k8s.io/v1beta2\nkind: KubeadmConfig\nmetadata: {name: a}\nspec:\n"
	return map[ledger.Reason]remedy{
		ledger.NoCRD: {map[string]string{"a.yaml": strings.Replace(sound, "ToyMachine", "${KIND}", 1)}, "", "--var",
			passing("--var KIND=ToyMachine")},
		ledger.NotSimulated: {map[string]string{"cluster.yaml": class["cluster.yaml"], "t.yaml": fixture.Base(t, "templates.yaml")}, "",
			"add the class's file", writing("class.yaml", class["class.yaml"])},
		ledger.PartlySimulated: {class, "", "add the template", writing("t.yaml", fixture.Base(t, "templates.yaml"))},
		ledger.Incomplete:      {map[string]string{"a.yaml": machine("a", "size: small", "${MORE}")}, "", "--var", passing("--var MORE=")},
		ledger.Unreadable:      {map[string]string{"a.yaml": sound + "  image: [\n"}, "", "correct its syntax", writing("a.yaml", sound)},
		ledger.Excluded: {map[string]string{"a.yaml": sound, ".capi-ls.yaml": "version: 1\nexclude: [a.yaml]\n"}, "a.yaml", "take it out",
			writing(".capi-ls.yaml", "version: 1\n")},
		ledger.NotTaken: {chart(sound + "{{- if eq (sha1sum (toString .Values.word)) (sha1sum `open`) }}\n  image: a\n{{- end }}\n"), "",
			"name a release", release("word: open\n")},
		ledger.NotBuilt: {chart(machine("a", "size: {{ index .Values.sizes 0 }}")), "", "name the chart's values", release("sizes: [small]\n")},
		ledger.EmbeddedText: {map[string]string{"a.yaml": node + "  preKubeadmCommands: ['${OPEN}', fi]\n"}, "", "--var",
			func(u *user) string {
				return writing(".capi-ls.yaml", "version: 1\nvariables: {OPEN: 'if true; then true'}\n")(u)
			}},
		ledger.Template: {map[string]string{"a.yaml.j2": machine("{{ name }}", "size: small")}, "", "capi-ls check -", nil},
		ledger.Nested: {map[string]string{"a.sh": "", "job.yaml": "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\nscript: |\n  echo '" +
			strings.ReplaceAll(sound, "\n", "\n  ") + "' | sed s/a/b/\n"}, "", "capi-ls check -", nil},
		ledger.Remote: {map[string]string{"a.yaml": sound, "kustomization.yaml": "resources: [a.yaml, 'https://example.invalid/b.yaml']\n"}, "",
			"capi-ls check -", nil},
		ledger.Plugin: {map[string]string{"a.yaml": sound, "kustomization.yaml": "resources: [a.yaml]\ntransformers: [p.yaml]\n",
			"p.yaml": "apiVersion: example.com/v1\nkind: Tagger\nmetadata: {name: a}\n"}, "", "capi-ls check -", nil},
		ledger.Encrypted: {map[string]string{"a.yaml": machine("a", "size: ENC[AES256_GCM,data:a]") + "sops: {mac: a}\n"}, "",
			"capi-ls check -", nil},
	}
}

// followedElsewhere are the reasons whose remedies take a server, a link, a pack or a person, and so are left to the tests of those.
var followedElsewhere = []ledger.Reason{ledger.OtherRelease, ledger.Outside, ledger.DeadRule, ledger.NotCompared, ledger.Internal}

func TestEveryRemedyEndsItsGap(t *testing.T) {
	all := remedies(t)
	for reason := range ledger.Reasons {
		r, isListed := all[reason]
		if !isListed && !slices.Contains(followedElsewhere, reason) {
			t.Errorf("no test follows the remedy for %s", reason)
		} else if isListed {
			t.Run(string(reason), func(t *testing.T) { r.check(newUser(t, r.files), reason) })
		}
	}
}

func (r remedy) check(u *user, reason ledger.Reason) {
	hasIt := func(line string) bool {
		return strings.HasSuffix(line, "["+string(reason)+"]") && strings.Contains(line, r.words)
	}
	if output := u.run("check --strict --verbose "+r.arguments, 1); !slices.ContainsFunc(strings.Split(output, "\n"), hasIt) {
		u.Fatalf("no gap says %q:\n%s", r.words, output)
	}
	if r.follow != nil {
		u.run("check --strict "+r.arguments+" "+r.follow(u), 0)
		return
	}
	piped := u.command(clitest.Binary(u), "check", "--strict", "--crds", "crds", "-")
	piped.Stdin = strings.NewReader(machine("a", "size: small"))
	if output, err := piped.CombinedOutput(); err != nil {
		u.Errorf("%v:\n%s", err, output)
	}
}

func TestAnAcceptedGapIsCountedAndPasses(t *testing.T) {
	u := newUser(t, map[string]string{"old/a.yaml.j2": machine("{{ name }}", "size: small"), "a.yaml": machine("a", "size: small")})
	u.run("check --strict", 1, "Not checked: 1 template")
	u.write(".capi-ls.yaml", "version: 1\nacceptGaps: [{reason: template, paths: [old]}]\n")
	u.run("check --strict", 0, "1 of those accepted")
	u.run("check --strict --format json", 0, `"accepted": true`)
	u.write("b.yaml.j2", machine("{{ name }}", "size: small"))
	u.run("check --strict --format gitlab", 1, `"check_name": "not-checked/template"`, `"path": "b.yaml.j2"`)
}

func TestTheFixForAnUnstatedGateWritesTheSettings(t *testing.T) {
	u := newUser(t, map[string]string{"a.yaml": "apiVersion: bootstrap.cluster.x-k8s.io/v1beta2\n" +
		"kind: KubeadmConfig\nmetadata: {name: a}\nspec: {format: ignition}\n"})
	u.run("check --fail-on warning", 1, "feature-gate-unstated")
	u.write("install.sh", "export EXP_KUBEADM_BOOTSTRAP_FORMAT_IGNITION=true\n")
	u.run("check --fail-on warning", 0)
	u.write("install.sh", "")
	u.run("check --fail-on warning --fix --unsafe", 0, "fixed 1 finding")
	if written := u.read(".capi-ls.yaml"); !strings.Contains(written, "KubeadmBootstrapFormatIgnition: true") {
		t.Errorf("the settings are:\n%s", written)
	}
}

func TestTheFixForUnnamedValuesNamesARelease(t *testing.T) {
	u := newUser(t, map[string]string{
		"chart/Chart.yaml": "{apiVersion: v2, name: site, version: 1.0.0}\n", "chart/values.yaml": "size: small\n",
		"chart/templates/a.yaml": machine("a", "size: {{ .Values.size }}"), "sites/north/values.yaml": "size: huge\n",
	})
	u.run("check", 0, "[values-not-named]")
	u.run("check --fix --unsafe", 0, "fixed")
	u.run("check", 1, "sites/north/values.yaml:1", "invalid-value")
}

func TestInitTakesValuesThatLackARequiredOneForAPart(t *testing.T) {
	u := newUser(t, map[string]string{
		"chart/Chart.yaml": "{apiVersion: v2, name: site, version: 1.0.0}\n", "chart/values.yaml": "{size: small, image: ''}\n",
		"chart/templates/a.yaml":  machine("a", "size: {{ .Values.size }}", `image: {{ required "name it" .Values.image }}`),
		"sites/north-values.yaml": "size: large\n",
	})
	u.run("init", 0, "marked as partial")
	u.run("check", 0)
	u.write("sites/north-values.yaml", "size: huge\n")
	u.run("check", 1, "north-values.yaml:1:7: error")
}
