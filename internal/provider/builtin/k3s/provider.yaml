# clusterctl does not list this provider, so it has no labels.
kinds: [KThrees]
versionSuffix: +k3s1
