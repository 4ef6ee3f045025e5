package build_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

func TestAChartThatPrintsItselfIsStopped(t *testing.T) {
	const application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s}\nspec: {source: {path: chart}}\n"
	units := fixture.Units(t, fixture.Dir(t, map[string]string{
		"root.yaml": fmt.Sprintf(application, "root"), "chart/Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0\n",
		"chart/templates/more.yaml": "{{ range until 20 }}\n---\n" + fmt.Sprintf(application, "'{{ $.Release.Name }}-{{ . }}'") + "{{ end }}",
	}))
	problems := units.Problems()
	if len(problems) != 1 || !strings.Contains(problems[0].Message, "past the limit") || len(units.Graph().Appliers) > 3000 {
		t.Errorf("%d deployers, and %d problems", len(units.Graph().Appliers), len(problems))
	}
}
