package build_test

import (
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

// The wanted keys are those that the helm command of each release keeps.
func TestNullsFollowTheDeployersHelm(t *testing.T) {
	const (
		values = "{m: {bothNull: null, givenNull: null, removed: null}}"
		flux   = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\n" +
			"spec: {chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: a}}}, values: " + values + "}\n"
		argo = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n" +
			"spec: {source: {path: chart, helm: {valuesObject: " + values + "}}}\n"
	)
	for _, c := range []struct{ deployer, file, content, want string }{
		{flux, "gotk-components.yaml", "# Flux Version: v2.7.5\n", "defaultNull givenNull"},
		{flux, "gotk-components.yaml", "# Flux Version: v2.8.1\n", "defaultNull"},
		{flux, "instance.yaml", "kind: FluxInstance\nspec:\n  distribution:\n    version: 2.8.3\n", "bothNull defaultNull givenNull"},
		{flux, "gotk-components.yaml", "# Flux Version: v2.8.8\n", "bothNull givenNull"},
		{flux, ".capi-ls.yaml", "version: 1\nflux: v2.7\n", "defaultNull givenNull"},
		{flux, "none.yaml", "", "bothNull givenNull"},
		{argo, "install.yaml", "image: quay.io/argoproj/argocd:v3.4.2\n", "defaultNull givenNull"},
		{argo, ".capi-ls.yaml", "version: 1\nargoCD: v3.5\n", "bothNull givenNull"},
	} {
		units := fixture.Units(t, fixture.Dir(t, map[string]string{
			"deployer.yaml": c.deployer, c.file: c.content, "chart/Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0\n",
			"chart/values.yaml":            "m: {defaultNull: null, bothNull: null, removed: set}\n",
			"chart/templates/machine.yaml": machine + `keys: {{ keys .Values.m | sortAlpha | join " " }}`,
		}))
		if got := units.Objects()[0].Value["keys"]; got != c.want {
			t.Errorf("with %q the keys are %v, want %s", c.content, got, c.want)
		}
	}
}
