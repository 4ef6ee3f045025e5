package schemas

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// explainMissing reports together all that one mapping lacks.
func explainMissing(p *rule.Pass, r subject.Refusal) {
	var names []string
	var fields manifest.Fields
	for _, path := range r.Covers {
		names = append(names, path.Last())
		fields = append(fields, manifest.Field{Key: path.Last(), Value: subject.StartingValue(p, path)})
	}
	i := p.Report(p.AtKey(r.Path), "%s needs %s", rule.Label(r.Path.Parent()), text.List(names, len(names)))
	if !slices.ContainsFunc(r.Covers, p.HasKey) {
		i.Fix(rule.Unsafe, "Add "+strings.Join(names, ", "), rule.Insert(p.Object, r.Path.Parent(), fields...))
	} else if len(names) == 1 {
		i.Adding(", which is empty here")
	}
}

var wrongType = &rule.Rule{
	ID:       "wrong-type",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.WrongType, explainValue)},
	Doc: rule.Doc{
		Summary: "A value has another type than its field takes.",
		Details: "The API server refuses the object. kubectl reads YAML 1.1, so a bare `1.30` is a number, and `yes`, " +
			"`no`, `on` and `off`\n" +
			"are booleans.",
		Example: `
 kind: ToyMachineTemplate
 spec:
   template:
     spec:
-      image: 1.30
+      image: "1.30"
`,
	},
}

var invalidValue = &rule.Rule{
	ID:       "invalid-value",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.InvalidValue, explainValue)},
	Doc: rule.Doc{
		Summary: "A value is outside its field's enum, pattern, format, bounds or length.",
		Details: "The API server refuses the object.",
		Example: `
 kind: ToyMachineTemplate
 spec:
   template:
     spec:
-      size: lrage
+      size: large
`,
	},
}

var duplicateItem = &rule.Rule{
	ID:       "duplicate-item",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.DuplicateItem, explainValue)},
	Doc: rule.Doc{
		Summary: "A list has two items with the same key, or a set has the same value twice.",
		Details: "The API server refuses the object.",
		Example: `
 kind: Cluster
 spec:
   topology:
     workers:
       machineDeployments:
       - {class: worker, name: spot}
-      - {class: worker, name: spot}
+      - {class: worker, name: spot-2}
`,
	},
}

var schemaRule = &rule.Rule{
	ID:       "schema-rule",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.BrokenSchemaRule, explainValue)},
	Doc: rule.Doc{
		Summary: "A CEL rule in the kind's CRD fails.",
		Details: "The API server refuses the object with the rule's message.",
		Example: `
 kind: ToyMachineTemplate
 spec:
   template:
     spec:
       maxPrice: "0.10"
+      spot: true
`,
	},
}

func explainValue(p *rule.Pass, r subject.Refusal) { subject.ReportValue(p, r.Fault) }

var unknownField = &rule.Rule{
	ID:       "unknown-field",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.UnknownField, subject.ExplainUnknownField)},
	Doc: rule.Doc{
		Summary: "A field is not in the kind's schema: it is misspelled, at the wrong depth, or from another API version.",
		Details: "Strict field validation, which is kubectl's default, refuses the object. A lenient client has the field dropped\n" +
			"silently.",
		Example: `
 kind: Cluster
 spec:
   topology:
     controlPlane:
-      replica: 3
+      replicas: 3
`,
	},
}

var invalidMetadata = &rule.Rule{
	ID:       "invalid-metadata",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutMetadata, subject.ExplainWebhook)},
	Doc: rule.Doc{
		Summary: "A name, a namespace, a label or an annotation is not one that Kubernetes allows.",
		Details: "The API server or a webhook refuses the object.",
		Example: `
 kind: Cluster
 metadata:
   labels:
-    team: data science
+    team: data-science
`,
	},
}
