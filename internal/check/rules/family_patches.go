package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
)

var patches = family("Patches and generated objects",
	&Rule{
		ID:       "patch-path",
		Severity: finding.Warning,
		objects: []check{
			eachOperation(unknownTarget, explainUnknownTarget),
			eachEvent(topology.MissingPath, explainMissingPath),
			eachGeneratedFault(patchedPath, explainPatchedPath),
		},
		Doc: Doc{
			Summary: "A patch's path is not in the schema of what it patches, or needs a key that the template does not have.",
			Details: "The class and the Cluster are accepted, and then the topology fails to reconcile. `add` needs the parent " +
				"to exist, and\n" +
				"`replace` and `remove` need the key itself. It is a warning on a class alone, and an error once a " +
				"Cluster runs into it.",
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
-      - op: replace
+      - op: add
         path: /spec/template/spec/image
         value: toy-linux
`,
		},
	},
	&Rule{
		ID:       "patch-dropped",
		Severity: finding.Warning,
		objects:  []check{eachOperation(droppedTarget, explainDroppedTarget), eachGenerated(checkPatchedNetworking)},
		Doc: Doc{
			Summary: "A patch writes outside the part of the template that reaches the generated object.",
			Details: "Only `/spec/template/spec`, and the labels and annotations under `/spec/template/metadata`, are kept. The rest\n" +
				"is dropped, and nothing fails. From v1.11 on, a v1beta1 control plane's `clusterConfiguration.networking` is dropped too,\n" +
				"and that can stop the Cluster reconciling: kube-apiserver 1.34 refuses the controller's next apply.",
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
-        path: /spec/image
+        path: /spec/template/spec/image
         value: toy-linux
`,
		},
	},
	&Rule{
		ID:       "patch-value",
		Severity: finding.Warning,
		objects: []check{
			eachOperation(soundTarget, checkPatchValue), eachGeneratedFault(patchedValue, explainPatchedValue),
			forKind("ClusterClass", checkEmptyValues),
		},
		Doc: Doc{
			Summary: "What a patch writes does not fit the field, or makes the patched object invalid.",
			Details: "The class and the Cluster are accepted, and then the topology fails to reconcile. Admission never holds " +
				"a patch's value\n" +
				"against a schema. A null is refused too, such as that of a template which prints nothing.",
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
         path: /spec/template/spec/diskGiB
-        value: 100Gi
+        value: 100
`,
		},
	},
	&Rule{
		ID:       "template-in-value",
		Severity: finding.Warning,
		objects:  []check{eachOperation(templateInLiteral, explainTemplateInLiteral), checkUnrendered},
		Doc: Doc{
			Summary: "A Go template stands under a patch's `value`, or in a template object.",
			Details: "Only `valueFrom.template` and `enabledIf` are rendered, so the braces reach the generated object as text.",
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
-        value: toy-{{ .builtin.controlPlane.version }}
+        valueFrom:
+          template: toy-{{ .builtin.controlPlane.version }}
`,
		},
	},
	&Rule{
		ID:       "patch-template",
		Severity: finding.Error,
		objects: []check{
			eachEvent(topology.TemplateFails, explainTemplateFailure),
			eachEvent(topology.NotYAML, explainNotYAML),
		},
		Doc: Doc{
			Summary: "A Go template fails when it runs, or prints something that is not YAML.",
			Details: "The class and the Cluster are accepted, and then the topology fails to reconcile. Admission only parses the template.",
			Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: flavour
     required: false
     schema: {openAPIV3Schema: {type: string}}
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
-          template: 'toy-{{ .flavour | lower }}'
+          template: 'toy-{{ .flavour | default "linux" | lower }}'
`,
		},
	},
	&Rule{
		ID:       "patch-no-value",
		Severity: finding.Warning,
		objects:  []check{eachEvent(topology.PrintsNoValue, explainNoValue)},
		Doc: Doc{
			Summary: "A Go template prints `<no value>`.",
			Details: "A missing key is no error in these templates, so that text reaches the generated object.",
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
-          template: 'toy-{{ .builtin.cluster.network.serviceDomain }}'
+          template: 'toy-{{ .builtin.cluster.name }}'
`,
		},
	},
	&Rule{
		ID:       "template-format",
		Severity: finding.Warning,
		objects: []check{
			eachRead(printedInGoForm, explainPrintedInGoForm),
			eachEvent(topology.PrintsExponent, explainExponent),
		},
		Doc: Doc{
			Summary: "A Go template prints a list, a map or a large number in Go's own form.",
			Details: "A list prints as `[a b]`, which YAML reads as one item, a map as `map[a:b]`, and 2000000 as `2e+06`. " +
				"That text reaches\n" +
				"the generated object.",
			Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: keys
     required: false
     schema: {openAPIV3Schema: {type: array, items: {type: string}, default: [alpha, beta]}}
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/sshKeys
         valueFrom:
-          template: '{{ .keys }}'
+          template: '{{ toJson .keys }}'
`,
		},
	},
	&Rule{
		ID:       "patch-overwrites",
		Severity: finding.Warning,
		objects:  []check{eachEvent(topology.Overwrites, explainOverwrite)},
		Doc: Doc{
			Summary: "`add` replaces a list or a map that already has entries.",
			Details: "The entries are lost silently. Add one entry at a time, or write `replace` where that is meant.",
			Example: `
 kind: ClusterClass
 spec:
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: controlplane.cluster.x-k8s.io/v1beta2
         kind: KubeadmControlPlaneTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
-        path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands
-        value: [sync]
+        path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands/-
+        value: sync
`,
		},
	},
	&Rule{
		ID:       "generated-invalid",
		Severity: finding.Error,
		objects:  []check{eachGeneratedFault(unpatchedSetting, explainUnpatched), forKind("Cluster", checkGenerator)},
		Doc: Doc{
			Summary: "An object that a Cluster's topology generates would be refused, because of a setting or a template.",
			Details: "The class and the Cluster are accepted, and then the topology fails to reconcile. Some checks exist only on the\n" +
				"generated kind, and its error names no field of yours.",
			Example: `
 kind: Cluster
 spec:
   topology:
     controlPlane:
-      replicas: 2
+      replicas: 3
`,
		},
	},
	&Rule{
		ID:       "unknown-variable-path",
		Severity: finding.Warning,
		objects:  []check{eachRead(undeclaredPath, explainUndeclaredPath)},
		Doc: Doc{
			Summary: "A patch reads a variable, a property or a builtin that does not exist.",
			Details: "Admission checks only the first name of a `valueFrom.variable`. A Go template prints `<no value>` or " +
				"takes the name as\n" +
				"false, and `valueFrom.variable` fails the reconcile.",
			Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: false
     schema: {openAPIV3Schema: {type: object, properties: {name: {type: string}}}}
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
-          template: 'toy{{ with .image.nmae }}-{{ . }}{{ end }}'
+          template: 'toy{{ with .image.name }}-{{ . }}{{ end }}'
`,
		},
	},
	&Rule{
		ID:       "builtin-unavailable",
		Severity: finding.Warning,
		objects: []check{
			eachRead(removedBuiltin, explainRemovedBuiltin),
			eachRead(builtinOfOtherPart, explainBuiltinOfOtherPart),
			eachRefusal(patchReadsRemovedBuiltin, explainRemovedBuiltinSource),
		},
		Doc: Doc{
			Summary: "A patch reads a builtin that the selected template does not get, or one that was removed.",
			Details: "`builtin.controlPlane`, `builtin.machineDeployment` and `builtin.machinePool` exist only for the " +
				"templates of that part.\n" +
				"Elsewhere they are unset.",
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
-          template: 'toy{{ with .builtin.machineDeployment.version }}-{{ . }}{{ end }}'
+          template: 'toy{{ with .builtin.controlPlane.version }}-{{ . }}{{ end }}'
`,
		},
	},
	&Rule{
		ID:       "variable-unset",
		Severity: finding.Warning,
		objects: []check{
			eachRead(printedUnguarded, explainPrintedUnguarded),
			eachRead(unsetIsNotEmpty, explainUnsetIsNotEmpty),
			eachEvent(topology.VariableUnset, explainUnset),
		},
		Doc: Doc{
			Summary: "A patch reads an optional variable that has no default, without a guard.",
			Details: "The class and the Cluster are accepted, and then the topology fails to reconcile. That is for " +
				"`valueFrom.variable`; a Go\n" +
				"template prints `<no value>` instead.",
			Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: false
     schema: {openAPIV3Schema: {type: string}}
   patches:
   - name: example
+    enabledIf: '{{ if .image }}true{{ end }}'
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         valueFrom: {variable: image}
`,
		},
	},
	&Rule{
		ID:       "template-comparison",
		Severity: finding.Warning,
		objects: []check{
			eachRead(comparedWithInteger, explainComparedWithInteger),
			eachRead(comparedWithOtherType, explainComparedWithOtherType),
			eachRead(neverEqual, explainNeverEqual),
			eachRead(stringAsSwitch, explainStringAsSwitch),
		},
		Doc: Doc{
			Summary: "A Go template compares a variable with a literal of another type, or with a value outside its enum.",
			Details: "Numbers reach a template as floats, so `eq .n 3` fails the reconcile. A comparison with a value outside " +
				"the enum never\n" +
				"holds, and the string \"false\" counts as true in an `if`.",
			Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: gpus
     required: false
     schema: {openAPIV3Schema: {type: integer}}
   patches:
   - name: example
-    enabledIf: '{{ and .gpus (gt .gpus 1) }}'
+    enabledIf: '{{ and .gpus (gt .gpus 1.0) }}'
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         value: toy-gpu
`,
		},
	},
	&Rule{
		ID:       "patch-never-enabled",
		Severity: finding.Warning,
		objects:  []check{checkCanEnable, eachEvent(topology.NotBoolean, explainNotBoolean)},
		Doc: Doc{
			Summary: "An `enabledIf` can never print `true`, or prints a variable's text in place of a boolean.",
			Details: "The patch is skipped silently. It applies only if the output, read as YAML, is the boolean true.",
			Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: gpu
     required: false
     schema: {openAPIV3Schema: {type: boolean, default: false}}
   patches:
   - name: example
-    enabledIf: '{{ if .gpu }}enabled{{ end }}'
+    enabledIf: '{{ if .gpu }}true{{ end }}'
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         value: toy-gpu
`,
		},
	},
	&Rule{
		ID:       "variable-unused",
		Severity: finding.Warning,
		objects:  []check{checkUnusedVariables},
		Doc: Doc{
			Summary: "No patch reads a variable.",
			Details: "Clusters may set it, and nothing changes. A class with an external patch draws nothing, since the " +
				"extension may read any\n" +
				"variable.",
			Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: false
     schema: {openAPIV3Schema: {type: string, default: toy-linux}}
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
-        value: toy-linux
+        valueFrom: {variable: image}
`,
		},
	},
	&Rule{
		ID:       "override-unused",
		Severity: finding.Warning,
		objects:  []check{forKind("Cluster", checkOverrides)},
		Doc: Doc{
			Summary: "A Cluster overrides a variable for a worker, or for the control plane, and only the patches of other parts read it.",
			Details: "The override is accepted, and changes nothing.",
			Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: false
     schema: {openAPIV3Schema: {type: string, default: toy-linux}}
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - {op: add, path: /spec/template/spec/image, valueFrom: {variable: image}}
 ---
 kind: Cluster
 spec:
   topology:
-    workers:
-      machineDeployments:
-      - class: worker
-        name: spot
-        variables: {overrides: [{name: image, value: toy-bsd}]}
+    controlPlane:
+      variables: {overrides: [{name: image, value: toy-bsd}]}
`,
		},
	},
)
