package analysis

import (
	"cmp"

	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Probe is a made-up Cluster of a class, with one worker of each class, and what it generates.
type Probe struct {
	// Setting says which variables it sets: "only the required variables set".
	Setting string
	*topology.Result
}

// MadeUp returns a sampler for the values of made-up Clusters. Its strings are stand-ins, so no rule objects to them.
func MadeUp(optional, booleans bool) shape.Sampler {
	return shape.Sampler{Text: placeholder.StandIn("<text>"), Number: 3, Bool: booleans, Optional: optional}
}

// Probes generates the class's made-up Clusters. A class that cannot generate objects has none, as its Outcome says.
// A made-up Cluster that the class refuses is left out, since that says nothing about the class.
func (a *Analysis) Probes(class *Class) []Probe {
	if class.Blueprint == nil {
		return nil
	}
	var probes []Probe
	seen := map[string]bool{}
	for _, variant := range []struct {
		setting string
		all     bool
		sampler shape.Sampler
	}{
		{"only the required variables set", false, MadeUp(false, false)},
		{"every variable set", true, MadeUp(true, true)},
		{"every variable set, but no optional property", true, MadeUp(false, true)},
	} {
		cluster, err := class.Blueprint.MadeUp(class.MadeUpValues(variant.all, variant.sampler))
		if err != nil || seen[cluster.Variables()] {
			continue
		}
		seen[cluster.Variables()] = true
		cluster.Hub.Spec.Topology.Version = cmp.Or(a.destination, cluster.Hub.Spec.Topology.Version)
		if result, err := a.Target.Generate(class.Blueprint, cluster); err == nil {
			probes = append(probes, Probe{variant.setting, result})
		}
	}
	return probes
}

// EmptyProbe generates the made-up Cluster in which each variable is as empty as its schema allows, or returns nil.
func (a *Analysis) EmptyProbe(class *Class) *Probe {
	if class.Blueprint == nil {
		return nil
	}
	sampler := MadeUp(true, false)
	sampler.Empty = true
	result, err := a.ProbeWith(class, class.MadeUpValues(true, sampler))
	if err != nil {
		return nil
	}
	return &Probe{"empty values", result}
}

// ProbeWith generates the made-up Cluster that gives a class's variables some values. The class must have a Blueprint.
func (a *Analysis) ProbeWith(class *Class, values map[string]any) (*topology.Result, error) {
	cluster, err := class.Blueprint.MadeUp(values)
	if err != nil {
		return nil, err
	}
	return a.Target.Generate(class.Blueprint, cluster)
}

// SampleData returns made-up data of a schema from DataSchema, with every optional value set. The caller must not change it.
func (c *Prepared) SampleData(data *shape.Schema) map[string]any {
	return c.samples.get(data, func() map[string]any { return manifest.Map(MadeUp(true, true).Sample(data), nil) })
}

// MadeUpValues returns, by name, a sample of every variable, or of each that a Cluster must set.
func (c *Prepared) MadeUpValues(all bool, sampler shape.Sampler) map[string]any {
	values := map[string]any{}
	for _, variable := range c.Variables {
		if all || variable.Required && (variable.Schema == nil || variable.Schema.Default.Object == nil) {
			values[variable.Name] = sampler.Sample(variable.Schema)
		}
	}
	return values
}
