package flux

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
)

// Fields accounts for the spec of each kind. A change to any other field, such as kubeConfig, is a gap.
var Fields = map[string]gitops.Fields{
	gitops.Kustomization: {
		Followed: strings.Fields(`commonMetadata components deletionPolicy force ignoreMissingComponents images namePrefix nameSuffix patches
			path postBuild.substitute postBuild.substituteFrom postBuild.substituteStrategy prune sourceRef suspend targetNamespace`),
		Harmless: strings.Fields(`dependsOn healthCheckExprs healthChecks interval retryInterval timeout wait`),
	},
	gitops.HelmRelease: {
		Followed: strings.Fields(`chart.spec.chart chart.spec.ignoreMissingValuesFiles chart.spec.reconcileStrategy chart.spec.sourceRef
			chart.spec.valuesFiles chart.spec.version chartRef commonMetadata install.disableSchemaValidation postRenderers releaseName
			storageNamespace suspend targetNamespace upgrade.chartNameChangeStrategy upgrade.disableSchemaValidation values valuesFrom`),
		Harmless: strings.Fields(`chart.metadata chart.spec.interval chart.spec.verify dependsOn healthCheckExprs install.crds
			install.createNamespace install.disableWait install.disableWaitForJobs install.remediation install.skipCRDs install.strategy
			install.timeout interval maxHistory persistentClient rollback.disableWait rollback.disableWaitForJobs rollback.timeout test timeout
			uninstall.disableWait uninstall.keepHistory uninstall.timeout upgrade.crds upgrade.disableWait upgrade.disableWaitForJobs
			upgrade.remediation.ignoreTestFailures upgrade.remediation.retries upgrade.strategy upgrade.timeout waitStrategy`),
	},
}

// sourceFields accounts for the spec of every kind of source. What is left says which files it has.
var sourceFields = gitops.Fields{
	Followed: strings.Fields(`chart ignore ignoreMissingValuesFiles reconcileStrategy sourceRef suspend valuesFiles version`),
	Harmless: strings.Fields(`certSecretRef insecure interval provider proxySecretRef secretRef serviceAccountName timeout verify`),
}
