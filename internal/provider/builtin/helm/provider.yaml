labels: [addon-helm]
kinds: [HelmChartProxy, HelmReleaseProxy]
releases:
- {version: v0.6.4, serves: [v1alpha1]}
oldContract: {releases: "<0.5.0", leftIn: v0.5.0}
texts:
- {kinds: [HelmChartProxy], at: valuesTemplate, format: helm-values-template}
- {kinds: [HelmReleaseProxy], at: values, format: helm-values}
