package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
)

var builds = family("Kustomize, Helm, Flux and Argo CD",
	&Rule{
		ID:       "build-failed",
		Severity: finding.Error,
		build:    eachBuildProblem(origin.Failed),
		Doc: Doc{
			Summary: "A kustomization does not build, a Helm release does not render, or Flux cannot substitute its variables.",
			Details: "Nothing of it is applied. capi-ls builds the rest without the faulty entry or template, and checks that.",
			Example: `
 # kustomization.yaml
-resources: [bsae.yaml]
+resources: [base.yaml]
`,
		},
	},
	&Rule{
		ID:       "build-skipped",
		Severity: finding.Info,
		build:    eachBuildProblem(origin.LeftOut),
		Doc: Doc{
			Summary: "A part of a build was left out, such as a URL or a plugin of a kustomization, or values that a release keeps in a Secret.",
			Details: "Checking uses no network and runs no program. The rest is built and checked. To check all of it, pipe the build:\n" +
				"`kustomize build . | capi-ls check -`.",
			Example: `
 # kustomization.yaml
 resources:
 - base.yaml
-- https://example.org/addons.yaml
`,
		},
	},
	&Rule{
		ID:       "overlay-matches-nothing",
		Severity: finding.Warning,
		build:    eachBuildProblem(origin.Unmatched),
		Doc: Doc{
			Summary: "The target of a Kustomize patch selects no object, in any build that uses it.",
			Details: "Kustomize passes over such a patch in silence, so the cluster gets the object without the change.",
			Example: `
 # kustomization.yaml
 resources: [base.yaml]
 patches:
-- target: {kind: MachineDeploymnet}
+- target: {kind: MachineDeployment}
   patch: '[{"op": "add", "path": "/spec/replicas", "value": 4}]'
`,
		},
	},
	&Rule{
		ID:       "overlay-replaces-list",
		Severity: finding.Warning,
		objects:  []check{checkReplacedLists},
		Doc: Doc{
			Summary: "A merge patch replaces a whole list of workers, variables or class patches, and so drops the items that it omits.",
			Details: "Kustomize merges the lists of Kubernetes' own kinds by name, and replaces those of a custom resource. A dropped worker\n" +
				"is deleted with its Machines. Repeat the other items, or change one item with a JSON patch.",
			Example: `
 # kustomization.yaml
 resources: [base.yaml]
 patches:
 - target: {kind: Cluster, name: dev}
   patch: |
-    kind: Cluster
-    metadata: {name: dev}
-    spec:
-      topology:
-        workers:
-          machineDeployments:
-          - {class: worker, name: extra}
+    - op: add
+      path: /spec/topology/workers/machineDeployments/-
+      value: {class: worker, name: extra}
`,
		},
	},
	&Rule{
		ID:       "flux-variable-unset",
		Severity: finding.Warning,
		objects:  []check{checkUnsetVariables},
		Doc: Doc{
			Summary: "A `${...}` has no value in the Flux Kustomization that applies it, so Flux makes it empty.",
			Details: "A script's own variable is written `$${x}`, and one that may be empty `${x:=}`. The annotation\n" +
				"`kustomize.toolkit.fluxcd.io/substitute: disabled` leaves a whole object alone.",
			Example: `
 # flux.yaml
 apiVersion: kustomize.toolkit.fluxcd.io/v1
 kind: Kustomization
 metadata: {name: nodes}
 spec:
   path: ./nodes
   postBuild:
     substitute: {site: north}
 ---
 # nodes/config.yaml
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: node}
 spec:
   preKubeadmCommands:
-  - for disk in a b; do mkdir /mnt/${disk}; done
+  - for disk in a b; do mkdir /mnt/$${disk}; done
`,
		},
	},
)
