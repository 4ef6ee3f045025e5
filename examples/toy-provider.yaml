# The CRDs of Toy, a made-up provider. A real one's come from `capi-ls schemas add`, or from --crds.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: toyclusters.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: ToyCluster, plural: toyclusters}
  scope: Namespaced
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            required: [region]
            properties:
              region: {type: string, enum: [north, south, east, west], description: The region that the cluster runs in.}
              tags: {type: object, additionalProperties: {type: string}, description: Tags for every cloud resource.}
              loadBalancer:
                type: object
                description: The load balancer in front of the API server.
                properties:
                  port: {type: integer, minimum: 1, maximum: 65535, default: 6443}
                  internal: {type: boolean}
                  allowedRanges: {type: array, items: {type: string}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: toyclustertemplates.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: ToyClusterTemplate, plural: toyclustertemplates}
  scope: Namespaced
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            required: [template]
            properties:
              template:
                type: object
                properties:
                  metadata:
                    type: object
                    properties:
                      labels: {type: object, additionalProperties: {type: string}}
                      annotations: {type: object, additionalProperties: {type: string}}
                  spec:
                    type: object
                    required: [region]
                    properties:
                      region: {type: string, enum: [north, south, east, west], description: The region that the cluster runs in.}
                      tags: {type: object, additionalProperties: {type: string}, description: Tags for every cloud resource.}
                      loadBalancer:
                        type: object
                        description: The load balancer in front of the API server.
                        properties:
                          port: {type: integer, minimum: 1, maximum: 65535, default: 6443}
                          internal: {type: boolean}
                          allowedRanges: {type: array, items: {type: string}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: toymachines.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: ToyMachine, plural: toymachines}
  scope: Namespaced
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            required: [size]
            x-kubernetes-validations:
            - {rule: "!has(self.maxPrice) || (has(self.spot) && self.spot)", message: maxPrice needs spot}
            properties:
              size: {type: string, enum: [small, medium, large], description: The size of the virtual machine.}
              image: {type: string, minLength: 1, description: The image that the machine boots.}
              diskGiB: {type: integer, minimum: 10, default: 20, description: The size of the root disk.}
              spot: {type: boolean, description: Whether to run on spare capacity.}
              maxPrice: {type: string, description: The most to pay for a spot machine.}
              sshKeys: {type: array, items: {type: string}, x-kubernetes-list-type: set}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: toymachinetemplates.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: ToyMachineTemplate, plural: toymachinetemplates}
  scope: Namespaced
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            required: [template]
            properties:
              template:
                type: object
                properties:
                  metadata:
                    type: object
                    properties:
                      labels: {type: object, additionalProperties: {type: string}}
                      annotations: {type: object, additionalProperties: {type: string}}
                  spec:
                    type: object
                    required: [size]
                    x-kubernetes-validations:
                    - {rule: "!has(self.maxPrice) || (has(self.spot) && self.spot)", message: maxPrice needs spot}
                    properties:
                      size: {type: string, enum: [small, medium, large], description: The size of the virtual machine.}
                      image: {type: string, minLength: 1, description: The image that the machine boots.}
                      diskGiB: {type: integer, minimum: 10, default: 20, description: The size of the root disk.}
                      spot: {type: boolean, description: Whether to run on spare capacity.}
                      maxPrice: {type: string, description: The most to pay for a spot machine.}
                      sshKeys: {type: array, items: {type: string}, x-kubernetes-list-type: set}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: toymachinepools.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: ToyMachinePool, plural: toymachinepools}
  scope: Namespaced
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            properties:
              size: {type: string, enum: [small, medium, large], description: The size of the pool's machines.}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: toymachinepooltemplates.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: ToyMachinePoolTemplate, plural: toymachinepooltemplates}
  scope: Namespaced
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            required: [template]
            properties:
              template:
                type: object
                properties:
                  metadata:
                    type: object
                    properties:
                      labels: {type: object, additionalProperties: {type: string}}
                      annotations: {type: object, additionalProperties: {type: string}}
                  spec:
                    type: object
                    properties:
                      size: {type: string, enum: [small, medium, large], description: The size of the pool's machines.}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: toymanagedmachinepools.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: ToyManagedMachinePool, plural: toymanagedmachinepools}
  scope: Namespaced
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            properties:
              size: {type: string, enum: [small, medium, large], description: The size of the pool's machines.}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: toymanagedmachinepooltemplates.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: ToyManagedMachinePoolTemplate, plural: toymanagedmachinepooltemplates}
  scope: Namespaced
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            required: [template]
            properties:
              template:
                type: object
                properties:
                  metadata:
                    type: object
                    properties:
                      labels: {type: object, additionalProperties: {type: string}}
                      annotations: {type: object, additionalProperties: {type: string}}
                  spec:
                    type: object
                    properties:
                      size: {type: string, enum: [small, medium, large], description: The size of the pool's machines.}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: toymanagedcontrolplanes.controlplane.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1beta2}
spec:
  group: controlplane.cluster.x-k8s.io
  names: {kind: ToyManagedControlPlane, plural: toymanagedcontrolplanes}
  scope: Namespaced
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            required: [version]
            properties:
              version: {type: string, description: The Kubernetes version.}
              tier:
                type: string
                enum: [free, standard]
                x-kubernetes-validations:
                - {rule: "oldSelf != 'standard' || self == 'standard'", message: the standard tier cannot be left}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: toymanagedcontrolplanetemplates.controlplane.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1beta2}
spec:
  group: controlplane.cluster.x-k8s.io
  names: {kind: ToyManagedControlPlaneTemplate, plural: toymanagedcontrolplanetemplates}
  scope: Namespaced
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            required: [template]
            properties:
              template:
                type: object
                properties:
                  metadata:
                    type: object
                    properties:
                      labels: {type: object, additionalProperties: {type: string}}
                      annotations: {type: object, additionalProperties: {type: string}}
                  spec:
                    type: object
                    properties:
                      version: {type: string, description: The Kubernetes version.}
                      tier:
                        type: string
                        enum: [free, standard]
                        x-kubernetes-validations:
                        - {rule: "oldSelf != 'standard' || self == 'standard'", message: the standard tier cannot be left}
