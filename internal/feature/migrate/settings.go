package migrate

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// setting is the variables of a made-up Cluster.
type setting struct {
	name   string
	values map[string]any
}

// maxSettings bounds the time that one class takes.
const maxSettings = 200

// settings returns the made-up Clusters of a class: the fewest variables and the most, and from each of those
// every telling value of each variable that a migrated patch reads.
func (m *migration) settings(class *analysis.Class) (settings []setting) {
	seen := map[string]bool{}
	add := func(s setting) {
		if key := manifest.JSON(s.values); !seen[key] && len(settings) < maxSettings {
			seen[key], settings = true, append(settings, s)
		}
	}
	fewest := setting{"only the required variables set", class.MadeUpValues(false, analysis.MadeUp(false, false))}
	most := setting{"every variable set", class.MadeUpValues(true, analysis.MadeUp(true, true))}
	add(fewest)
	add(most)
	add(setting{"every variable set, but no optional property", class.MadeUpValues(true, analysis.MadeUp(false, true))})
	for _, base := range []setting{fewest, most} {
		for _, trial := range m.trials(class) {
			values, variable := runtime.DeepCopyJSON(base.values), class.Variable(trial.path[0])
			if _, set := values[variable.Name]; !set {
				values[variable.Name] = analysis.MadeUp(false, false).Sample(variable.Schema)
			}
			manifest.Set(values, trial.path, runtime.DeepCopyJSONValue(trial.value))
			add(setting{fmt.Sprintf("%s, and %s: %s", base.name, trial.path, manifest.JSON(trial.value)), values})
		}
	}
	return settings
}

// trial is a value for a variable, or for a part of one.
type trial struct {
	path  manifest.Path
	value any
}

func (m *migration) trials(class *analysis.Class) (trials []trial) {
	var sources []string
	for _, operation := range m.oldOperations(class.Object) {
		sources = append(sources, operation.Patch.EnabledIf, operation.Template)
	}
	for _, source := range slices.Compact(slices.Sorted(slices.Values(sources))) {
		template := class.Programs.Compiled(source)
		if template == nil {
			continue
		}
		for _, read := range template.Reads {
			if len(read.Path) == 0 || class.Variable(read.Path[0]) == nil || slices.Contains(read.Path, shape.Element) {
				continue
			}
			s := shape.At(class.Variable(read.Path[0]).Schema, read.Path[1:])
			values := append(shape.Enum(s), analysis.MadeUp(true, true).Sample(s), analysis.MadeUp(false, false).Sample(s))
			if read.Compared != nil {
				values = append(values, read.Compared.Value)
			}
			for _, value := range values {
				trials = append(trials, trial{read.Path, value})
			}
		}
	}
	return trials
}
