package kustomize

import (
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// patch is a merge patch or a JSON patch. One of several documents without a target is a patch of its own.
type patch struct {
	// Patch holds the text, even if that is in a file.
	types.Patch
	// body leads into the text, and file is the file that holds nothing but patches, or nil for an inline one.
	body origin.Finder
	file *workspace.File
	// value is the text's value with its placeholders as written: a mapping, a list of operations, or nil if it is neither.
	value func() any
}

func (l *loader) loadMergePatch(in *layer, entry string, at origin.Finder) {
	// The entry is a bare string, so it stands for the path or the patch of a full one.
	whole := func(manifest.Path) origin.Origin { return at(nil) }
	if isInline(entry) {
		l.loadPatch(in, types.Patch{Patch: entry}, whole, "patch")
	} else {
		l.loadPatch(in, types.Patch{Path: entry}, whole, "patch")
	}
}

// loadPatch loads an entry whose inline text is under inlineKey.
func (l *loader) loadPatch(in *layer, entry types.Patch, at origin.Finder, inlineKey string) {
	if (entry.Path == "") == (strings.TrimSpace(entry.Patch) == "") {
		l.report(origin.Failure(at(nil), "a patch needs either path or %s, and not both", inlineKey))
		return
	}
	var file *workspace.File
	content := entry.Patch
	if entry.Path != "" {
		if file = l.open(in, entry.Path, at.Under("path")); file == nil {
			return
		}
		content, l.tree.Patches = file.Text, append(l.tree.Patches, file)
	}
	spans := manifest.DocumentsIn(content)
	if len(spans) > 1 && entry.Target != nil {
		l.report(origin.Failure(at.At("target"), "Kustomize refuses a target for a patch of several documents; give each its own entry"))
	}
	for i, span := range spans {
		p := &patch{Patch: types.Patch{Patch: span.In(content), Target: entry.Target, Options: entry.Options}, file: file}
		if p.body = at.Under(inlineKey).Embedded(i); file != nil {
			p.body = origin.InDocument(file, span, 0)
		}
		if err := withinLimits(p.Patch.Patch); err != nil {
			l.report(origin.Failure(p.body(nil), "this patch cannot be read: %s", plainly(err)))
			continue
		}
		p.value = sync.OnceValue(func() any { return verbatimValue(p.Patch.Patch) })
		l.add(in, &step{stage: patchStage, at: at, patch: p})
	}
}

func verbatimValue(document string) any {
	for _, parsed := range manifest.Parse(document, placeholder.Values{Verbatim: true}).Documents {
		return parsed.Value
	}
	return nil
}

// operation is one of a JSON patch's.
type operation struct {
	op         string
	path, from manifest.Path
}

func (p *patch) operations() (operations []operation) {
	for _, written := range manifest.List(p.value(), nil) {
		field := func(key string) string { return manifest.String(written, manifest.Path{key}) }
		operations = append(operations, operation{field("op"), manifest.ParsePointer(field("path")), manifest.ParsePointer(field("from"))})
	}
	return operations
}

func (p *patch) isJSON() bool { return manifest.List(p.value(), nil) != nil }

// field returns a string of a merge patch.
func (p *patch) field(dotted string) string { return manifest.String(p.value(), manifest.P(dotted)) }

// writes returns the fields that a patch may write. A merge patch replaces a list whole.
func (p *patch) writes() (paths []manifest.Path) {
	for _, o := range p.operations() {
		if o.path.Last() == "-" || manifest.IsIndex(o.path.Last()) {
			o.path = o.path.Parent()
		}
		if paths = append(paths, o.path); o.op == "move" {
			paths = append(paths, o.from)
		}
	}
	var visit func(value any, path manifest.Path)
	visit = func(value any, path manifest.Path) {
		fields := manifest.Map(value, nil)
		if len(fields) == 0 || fields[directive] != nil {
			paths = append(paths, path)
			return
		}
		for _, key := range manifest.Keys(fields) {
			if child := path.Child(key); !isIdentity(child) {
				visit(fields[key], child)
			}
		}
	}
	if fields := manifest.Map(p.value(), nil); len(fields) > 0 && fields[directive] == nil {
		visit(fields, nil)
	}
	return paths
}

// directive is the key by which a merge patch deletes or replaces a mapping.
const directive = "$patch"

var identityPaths = []manifest.Path{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}}

// isIdentity reports whether a field of a merge patch only says which object it is for.
func isIdentity(path manifest.Path) bool { return slices.ContainsFunc(identityPaths, path.Equal) }

// unreadable explains a patch that is not YAML.
func (p *patch) unreadable(cause error) origin.Problem {
	if p.file != nil && templated.MatchString(p.Patch.Patch) && verbatimValue(placeholder.Expand(p.Patch.Patch, p.file.Values).Text) != nil {
		return origin.Omission(p.body(nil), ledger.Template, "this patch is YAML only once its placeholders are substituted", pipeRemedy)
	}
	if p.file != nil {
		start := strings.Index(p.file.Text, p.Patch.Patch)
		return syntaxFailure(p.file, origin.Parsed(p.file), text.Span{Start: start, End: start + len(p.Patch.Patch)}, cause)
	}
	at, parsed := p.body(nil), manifest.Parse(p.Patch.Patch, placeholder.Values{Verbatim: true})
	if len(parsed.Problems) == 0 || parsed.Documents[0].HoldsSecret() {
		return origin.Failure(at, "this is neither a merge patch nor a list of JSON patch operations")
	}
	problem := parsed.Problems[0]
	if host := at.Locate(); host.Found && host.Node.Kind == manifest.Scalar {
		if start := strings.Index(host.Node.Text, p.Patch.Patch); start >= 0 {
			at = origin.AtSpan(at.File, host.Node.SpanOf(start+problem.Span.Start, start+problem.Span.End))(nil)
		}
	}
	return origin.Failure(at, "%s", problem.Message)
}
