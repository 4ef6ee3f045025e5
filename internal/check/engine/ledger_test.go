package engine_test

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

const (
	releaseText = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: edge
spec:
  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: fleet}
  values:
    size: large
`
	fluxText = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: fleet
spec:
  targetNamespace: default
  path: ./base
  sourceRef: {kind: GitRepository, name: fleet}
`
	policyText = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: named
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], operations: [CREATE], resources: [clusters]}
  validations:
  - expression: has(object.metadata.name)
`
	patchText = `apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyMachine
metadata:
  name: edge
spec:
  size: large
`
	machineText = `apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyMachine
metadata:
  name: edge
spec:
  size: small
  image: toy-linux
`
)

// layouts returns sound repositories, each as its texts by path.
func layouts(t *testing.T) map[string]map[string]string {
	base := map[string]string{"base/machine.yaml": machineText, "policy.yaml": policyText}
	for _, name := range []string{"templates.yaml", "class.yaml", "cluster.yaml"} {
		base["base/"+name] = fixture.Base(t, name)
	}
	chart := map[string]string{
		"chart/Chart.yaml":             "apiVersion: v2\nname: edge\nversion: 1.0.0\n",
		"chart/values.yaml":            "size: small\n",
		"chart/templates/machine.yaml": strings.NewReplacer("small", "{{ .Values.size }}", "edge", "from-chart").Replace(machineText),
		"chart/templates/fleet.yaml":   strings.ReplaceAll(fixture.Base(t, "templates.yaml"), "name: base", "name: from-chart"),
	}
	with := func(parts ...map[string]string) map[string]string {
		all := map[string]string{}
		for _, part := range parts {
			maps.Copy(all, part)
		}
		return all
	}
	return map[string]map[string]string{
		"plain": base,
		"kustomize": with(base, map[string]string{
			"base/kustomization.yaml": "resources:\n- templates.yaml\n- class.yaml\n- cluster.yaml\n- machine.yaml\n",
			"prod/kustomization.yaml": "resources:\n- ../base\npatches:\n- path: size.yaml\n",
			"prod/size.yaml":          patchText,
		}),
		"helm": chart,
		"flux": with(base, chart, map[string]string{"flux/fleet.yaml": fluxText, "flux/edge.yaml": releaseText}),
	}
}

var (
	keyLine    = regexp.MustCompile(`^([ -]*)(\w+):`)
	groupLine  = regexp.MustCompile(`^apiVersion: \w+\.`)
	freeFields = regexp.MustCompile(`labels|annotations|Labels|values`)
)

// spoil returns a line with one mistake, or "" if the chosen sort of mistake does not fit there.
func spoil(r fixture.Random, path string, lines []string, at int) string {
	line := lines[at]
	key := keyLine.FindStringSubmatchIndex(line)
	isOurs := strings.Contains(lines[0], "x-k8s.io") || strings.HasPrefix(path, "base/") && !strings.Contains(path, "kustomization")
	switch r.IntN(4) {
	case 0:
		return line + "\n\t- a: ]"
	case 1:
		if groupLine.MatchString(line) {
			dot := strings.LastIndex(line, ".")
			return line[:dot-1] + line[dot:]
		}
	case 2:
		if strings.HasPrefix(line, "kind: ") {
			return line + "x"
		}
	case 3:
		isInFreeField := at > 0 && freeFields.MatchString(lines[at-1])
		if key != nil && (isOurs && !isInFreeField || groupLine.MatchString(line) || strings.HasSuffix(path, "kustomization.yaml")) {
			return line[:key[5]] + "x" + line[key[5]:]
		}
	}
	return ""
}

// A mistake anywhere, in a field, in a header or in the syntax, never passes: the report names its file.
func TestAPlantedFaultDrawsAFindingOrAGap(t *testing.T) {
	const plantsEach = 150
	for name, texts := range layouts(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, cache := fixture.Dir(t, texts), new(engine.Cache)
			units := fixture.Units(t, dir)
			if sound := reportOn(t, units, nil); len(sound.Findings)+len(sound.Skipped) > 0 {
				t.Fatalf("the sound repository draws %v and %v", sound.Findings, sound.Skipped)
			}
			for r, planted := fixture.Seeded(len(name)), 0; planted < plantsEach; {
				file := fixture.Pick(r, manifest.Keys(texts)...)
				lines := strings.Split(strings.TrimSuffix(texts[file], "\n"), "\n")
				at := r.IntN(len(lines))
				if lines[at] = spoil(r, file, lines, at); lines[at] == "" {
					continue
				}
				planted++
				path, ending := filepath.Join(dir, file), fixture.Pick(r, "\n", "\r\n")
				spoiled := units.With(map[string]string{path: strings.ReplaceAll(strings.Join(lines, "\n")+"\n", "\n", ending)})
				report, _ := engine.Check(t.Context(), spoiled, spoiled.Files(), engine.Options{Cache: cache})
				isFound := slices.ContainsFunc(report.Findings,
					func(f finding.Finding) bool { return f.File.Path == path && f.Severity != finding.Info })
				isStated := slices.ContainsFunc(report.Skipped, func(gap workspace.Gap) bool { return gap.File.Path == path && gap.Remedy != "" })
				if !isFound && !isStated || report.Failures != nil {
					t.Errorf("%s:%d passes with %q %v", file, at+1, lines[at], report.Failures)
				}
			}
		})
	}
}
