labels: [infrastructure-nutanix]
kinds: [Nutanix]
releases:
- {version: v1.10.3, serves: [v1beta1]}
- {version: v1.3.5, serves: [v1alpha4, v1beta1]}
oldContract: {releases: "<1.11.0"}
rewritesUserData: may take out the line that makes it Jinja # from v1.8 on, in controllers/nutanixmachine_controller.go
