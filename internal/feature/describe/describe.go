// Package describe explains a ClusterClass as plain data: its parts, its variables, what its patches write, and its Clusters.
//
// It accepts a class with faults, hides credentials, and knows nothing of output formats.
package describe

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Class is a ClusterClass, explained.
type Class struct {
	Object
	APIVersion         string
	KubernetesVersions []string
	Parts              []*Part
	Variables          []Variable
	Patches            []*Patch
	Clusters           []Cluster
	// Notes say what the description may lack.
	Notes []string
}

// Object names an object, and says where it is written.
type Object struct {
	// Name is NAME or NAMESPACE/NAME.
	Name string
	// Path is empty for an object that was not found.
	Path string
	Line int
	// Build names the overlay or the release that gives the object, if one does.
	Build string
}

// Part is the infrastructure, the control plane or a worker class.
type Part struct {
	Title          string
	Templates      []*Template
	HasHealthCheck bool
}

// Template is one of a part's templates.
type Template struct {
	Object
	Part       *Part
	Role, Kind string
	// Gap says why the template cannot be used, or is empty.
	Gap string
}

// Cluster is a Cluster of the class.
type Cluster struct {
	Object
	Version string
}

// describer holds what the sections of one description share.
type describer struct {
	class       *analysis.Class
	credentials credential.Set
	templates   map[*model.Slot]*Template
}

// Of describes a class. Its copies, such as those of other overlays, add their Clusters.
func Of(a *analysis.Analysis, copies []*build.Object) Class {
	object := copies[0]
	d := &describer{class: a.Class(object), templates: map[*model.Slot]*Template{}}
	d.credentials.AddOwn(a, object)
	described := Class{Object: locate(object), APIVersion: object.APIVersion, Parts: d.parts(), Notes: d.notes()}
	for _, version := range manifest.List(object.Value, manifest.P("spec.kubernetesVersions")) {
		described.KubernetesVersions = append(described.KubernetesVersions, d.shown(manifest.String(version, nil)))
	}
	described.Patches = d.patches()
	described.Variables = d.variables(described.Patches)
	for _, class := range copies {
		for _, user := range a.Users(class) {
			cluster := Cluster{locate(user), d.shown(manifest.String(user.Value, manifest.P("spec.topology.version")))}
			if !slices.Contains(described.Clusters, cluster) {
				described.Clusters = append(described.Clusters, cluster)
			}
		}
	}
	return described
}

// shown returns a text of the class as its author wrote it, less any credential.
func (d *describer) shown(written string) string {
	return placeholder.Restore(d.credentials.InLines(written))
}

func locate(object *build.Object) Object {
	at := object.KeyOrigin(manifest.P("kind"))
	located := Object{Name: NameOf(object), Path: at.File.Path, Line: at.File.Lines().Position(at.KeySpan().Start).Line}
	if unit := object.Unit; unit.IsBuilt() {
		located.Build = fmt.Sprintf("%s %q", unit.Noun, unit.Name)
	}
	return located
}

func (d *describer) parts() []*Part {
	checks := func(hub model.HubPath) bool { return d.class.View.Has(hub.Child("healthCheck")) }
	parts := []*Part{
		d.part("Infrastructure", model.ClusterPart, "", false),
		d.part("Control plane", model.ControlPlanePart, "", checks(model.Hub("spec.controlPlane"))),
	}
	for _, worker := range d.class.Workers {
		title := fmt.Sprintf("%s class %q", worker.TopologyPart.Kind(), d.shown(worker.Name))
		parts = append(parts, d.part(title, worker.TopologyPart, worker.Name, checks(worker.Hub())))
	}
	return parts
}

func (d *describer) part(title string, of model.TopologyPart, worker string, hasHealthCheck bool) *Part {
	part := &Part{Title: title, HasHealthCheck: hasHealthCheck}
	for _, slot := range d.class.Slots {
		if slot.TopologyPart != of || slot.Worker != worker {
			continue
		}
		template := &Template{Part: part, Role: string(slot.Role), Kind: d.shown(slot.Kind), Gap: d.shown(d.class.Gaps[slot])}
		if found := d.class.Templates[slot]; found != nil {
			template.Object = locate(found)
		}
		template.Name = d.shown(slot.Name)
		part.Templates, d.templates[slot] = append(part.Templates, template), template
	}
	return part
}

func (d *describer) notes() (notes []string) {
	if result := d.class.Outcome; !result.IsChecked() {
		notes = append(notes, "The class cannot generate objects, since "+d.shown(result.Detail)+".")
	}
	if d.class.DiscoversVariables() {
		notes = append(notes, "A runtime extension adds variables that are not listed.")
	}
	if slices.ContainsFunc(d.class.Patches, func(patch *model.Patch) bool { return patch.External }) {
		notes = append(notes, "An external patch may read any variable, and write any field.")
	}
	if !d.class.Inputs().Complete {
		notes = append(notes, "A Go template does not parse, or takes all variables at once, so more patches may read a variable.")
	}
	return notes
}
