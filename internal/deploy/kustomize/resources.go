package kustomize

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// sourceAnnotation follows an object through a build, whatever its name becomes. Its value is a step's order and the object's index
// in that step. JSON patches keep annotations with this prefix, and it is taken off the result.
const sourceAnnotation = "internal.config.kubernetes.io/capi-ls-source"

// orderMark stands for the step's order in the text of a file, which is prepared once for all the steps that name it.
const orderMark = "capi-ls-order"

// Source is an object as a file or a generator gives it to a build.
type Source struct {
	APIVersion, Kind, Name, Namespace string
	// At leads into the object's text.
	At origin.Finder
	// File is nil for a generator's object.
	File *workspace.File
	// IsPartial marks a generator of which a file is missing.
	IsPartial bool

	// node is dropped once it is printed.
	node *yaml.RNode
	// text is what the library gets, with sourceAnnotation.
	text string
}

// resourceFile is a file as Kustomize reads it, less the documents that it refuses.
type resourceFile struct {
	sources  []*Source
	problems []origin.Problem
	// lacksCRDs marks a file of whose CRDs only the metadata is kept. They are large, and the library is slow to read them.
	lacksCRDs bool
}

func resourcesIn(file *workspace.File) *resourceFile {
	return workspace.Derive(file, func(file *workspace.File) *resourceFile { return readResourceFile(file, false) })
}

type wholeResourceFile struct{ *resourceFile }

func readWholeResourceFile(file *workspace.File) wholeResourceFile {
	return wholeResourceFile{readResourceFile(file, true)}
}

// mayLookIntoCRD reports whether a step could fail for want of a CRD's spec. A merge patch cannot.
func (s *step) mayLookIntoCRD() bool {
	isForCRD := func(kind string) bool { return matchesPattern(kind, "CustomResourceDefinition") }
	switch {
	case s.patch != nil && s.patch.Target != nil:
		return s.patch.isJSON() && isForCRD(s.patch.Target.Kind)
	case s.replacement != nil:
		return s.replacement.Source != nil && isForCRD(s.replacement.Source.Kind) ||
			slices.ContainsFunc(s.replacement.Targets, func(t *types.TargetSelector) bool {
				return t != nil && t.Select != nil && isForCRD(t.Select.Kind)
			})
	}
	return s.variable != nil && isForCRD(s.variable.ObjRef.Kind)
}

var topLevelSpec = regexp.MustCompile(`(?m)^spec:\s*$`)

// withoutSpec returns a CRD up to its spec, if all that names it comes before that.
func withoutSpec(document string) (head string, cut bool) {
	if at := topLevelSpec.FindStringIndex(document); at != nil && manifest.IsCRD(document[:at[0]]) {
		head = document[:at[0]]
	}
	return head, strings.Contains(head, "\nmetadata:") && strings.Contains(head, "apiVersion:")
}

func readResourceFile(file *workspace.File, withCRDs bool) *resourceFile {
	r := &resourceFile{}
	for _, span := range manifest.DocumentsIn(file.Text) {
		document := span.In(file.Text)
		if !withCRDs && manifest.IsCRD(document) {
			if head, cut := withoutSpec(document); cut && yaml.Unmarshal([]byte(document), new(yaml.Node)) == nil {
				document, r.lacksCRDs = head, true
			}
		}
		read := readResources(document)
		if read.err != nil && strings.Contains(document, "${") {
			// What is YAML only after substitution must be substituted before it is built.
			if substituted := readResources(placeholder.Expand(document, file.Values).Text); substituted.err == nil {
				read = substituted
			}
		}
		switch {
		case read.err != nil && templated.MatchString(document) && !file.IsParsed():
			r.problems = append(r.problems, origin.Omission(origin.AtSpan(file, span)(nil), ledger.Template,
				"it is a template, which must be rendered before Kustomize can read it", pipeRemedy))
		case read.err != nil:
			r.problems = append(r.problems, syntaxFailure(file, origin.Parsed(file), span, read.err))
		case read.repeatedKey != "":
			r.problems = append(r.problems, syntaxFailure(file, origin.Parsed(file), span, fmt.Errorf("%q is set twice", read.repeatedKey)))
		}
		for i, source := range read.sources {
			source.File, source.At = file, origin.InDocument(file, span, i)
			// An object whose annotations are no mapping goes unmarked, and is found by its name.
			_ = source.node.PipeE(yaml.SetAnnotation(sourceAnnotation, orderMark+"/"+strconv.Itoa(len(r.sources))))
			source.text, source.node = source.node.MustString(), nil
			r.sources = append(r.sources, source)
		}
	}
	return r
}

// readDocument is the objects of one document, of which a List has several.
type readDocument struct {
	sources     []*Source
	repeatedKey string
	err         error
}

var factory = sync.OnceValue(func() *resource.Factory { return provider.NewDefaultDepProvider().GetResourceFactory() })

func readResources(document string) (read readDocument) {
	defer func() {
		if cause := recover(); cause != nil { // the library panics on some YAML that is no mapping
			read = readDocument{err: fmt.Errorf("it is not a Kubernetes object")}
		}
	}()
	if read.err = withinLimits(document); read.err != nil {
		return read
	}
	var nodes []*yaml.RNode
	if nodes, read.err = factory().RNodesFromBytes([]byte(document)); read.err != nil {
		return read
	}
	for _, node := range nodes {
		read.tidy(node.YNode())
		read.sources = append(read.sources, &Source{
			APIVersion: node.GetApiVersion(), Kind: node.GetKind(), Name: node.GetName(), Namespace: node.GetNamespace(), node: node,
		})
	}
	return read
}

// tidy makes a node safe to print and to read again. The printer does not keep every block of text as it is, and quotes do.
// Of a key that is set twice the last value stays, so that the rest of the object can be built.
func (r *readDocument) tidy(node *yaml.Node) {
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	if node.Kind == yaml.ScalarNode && (node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || strings.Contains(node.Value, "\n")) {
		node.Style = yaml.DoubleQuotedStyle
	}
	if node.Kind != yaml.ScalarNode {
		node.Style &^= yaml.FlowStyle
	}
	if node.Kind == yaml.MappingNode {
		seen := make(map[string]bool, len(node.Content)/2)
		for i := len(node.Content) - 2; i >= 0; i -= 2 {
			if key := node.Content[i].Value; seen[key] {
				r.repeatedKey, node.Content = key, slices.Delete(node.Content, i, i+2)
			} else {
				seen[key] = true
			}
		}
	}
	for _, child := range node.Content {
		r.tidy(child)
	}
}

// json returns the object as it is written.
func (s *Source) json() ([]byte, error) {
	if s.node != nil {
		return s.node.MarshalJSON()
	}
	return manifest.ToJSON(s.text)
}

// sources returns the objects that a step brings into a build.
func (s *step) sources() []*Source {
	switch {
	case s.file != nil:
		return resourcesIn(s.file).sources
	case s.generator != nil:
		return []*Source{s.generator.source}
	}
	return nil
}

// WithWrittenData returns a Secret with its values, if those are still as its file has them, and otherwise nil. A fault in such a value
// lies on a line that every report knows to hide, which does not hold for a generator's file or for a patch.
func (r *Resource) WithWrittenData() *Resource {
	written, _ := manifest.ToValue(r.Source.text) // a generator's has none
	var built map[string]any
	_ = utiljson.Unmarshal(r.withData, &built) // it was encoded by convert
	for _, field := range []manifest.Path{{"data"}, {"stringData"}} {
		if !reflect.DeepEqual(manifest.Map(written, field), manifest.Map(built, field)) {
			return nil
		}
	}
	whole := *r
	whole.JSON, whole.value = r.withData, func() map[string]any { return built }
	return &whole
}

// HiddenData returns what gives, for a key of a Secret, a text that differs whenever the key's value may. It must never be shown.
func (b *Build) HiddenData(r *Resource) func(key string) string {
	if r.Kind != "Secret" {
		return func(string) string { return "" }
	}
	var shared strings.Builder
	for _, s := range b.stepsAround(r) {
		if s.patch != nil && s.patch.maySelect(r) {
			shared.WriteString(s.patch.Patch.Patch)
		}
	}
	if g := r.from.generator; g != nil {
		fmt.Fprint(&shared, g.args.LiteralSources)
		for _, name := range manifest.Keys(g.files) {
			shared.WriteString(g.files[name].Text)
		}
	}
	written, _ := manifest.ToValue(r.Source.text) // a generator's has none
	return func(key string) string {
		data, _ := manifest.Get(written, manifest.Path{"data", key})
		plain, _ := manifest.Get(written, manifest.Path{"stringData", key})
		return fmt.Sprint(shared.String(), data, plain)
	}
}
