// Package render writes the objects that a Cluster generates as YAML, the same bytes every time.
//
// It does no I/O, and knows nothing of rules.
package render

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Output is a rendered Cluster.
type Output struct {
	YAML string
	// Notes say what could not be applied, and why.
	Notes []string
	// Failed marks a Cluster that a real topology controller would fail on.
	Failed bool
	// HidesCredentials marks YAML that is not what a cluster would get.
	HidesCredentials bool
	// Err says why nothing could be rendered.
	Err error
}

// Options adjust the output.
type Options struct {
	// Explain puts a comment on each patched field, which names the patch and its file and line.
	Explain bool
	// ShowSecrets prints credentials too.
	ShowSecrets bool
}

// Cluster renders one Cluster.
func Cluster(a *analysis.Analysis, cluster *build.Object, options Options) Output {
	simulation := a.Simulate(cluster)
	r := renderer{analysis: a, class: simulation.Class, cluster: cluster, Options: options}
	r.credentials.Add(a, cluster)
	if r.credentials.AddGenerated(simulation.Class, simulation.Result); !simulation.IsChecked() {
		return Output{Err: errors.New(r.sentence(simulation.Detail))}
	}
	var out bytes.Buffer
	if unit := cluster.Unit; r.Explain && unit.IsBuilt() {
		fmt.Fprintf(&out, "# Cluster %q of %s %q\n", cluster.Name, unit.Noun, unit.Name)
	}
	for _, object := range simulation.Objects {
		if object.Empty {
			r.note("the %s is left out: its template, %s %q, cannot be used, since %s",
				object.Kind(), object.Slot.Kind, object.Slot.Name, r.class.Gaps[object.Slot])
			continue
		}
		for _, fault := range a.AdmitGenerated(object, object.Value).Faults() {
			r.Failed = r.Failed || !object.External
			r.note("the %s would be refused at %s; `capi-ls check` says why", object.Kind(), fault.Path)
		}
		out.WriteString("---\n")
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		if err := errors.Join(encoder.Encode(r.node(object, r.shown(object.Value), nil)), encoder.Close()); err != nil {
			return Output{Err: err}
		}
	}
	for _, event := range simulation.Events {
		r.noteEvent(event)
	}
	for _, operation := range r.class.Operations() {
		if r.class.Refused[operation] {
			r.Failed = true
			r.note("%s is not applied: a cluster refuses the class because of it", r.origin(operation.Patch, operation))
		}
	}
	r.YAML = placeholder.Restore(out.String())
	return r.Output
}

type renderer struct {
	Output
	analysis *analysis.Analysis
	class    *analysis.Class
	cluster  *build.Object
	Options
	credentials credential.Set
}

func (r *renderer) shown(object map[string]any) any {
	if r.ShowSecrets {
		return object
	}
	shown, isHidden := r.credentials.Shown(object, nil)
	r.HidesCredentials = r.HidesCredentials || isHidden
	return shown
}

func (r *renderer) sentence(note string) string {
	return placeholder.Restore(r.credentials.InMessage(note, false))
}

func (r *renderer) note(format string, args ...any) {
	if note := r.sentence(fmt.Sprintf(format, args...)); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

func (r *renderer) noteEvent(event topology.Event) {
	origin, kind := r.origin(event.Patch, event.Operation), event.Object.Slot.Kind
	r.Failed = r.Failed || r.analysis.Fails(event)
	switch event.Kind {
	case topology.MissingPath:
		r.note("%s is not applied: the %s has no %s", origin, kind, event.Path.Pointer())
	case topology.VariableUnset:
		r.note("%s is not applied: %s is not set", origin, event.Path)
	case topology.TemplateFails, topology.NotYAML, topology.PastLimit:
		r.note("%s is not applied: %s", origin, event.Detail)
	case topology.Uncertain:
		r.note("%s is not applied, or not with certainty: %s", origin, event.Detail)
	case topology.PrintsNoValue, topology.PrintsExponent, topology.NotBoolean, topology.Overwrites: // the output shows these
	}
}

// origin names a patch, with its file as seen from the Cluster's, so that the text does not depend on the working directory.
func (r *renderer) origin(patch *model.Patch, operation *model.Operation) string {
	path := patch.Path
	if operation != nil {
		path = operation.Path
	}
	return fmt.Sprintf("patch %q (%s)", patch.Name, r.lineOf(r.class.Object.KeyOrigin(path)))
}

func (r *renderer) lineOf(written build.Origin) string {
	name := written.File.Path
	if relative, err := filepath.Rel(filepath.Dir(r.cluster.Unit.File.Path), name); err == nil {
		name = filepath.ToSlash(relative)
	}
	return fmt.Sprintf("%s:%d", strings.ReplaceAll(name, "\n", " "), written.File.Lines().Position(written.KeySpan().Start).Line)
}

func (r *renderer) node(object *topology.Object, value any, path manifest.Path) *yaml.Node {
	switch value := value.(type) {
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range manifest.Keys(value) {
			name, child := scalar(key), r.node(object, value[key], path.Child(key))
			if comment := r.comment(object, path.Child(key)); len(child.Content) > 0 {
				name.LineComment = comment
			} else {
				child.LineComment = comment
			}
			node.Content = append(node.Content, name, child)
		}
		return node
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for i, item := range value {
			child := r.node(object, item, path.Index(i))
			if comment := r.comment(object, path.Index(i)); len(child.Content) > 0 {
				child.HeadComment = comment
			} else {
				child.LineComment = comment
			}
			node.Content = append(node.Content, child)
		}
		return node
	}
	return scalar(value)
}

func scalar(value any) *yaml.Node {
	s, isString := value.(string)
	if !isString {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: manifest.JSON(value)}
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s}
	if restored := placeholder.Restore(s); restored != s && !strings.HasPrefix(restored, "${") && !strings.Contains(s, "\n") {
		node.Value = restored // what a chart leaves unknown is described in words, which may need quotes
	}
	if typed, err := manifest.ParseValue(s); err == nil && manifest.TypeName(typed) == "boolean" { // kubectl reads YAML 1.1
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func (r *renderer) comment(object *topology.Object, path manifest.Path) string {
	if !r.Explain || object == nil || object.Slot == nil {
		return ""
	}
	for _, write := range slices.Backward(object.Writes) {
		if write.Operation.Op != "remove" && write.Path.Equal(object.ToTemplate(path)) {
			return r.origin(write.Operation.Patch, write.Operation)
		}
	}
	return r.overlayComment(object, path)
}

// overlayComment names the entry of a build that wrote a scalar into the object's template.
func (r *renderer) overlayComment(object *topology.Object, path manifest.Path) string {
	template, inTemplate := r.class.Templates[object.Slot], object.ToTemplate(path)
	if template == nil || !template.Unit.IsBuilt() || !inTemplate.Under(contract.TemplateSpec) {
		return ""
	}
	value, _ := manifest.Get(object.Value, path)
	given, _ := manifest.Get(template.Value, inTemplate)
	if value == nil || len(manifest.Segments(value)) > 0 || !reflect.DeepEqual(value, given) {
		return ""
	}
	written := template.Origin(inTemplate)
	if written.Written == template.Source() {
		return ""
	}
	return fmt.Sprintf("%s %q (%s)", template.Unit.Noun, template.Unit.Name, r.lineOf(written))
}

// Objects returns some objects as their build gives them. With Explain, a comment names the build and the file of each.
func Objects(a *analysis.Analysis, objects []*build.Object, options Options) Output {
	r, out := renderer{Options: options}, &bytes.Buffer{}
	for _, object := range objects {
		r.credentials = credential.Set{}
		r.credentials.Add(a, object)
		out.WriteString("---\n")
		if r.Explain {
			name, _ := filepath.Rel(filepath.Dir(object.Unit.File.Path), object.File.Path) // both are absolute
			fmt.Fprintf(out, "# Of %s %q, from %q\n", object.Unit.Noun, object.Unit.Name, filepath.ToSlash(name))
		}
		encoder := yaml.NewEncoder(out)
		encoder.SetIndent(2)
		_ = errors.Join(encoder.Encode(r.node(nil, r.shown(object.Value), nil)), encoder.Close()) // it was read from YAML
	}
	r.YAML = placeholder.Restore(out.String())
	return r.Output
}
