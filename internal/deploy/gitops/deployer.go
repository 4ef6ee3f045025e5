// Package gitops is what Flux and Argo CD have in common: the objects that deploy, the folders and the charts that they name, and the
// variables and the values that go into those.
//
// It builds nothing, and knows nothing of Cluster API.
package gitops

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// The tools.
const (
	Flux   = "Flux"
	ArgoCD = "Argo CD"
)

// The kinds of Deployer.
const (
	Kustomization  = "Kustomization"
	HelmRelease    = "HelmRelease"
	Application    = "Application"
	ApplicationSet = "ApplicationSet"
)

// Deployer is an object that makes a tool apply others. It never changes once it is read.
type Deployer struct {
	Tool                  string
	Kind, Name, Namespace string
	// Value is the object, and At leads into its text.
	Value map[string]any
	At    origin.Finder

	Deployments []*Deployment
	Releases    []*Release
	// Generated are the Applications of an ApplicationSet. IsOpen marks one that makes others too, and IsFailing one that is stopped.
	Generated         []*Deployer
	IsOpen, IsFailing bool
	// Source is the Flux source that the folder or the chart comes from.
	Source SourceReference

	// Inputs are the files that were read for it, besides the one that holds it.
	Inputs []*workspace.File
	// Unseen is what it names or sets, and whose effect we cannot work out.
	Unseen   []Unseen
	Problems []origin.Problem
	// Credentials are the texts among an ApplicationSet's parameters that must not be shown, wherever they end up.
	Credentials []string
}

// Label names the deployer in a message.
func (d *Deployer) Label() string { return fmt.Sprintf("%s %q", d.Kind, placeholder.Restore(d.Name)) }

// Differs reports whether two deployers have different specs.
func (d *Deployer) Differs(other *Deployer) bool {
	return d != other && !reflect.DeepEqual(d.Value["spec"], other.Value["spec"])
}

// Deployment is a folder that a tool builds and applies, with what the tool changes on the way.
type Deployment struct {
	// Path is the folder, from the top of some repository.
	Path  string
	Edits kustomize.Edits
	// Place is that of its source among an Application's.
	Place int
	// IsOwnRepository marks a source that is known to be the repository that describes it.
	IsOwnRepository bool
	// MayBeChart marks an Argo CD source that is a release instead, if its folder holds a chart.
	MayBeChart bool
	// IsPlugin marks a folder that a program renders.
	IsPlugin bool
	// DefaultNamespace is given to the objects that have none.
	DefaultNamespace string
	// PostBuild is nil unless the tool is Flux.
	PostBuild *PostBuild
	Metadata  Metadata
}

// DestinationNamespace is where an Application gives its DefaultNamespace.
var DestinationNamespace = manifest.P("spec.destination.namespace")

// Metadata is Flux's commonMetadata, which goes on every object after all else. The zero value has none.
type Metadata struct {
	Labels, Annotations map[string]string
	At                  origin.Finder
}

// On returns an object with the metadata. The object itself is not changed.
func (m Metadata) On(object *manifest.Object) *manifest.Object {
	metadata := maps.Clone(manifest.Map(object.Value, manifest.Path{"metadata"}))
	if len(m.Labels)+len(m.Annotations) == 0 || metadata == nil {
		return object
	}
	for field, pairs := range map[string]map[string]string{"labels": m.Labels, "annotations": m.Annotations} {
		merged := map[string]any{}
		maps.Copy(merged, manifest.Map(metadata, manifest.Path{field}))
		for key, value := range pairs {
			merged[key], metadata[field] = Unknown(value), merged
		}
	}
	marked := *object
	marked.Value = maps.Clone(object.Value)
	marked.Value["metadata"] = metadata
	return &marked
}

// Origin returns the place that gives a field of an object, if the metadata does.
func (m Metadata) Origin(path manifest.Path) (at origin.Origin, gives bool) {
	if len(path) == 3 && path[0] == "metadata" {
		_, gives = map[string]map[string]string{"labels": m.Labels, "annotations": m.Annotations}[path[1]][path[2]]
	}
	if gives {
		at = m.At(path[1:])
	}
	return at, gives
}

// Decode fills a typed field from a JSON value. What does not fit is left empty, as the tool's own schema would refuse the object.
func Decode[T any](object map[string]any, path manifest.Path, into *T) {
	if value, found := manifest.Get(object, path); found {
		_ = json.Unmarshal([]byte(Encode(value)), into)
	}
}

// Encode returns a value as JSON. Unlike manifest.JSON, it keeps the stand-ins of what is unknown.
func Encode(value any) string {
	encoded, _ := json.Marshal(value) // it was decoded from YAML or JSON
	return string(encoded)
}

// EachObject visits the objects of a file, as they are written.
func EachObject(file *workspace.File, visit func(*manifest.Object, origin.Finder)) {
	items := map[*manifest.Document]int{}
	for _, object := range manifest.Parse(file.Text, placeholder.Values{Verbatim: true}).Objects {
		visit(object, origin.InDocument(file, object.Document.Span, items[object.Document]))
		items[object.Document]++
	}
}

// StringsOf returns what reads the strings of an object, with Unknown applied.
func StringsOf(object map[string]any) func(dotted string) string {
	return func(dotted string) string { return Unknown(manifest.String(object, manifest.P(dotted))) }
}

// Unknown makes stand-ins of the placeholders that something unseen will substitute in a value.
// It leaves a script as it is, in which ${x} is more likely the shell's.
func Unknown(value string) string {
	if strings.Contains(value, "${") && !strings.ContainsAny(value, " \n") {
		return unknownIn(value)
	}
	return value
}

func unknownIn(value string) string {
	return placeholder.Expand(value, placeholder.Values{DistrustDefaults: true}).Text
}
