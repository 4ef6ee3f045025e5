package controllers

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var parseFailure = regexp.MustCompile(`(?s)^template: [^:]*:(\d+): (.*)`)

// reportUnparsed reports a template's syntax error on its line.
func reportUnparsed(p *rule.Pass, object node.Traced, path manifest.Path, err error, effect string) {
	source, spot := object.StringAt(path), node.Spot{Path: path}
	if match := parseFailure.FindStringSubmatch(err.Error()); match != nil {
		err = errors.New(match[2])
	}
	if span, found := gotemplate.ParseErrorSpan(source); found {
		spot.Inside = &span
	}
	if !placeholder.IsUnknown(err.Error()) {
		node.ReportIn(p.Reporter, object, spot, "", "the template does not parse, so %s: %v", effect, err).As(finding.Error)
	}
}

// reportUnknownReads reports each read that none of some schemas has a field for.
func reportUnknownReads(p *rule.Pass, object node.Traced, path manifest.Path, reads []gotemplate.Read, roots ...*shape.Schema) {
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
		i := node.ReportIn(p.Reporter, object, node.Spot{Path: path, Inside: &span}, instead,
			"%s has no field %q, so the template gets no value", parent, name)
		if instead != "" {
			i.Adding("; did you mean %q?", instead)
		} else if depth == 0 {
			i.Adding("; it has %s", strings.Join(slices.Compact(slices.Sorted(slices.Values(fields))), ", "))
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

var controllerTemplate = &rule.Rule{
	ID:       "controller-template",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkValuesTemplate, node.Each(checkFileTemplates)},
	Doc: rule.Doc{
		Summary: "A HelmChartProxy's `valuesTemplate`, or a file with `contentFormat: Template`, reads a field that its data lacks.",
		Details: "The first gets `.Cluster`, `.ControlPlane` and `.InfraCluster`, with their fields named as in YAML. The second\n" +
			"gets only `.controlPlane.version`. A missing field prints `<no value>`, or fails the function that it is given\n" +
			"to. A template that does not parse is an error, since its controller stops there.",
		Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       files:
       - path: /etc/control-plane-version
         contentFormat: Template
-        content: "{{ .controlPlane.Version }}"
+        content: "{{ .controlPlane.version }}"
`,
	},
}

// checkValuesTemplate holds a HelmChartProxy's template to the data that it gets. Which API version of the Cluster that is depends on
// the add-on provider's release, so a field of either will do.
func checkValuesTemplate(p *rule.Pass) {
	path := manifest.P("spec.valuesTemplate")
	if p.Object.Kind != "HelmChartProxy" || !strings.Contains(p.StringAt(path), "{{") {
		return
	}
	reads, err := gotemplate.ReadsWithSprig(p.StringAt(path))
	if err != nil {
		reportUnparsed(p, node.AsWritten(p.Object), path, err, "the chart is never installed")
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
		reportUnknownReads(p, node.AsWritten(p.Object), path, reads, roots...)
	}
}

// checkFileTemplates reads the files that the kubeadm bootstrap provider renders, with Go's own functions alone.
func checkFileTemplates(p *rule.Pass, n *node.Node) {
	for _, file := range n.Files() {
		path := file.Entry.Child("content")
		if n.StringAt(file.Entry.Child("contentFormat")) != "Template" || !n.IsOwn(path) {
			continue
		}
		if _, err := template.New("").Parse(file.Content); err != nil {
			reportUnparsed(p, n.Traced, path, err, "no Machine gets bootstrap data")
		} else if reads, err := gotemplate.ReadsWithSprig(file.Content); err == nil {
			plane := shape.Object("", shape.Properties{"version": shape.Scalar("string", "")})
			reportUnknownReads(p, n.Traced, path, reads, new(shape.Object("", shape.Properties{"controlPlane": plane})))
		}
	}
}
