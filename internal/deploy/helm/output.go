package helm

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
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
	broken, size := map[string]bool{}, 0
	for _, name := range manifest.Keys(printed) {
		if strings.HasSuffix(name, "NOTES.txt") || strings.TrimSpace(printed[name]) == "" {
			continue
		}
		if size += len(printed[name]); size > manifest.MaxFileSize {
			r.fail(stopped(r.failureAt(call{name, 1}, "", "").At, fmt.Sprintf("it prints more than %d MiB", manifest.MaxFileSize>>20)))
			return
		}
		output := &Output{File: parseOutput(printed[name]), name: name}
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
		other := withUnknowns(output.name)
		if other.Text != "" && firstFault(other) == nil {
			output.File = other
		}
		if fault := firstFault(output.File); fault != nil {
			problem := r.explainOutput(output.name, output.File, *fault)
			if r.LacksValues && other.Text == "" && problem.Kind == origin.Failed {
				problem = origin.Omission(problem.At, ledger.NotBuilt, "it is no YAML without the values that the chart leaves to its user",
					GiveValues)
			}
			r.fail(problem)
		}
		r.reportJoined(output)
	}
}

// reportJoined reports documents with no separator between them. Helm takes them for one, in which the last of each key wins.
func (r *Rendering) reportJoined(output *Output) {
	for _, fault := range output.Problems {
		startsLine := text.LineStart(output.Text, fault.Span.Start) == fault.Span.Start
		if fault.Kind != manifest.DuplicateKey || fault.Span.In(output.Text) != "kind" || !startsLine {
			continue
		}
		between := output.Text[fault.First.Start:fault.Span.Start]
		if !strings.Contains(between, "\nmetadata:") {
			continue
		}
		advice := "put a line `---` between them"
		if strings.Contains(between, "---\n") {
			advice = "an action trims the line break before `---`"
		}
		problem, _ := r.atOutput(output.name, output.File, fault.Span.Start,
			"two documents run together here, so Helm loses the first; "+advice)
		r.fail(problem)
		return
	}
}

// parseOutput cuts a template's output into documents as Helm does, which is not as YAML does.
func parseOutput(printed string) *manifest.File {
	documents := releaseutil.SplitManifests(printed)
	names := manifest.Keys(documents)
	sort.Sort(releaseutil.BySplitManifestsOrder(names))
	var joined strings.Builder
	for _, name := range names {
		joined.WriteString("---\n" + documents[name] + "\n")
	}
	return manifest.Parse(joined.String(), verbatim)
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
	object := r.traceable(from, written, written.Value)
	if r.LacksValues {
		r.markUnknowns(object, withUnknowns)
	}
	object.Object = object.Unquoted()
	return object
}

// traceable is given the object's value as it was printed.
func (r *Rendering) traceable(from *Output, object *manifest.Object, printed map[string]any) *Object {
	document := slices.Index(withContent(from.File), object.Document)
	return &Object{Object: object, File: from.Template, template: from.name, document: document, rendered: printed}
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
