# A control plane template whose version pattern refuses the empty string, which is how the quirk is recognised.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rke2controlplanetemplates.controlplane.cluster.x-k8s.io}
spec:
  group: controlplane.cluster.x-k8s.io
  names: {kind: RKE2ControlPlaneTemplate, plural: rke2controlplanetemplates}
  scope: Namespaced
  versions:
  - name: v1beta1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              template:
                type: object
                properties:
                  spec:
                    type: object
                    properties:
                      registrationMethod: {type: string}
                      version: {type: string, pattern: '^v.+rke2r.+$'}
