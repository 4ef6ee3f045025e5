package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var reading = family("Reading",
	&Rule{
		ID:       "yaml-syntax",
		Severity: finding.Error,
		text:     eachProblem(manifest.Syntax, explainSyntax),
		Doc: Doc{
			Summary: "A document is not valid YAML or JSON.",
			Details: "kubectl and clusterctl stop at it. capi-ls still checks the documents around it.",
			Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
-metadata: {name: edge
+metadata: {name: edge}
 spec: {size: small}
`,
		},
	},
	&Rule{
		ID:       "duplicate-field",
		Severity: finding.Error,
		text:     eachProblem(manifest.DuplicateKey, explainDuplicateKey),
		Doc: Doc{
			Summary: "A mapping has the same key twice.",
			Details: "Strict field validation refuses the object. Tools that are lenient keep one of the values and drop the other silently.",
			Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata: {name: edge}
 spec:
-  size: large
   size: small
`,
		},
	},
	&Rule{
		ID:       "input-limit",
		Severity: finding.Error,
		text:     eachProblem(manifest.Limit, explainTextLimit),
		objects:  []check{eachRefusal(pastLimit, explainObjectLimit), eachEvent(topology.PastLimit, explainStoppedTemplate)},
		Doc: Doc{
			Summary: "A file, a document or a Go template is past one of capi-ls's limits, and was not checked.",
			Details: "The limits lie far above real use; `docs/performance.md` lists them. A template that runs this long would stall the\n" +
				"topology controller too.",
			Example: `
 kind: ClusterClass
 spec:
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         valueFrom:
-          template: 'a{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}'
+          template: 'a{{ range until 9 }}{{ . }}{{ end }}'
`,
		},
	},
	&Rule{
		ID:       "template-skipped",
		Severity: finding.Info,
		text:     checkTemplating,
		Doc: Doc{
			Summary: "A Jinja, ytt or Chainsaw template, or a Helm template outside a chart, was not checked.",
			Details: "A cluster sees only the output, so pipe that to `capi-ls check -`.",
			Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata:
-  name: {{ .Values.name }}
+  name: edge
 spec: {size: small}
`,
		},
	},
	&Rule{
		ID:       "placeholder-syntax",
		Severity: finding.Warning,
		text:     checkPlaceholderSyntax,
		Doc: Doc{
			Summary: "A `${...}` has a form that clusterctl cannot parse.",
			Details: "`clusterctl generate` refuses the whole file, and does not say where.",
			Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata:
   name: ${CLUSTER_NAME}
 spec:
   size: small
-  image: ${IMAGE-toy-linux}
+  image: ${IMAGE:=toy-linux}
`,
		},
	},
	&Rule{
		ID:       "shell-variable",
		Severity: finding.Warning,
		text:     checkShellVariables,
		Doc: Doc{
			Summary: "In a clusterctl template, a script uses `${x}` for a variable of its own.",
			Details: "clusterctl takes it for a placeholder: it fails for want of a value, or puts in one from the environment " +
				"where it runs.\n" +
				"`$${x}` reaches the shell as `${x}`. A file counts as such a template if it has a placeholder outside\n" +
				"its scripts, escapes one, or is named `cluster-template*` or `clusterclass-*`.",
			Example: `
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata:
   name: ${CLUSTER_NAME}-node
 spec:
   preKubeadmCommands:
-  - for disk in a b; do mkdir /mnt/${disk}; done
+  - for disk in a b; do mkdir /mnt/$${disk}; done
`,
		},
	},
	InvalidConfig,
	&Rule{
		ID:       "stale-ignore",
		Severity: finding.Warning,
		ignore:   checkIgnore,
		Doc: Doc{
			Summary: "An ignore comment silences nothing, or names no known rule.",
			Details: "A cluster does not read comments. Left in place, the comment would hide the next real finding on that line.",
			Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata: {name: edge}
 spec:
-  size: small # capi-ls:ignore invalid-value -- the next release has this size
+  size: small
`,
		},
	},
)

// InvalidConfig has no function, since a configuration is read before any rule runs. Whoever reads it reports its problems.
var InvalidConfig = &Rule{
	ID:       "invalid-config",
	Severity: finding.Error,
	Doc: Doc{
		Summary: "`.capi-ls.yaml` has a mistake.",
		Details: "The editor shows it on its line and applies the settings around it. The command line stops with exit " +
			"code 2, so that a\n" +
			"misspelled setting cannot weaken a gate.",
		Example: `
 # .capi-ls.yaml
 version: 1
-exlude: [charts]
+exclude: [charts]
`,
	},
}
