package helm

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Output is what one template prints.
type Output struct {
	// File has the documents and their objects as they are printed. Its spans are no author's.
	*manifest.File
	// Template is nil if it lies in an archive.
	Template *workspace.File

	// name is Helm's name for the template.
	name string
}

// Object is a rendered object.
type Object struct {
	*manifest.Object
	// File is its template, or nil if that lies in an archive.
	File *workspace.File
	// Unknown lists the fields that the values which are lacking may switch on.
	Unknown []manifest.Path
	// Blanks lists the mappings that come whole from the values with an entry left empty. The user fills them in, and may add keys.
	Blanks []manifest.Path

	// template is Helm's name for the template, and document the object's place among those of its output.
	template string
	document int
	// rendered is the value before anything in it was made unknown.
	rendered map[string]any
	// origins keeps each place that was asked for, as a func() origin.Origin.
	origins sync.Map
}

// collect reads the output of each template.
func (r *Rendering) collect(printed map[string]string) {
	broken := map[string]bool{}
	for _, name := range manifest.Keys(printed) {
		if path.Base(name) == "NOTES.txt" || strings.TrimSpace(printed[name]) == "" {
			continue
		}
		output := &Output{File: manifest.Parse(printed[name], verbatim), name: name}
		if file := r.templates[name].file; file != nil {
			output.Template = file.WithText()
		}
		if r.Outputs = append(r.Outputs, output); firstFault(output.File) != nil {
			broken[name] = true
		}
	}
	withUnknowns := r.runWithUnknowns(broken)
	for _, output := range r.Outputs {
		// An empty value may be all that keeps a line from being YAML.
		if other := withUnknowns(output.name); other.Text != "" && firstFault(other) == nil {
			output.File = other
		}
		if fault := firstFault(output.File); fault != nil {
			r.fail(r.explainOutput(output.name, output.File, *fault))
		}
	}
}

// Printed returns every object of the release, whoever's it is, as it is printed.
func (r *Rendering) Printed() (objects []*manifest.Object) {
	for _, output := range r.Outputs {
		objects = append(objects, output.Objects...)
	}
	return objects
}

// Objects returns some of the printed objects, with what lacking values leave unknown, and ready to be traced.
// It may take another run of their templates, so a caller asks once for all that it wants.
func (r *Rendering) Objects(isWanted func(*manifest.Object) bool) (objects []*Object) {
	templates := map[string]bool{}
	for _, output := range r.Outputs {
		if slices.ContainsFunc(output.Objects, isWanted) {
			templates[output.name] = true
		}
	}
	withUnknowns := r.runWithUnknowns(templates)
	for _, output := range r.Outputs {
		other := withUnknowns(output.name)
		for _, written := range output.Objects {
			if isWanted(written) {
				objects = append(objects, r.newObject(output, written, other))
			}
		}
	}
	return objects
}

// firstFault passes over a key that is set twice, which Helm accepts.
func firstFault(parsed *manifest.File) *manifest.Problem {
	if at := slices.IndexFunc(parsed.Problems, func(p manifest.Problem) bool { return p.Kind != manifest.DuplicateKey }); at >= 0 {
		return &parsed.Problems[at]
	}
	return nil
}

func (r *Rendering) newObject(from *Output, written *manifest.Object, withUnknowns *manifest.File) *Object {
	object := &Object{Object: written, File: from.Template, template: from.name, rendered: written.Value}
	object.document = slices.Index(withContent(written.Document.File), written.Document)
	if r.LacksValues {
		r.markUnknowns(object, withUnknowns)
	}
	manifest.WalkUnknown(object.Value, nil, func(path manifest.Path, value string) {
		if placeholder.IsWhollyUnknown(value) {
			object.Untyped = append(object.Untyped, slices.Clone(path))
		}
	})
	slices.SortFunc(object.Untyped, slices.Compare)
	return object
}

func withContent(parsed *manifest.File) []*manifest.Document {
	return slices.DeleteFunc(slices.Clone(parsed.Documents), func(d *manifest.Document) bool { return d.Value == nil })
}

// counterpart returns what stands in an object's place in another output of its template, or nil.
func (o *Object) counterpart(other *manifest.File) any {
	if documents := withContent(other); len(documents) == len(withContent(o.Document.File)) {
		return documents[o.document].Value
	}
	return nil
}
