# Objects that the webhooks accept. Each also stands for the template of its kind, in every served version that it fits.
kind: Metal3Cluster
spec: {controlPlaneEndpoint: {host: 10.0.0.2, port: 6443}}
---
kind: Metal3Machine
spec: {image: {url: "http://images.example/node.raw", checksum: "http://images.example/node.sha256"}}
---
kind: Metal3Machine
spec: {customDeploy: {method: install}}
---
kind: Metal3DataTemplate
spec: {clusterName: demo, metaData: {strings: [{key: role, value: worker}]}}
---
kind: Metal3Data
metadata: {name: nodes-1}
spec: {index: 1, template: {name: nodes}, claim: {name: node}}
---
kind: Metal3DataClaim
spec: {template: {name: nodes}}
---
kind: Metal3Remediation
spec: {strategy: {type: Reboot, retryLimit: 2}}
