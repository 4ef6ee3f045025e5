package rules

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// The rules in this file read the Go templates that a controller other than the topology's renders.

var parseFailure = regexp.MustCompile(`(?s)^template: [^:]*:(\d+): (.*)`)

// reportUnparsed reports a template's syntax error on its line.
func reportUnparsed(p *pass, object traced, path manifest.Path, err error, effect string) {
	source, spot := object.stringAt(path), spotIn{path: path}
	if match := parseFailure.FindStringSubmatch(err.Error()); match != nil {
		err = errors.New(match[2])
	}
	if span, found := gotemplate.ParseErrorSpan(source); found {
		spot.inside = &span
	}
	if !placeholder.IsUnknown(err.Error()) {
		p.reportIn(object, spot, "", "the template does not parse, so %s: %v", effect, err).as(finding.Error)
	}
}

// reportUnknownReads reports each read that none of some schemas has a field for.
func reportUnknownReads(p *pass, object traced, path manifest.Path, reads []gotemplate.Read, roots ...*shape.Schema) {
	for _, read := range reads {
		var fields []string
		depth := -1
		for _, root := range roots {
			switch parent, reached := unknownStep(root, read.Path); {
			case reached > depth:
				depth, fields = reached, shape.FieldNames(parent)
			case reached == depth:
				fields = append(fields, shape.FieldNames(parent)...)
			}
		}
		span, isWritten := text.Span{}, false
		if depth < len(read.Path) {
			span, isWritten = read.NameSpan(depth)
		}
		if !isWritten || placeholder.IsUnknown(read.Path[depth]) {
			continue
		}
		name, parent := read.Path[depth], "."+read.Path[:depth].String()
		if depth == 0 {
			parent = "the template's data"
		}
		instead := text.Nearest(name, fields)
		if at := slices.IndexFunc(fields, func(field string) bool { return strings.EqualFold(field, name) }); at >= 0 {
			instead = fields[at]
		}
		i := p.reportIn(object, spotIn{path: path, inside: &span}, instead, "%s has no field %q, so the template gets no value", parent, name)
		if instead != "" {
			i.adding("; did you mean %q?", instead)
		} else if depth == 0 {
			i.adding("; it has %s", strings.Join(slices.Compact(slices.Sorted(slices.Values(fields))), ", "))
		}
	}
}

// unknownStep follows a path as long as a schema allows it. It returns how far that is, and the schema there.
func unknownStep(parent *shape.Schema, path manifest.Path) (*shape.Schema, int) {
	for depth, segment := range path {
		if parent == nil || parent.Type != "object" && parent.Type != "array" || segment == shape.Element && len(parent.Properties) > 0 {
			break
		}
		child, isAllowed := shape.Child(parent, segment)
		if !isAllowed {
			return parent, depth
		}
		parent = child
	}
	return nil, len(path)
}

// checkValuesTemplate holds a HelmChartProxy's template to the data that it gets. Which API version of the Cluster that is depends on
// the add-on provider's release, so a field of either will do.
func checkValuesTemplate(p *pass) {
	path := manifest.P("spec.valuesTemplate")
	if p.object.Kind != "HelmChartProxy" || !strings.Contains(p.stringAt(path), "{{") {
		return
	}
	reads, err := gotemplate.ReadsWithSprig(p.stringAt(path))
	if err != nil {
		reportUnparsed(p, asWritten(p.object), path, err, "the chart is never installed")
		return
	}
	var roots []*shape.Schema
	for _, version := range []string{model.V1Beta2, model.V1Beta1} {
		cluster := p.Catalog().Version(workspace.CoreGroup+"/"+version, "Cluster").Described()
		if cluster == nil {
			continue
		}
		ofProvider := shape.Object("", shape.Properties{
			"apiVersion": shape.Anything(""), "kind": shape.Anything(""), "metadata": cluster.Properties["metadata"],
			"spec": shape.Anything(""), "status": shape.Anything(""),
		})
		data := shape.Object("", shape.Properties{"Cluster": *cluster, "ControlPlane": ofProvider, "InfraCluster": ofProvider})
		roots = append(roots, &data)
	}
	if roots != nil {
		reportUnknownReads(p, asWritten(p.object), path, reads, roots...)
	}
}

// checkFileTemplates reads the files that the kubeadm bootstrap provider renders, with Go's own functions alone.
func checkFileTemplates(p *pass, n *node) {
	for _, file := range n.files() {
		path := file.entry.Child("content")
		if n.stringAt(file.entry.Child("contentFormat")) != "Template" || !n.isOwn(path) {
			continue
		}
		if _, err := template.New("").Parse(file.content); err != nil {
			reportUnparsed(p, n.traced, path, err, "no Machine gets bootstrap data")
		} else if reads, err := gotemplate.ReadsWithSprig(file.content); err == nil {
			plane := shape.Object("", shape.Properties{"version": shape.Scalar("string", "")})
			reportUnknownReads(p, n.traced, path, reads, new(shape.Object("", shape.Properties{"controlPlane": plane})))
		}
	}
}
