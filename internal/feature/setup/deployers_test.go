package setup_test

import (
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/feature/setup"
)

func TestTheDeployersReleasesAreWritten(t *testing.T) {
	const flux = "# Flux Version: v2.8.8\nkind: Namespace\n"
	for want, files := range map[string]map[string]string{
		"flux: v2.8.8\nargoCD: v3.4.2\n": {"a/gotk-components.yaml": flux, "argo.yaml": "image: quay.io/argoproj/argocd:v3.4.2\n"},
		"version: 1\n":                   {"a/gotk-components.yaml": flux, "b/gotk-components.yaml": "# Flux Version: v2.9.0\n"},
	} {
		plan, err := setup.Survey(t.Context(), fixture.Load(t, fixture.Dir(t, files)))
		if err != nil || !strings.HasSuffix(plan.After, want) {
			t.Errorf("%v, or the settings do not end in %q:\n%s", err, want, plan.After)
		}
	}
}
