package classify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// carrier is a kind that applies the manifests inside it as they stand. Other kinds hold patterns, fragments or templates.
type carrier struct {
	group, kind string
	// manifests is where it keeps them. unless is a field by which it would change them first.
	manifests, unless string
}

var carriers = []carrier{
	{"kubernetes.crossplane.io", "Object", "spec.forProvider.manifest", "spec.references.*.patchesFrom"},
	{"kubernetes.m.crossplane.io", "Object", "spec.forProvider.manifest", "spec.references.*.patchesFrom"},
	{"work.open-cluster-management.io", "ManifestWork", "spec.workload.manifests.*", ""},
	{"work.open-cluster-management.io", "ManifestWorkReplicaSet", "spec.manifestWorkTemplate.workload.manifests.*", ""},
	{"hive.openshift.io", "SyncSet", "spec.resources.*", ""},
	{"hive.openshift.io", "SelectorSyncSet", "spec.resources.*", ""},
	{"fluxcd.controlplane.io", "ResourceSet", "spec.resources.*", ""},
	{"template.openshift.io", "Template", "objects.*", ""},
}

// templateMark is how carriers write what they fill in.
var templateMark = regexp.MustCompile(`\{\{|<<`)

// carriedBy returns the objects of ours that another object applies.
func (c Classifier) carriedBy(outer *manifest.Object) (carried []*manifest.Object) {
	at := slices.IndexFunc(carriers, func(known carrier) bool { return known.kind == outer.Kind && known.group == outer.Group() })
	if at < 0 || carriers[at].unless != "" && manifest.Expand(outer.Value, manifest.P(carriers[at].unless)) != nil {
		return nil
	}
	for _, path := range manifest.Expand(outer.Value, manifest.P(carriers[at].manifests)) {
		if inner := outer.Inside(path); c.Takes(inner) && !templateMark.MatchString(manifest.JSON(inner.Value)) {
			carried = append(carried, inner)
		}
	}
	return carried
}

var (
	hereDocument = regexp.MustCompile(`<<-?[ \t]*(["'\\]?)(\w+)`)
	applies      = regexp.MustCompile(`\b(kubectl|oc)\b.*\b(apply|create|replace)\b.*(-f|--filename)[ =]*-(\s|$)`)
	// filters is another command between a here-document and kubectl, such as sed.
	filters = regexp.MustCompile(`\|.*\||^[^|]*\b(sed|yq|envsubst|awk)\b`)
)

// mostHereDocuments bounds the cost, since each is parsed with all the text before it. The rest stay unread, and are said to.
const mostHereDocuments = 100

// piped returns the objects of ours in the here-documents that a script hands to kubectl, where the shell changes nothing in them.
func (c Classifier) piped(source string) (objects []*manifest.Object) {
	for _, match := range hereDocument.FindAllStringSubmatchIndex(source, mostHereDocuments) {
		command := source[text.LineStart(source, match[0]):text.LineEnd(source, match[0])]
		isQuoted, end := match[3] > match[2], source[match[4]:match[5]]
		if !applies.MatchString(command) || filters.MatchString(command) {
			continue
		}
		for _, span := range documentsUntil(source, text.NextLine(source, match[0]), end) {
			body := span.In(source)
			if strings.Contains(body, "{{") || strings.Contains(body, "$(") || !isQuoted && strings.ContainsAny(body, "$`\\") {
				continue
			}
			if parsed := manifest.ParseInPlace(source, span,
				placeholder.Values{Verbatim: !strings.Contains(body, "${")}); parsed.Problems == nil {
				objects = append(objects, c.among(parsed.Objects)...)
			}
		}
	}
	return objects
}

// documentsUntil returns the YAML documents from an offset to the line that holds only a word, or nil if there is no such line.
func documentsUntil(source string, start int, word string) (spans []text.Span) {
	for line := start; line < len(source); line = text.NextLine(source, line) {
		content := strings.TrimSpace(source[line:text.LineEnd(source, line)])
		if content == "---" || content == word {
			spans, start = append(spans, text.Span{Start: start, End: line}), text.NextLine(source, line)
		}
		if content == word {
			return spans[:min(len(spans), mostHereDocuments)]
		}
	}
	return nil
}

func (c Classifier) among(objects []*manifest.Object) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool { return !c.Takes(object) })
}

// deployers hold patches and values, which their builds answer for.
var deployers = []string{"Kustomization", "Component", "PatchTransformer", "HelmRelease", "Application", "ApplicationSet"}

// unaccounted returns the headers that belong to none of some objects of a file.
func unaccounted(file *manifest.File, headers []Header, objects []*manifest.Object) (left []Header) {
	type inDocument struct {
		headers []Header
		objects []*manifest.Object
	}
	byDocument := map[*manifest.Document]*inDocument{}
	for _, header := range headers {
		// One at the margin is a document's own.
		if document := file.DocumentAt(header.Span.Start); document != nil && header.column > 0 {
			byDocument[document] = cmp.Or(byDocument[document], &inDocument{})
			byDocument[document].headers = append(byDocument[document].headers, header)
		}
	}
	for _, object := range objects {
		if in := byDocument[file.DocumentAt(object.Document.Span.End-1)]; in != nil {
			in.objects = append(in.objects, object)
		}
	}
	for _, document := range file.Documents {
		in := byDocument[document]
		if in == nil || document.Deferred || slices.Contains(deployers, manifest.String(document.Value, manifest.Path{"kind"})) {
			continue
		}
		// Locating an object means parsing it again, which a file of JSON or a long List is spared.
		if len(in.objects) > 0 && len(in.headers) <= len(in.objects) && in.headers[0].column <= len("    ") {
			continue
		}
		taken := map[int]bool{}
		for _, object := range in.objects {
			taken[text.LineEnd(file.Text, object.Locate(manifest.Path{"apiVersion"}).KeySpan().Start)] = true
		}
		left = append(left, slices.DeleteFunc(in.headers, func(header Header) bool { return taken[header.Span.End] })...)
	}
	return left
}
