// Command aws runs the webhooks of the AWS provider.
package main

import (
	"k8s.io/apimachinery/pkg/runtime"
	infrav1beta1 "sigs.k8s.io/cluster-api-provider-aws/v2/api/v1beta1"
	infrav1beta2 "sigs.k8s.io/cluster-api-provider-aws/v2/api/v1beta2"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api-provider-aws/v2/bootstrap/eks/api/v1beta1"
	bootstrapv1beta2 "sigs.k8s.io/cluster-api-provider-aws/v2/bootstrap/eks/api/v1beta2"
	bootstraphooks "sigs.k8s.io/cluster-api-provider-aws/v2/bootstrap/eks/webhooks"
	eksv1beta1 "sigs.k8s.io/cluster-api-provider-aws/v2/controlplane/eks/api/v1beta1"
	eksv1beta2 "sigs.k8s.io/cluster-api-provider-aws/v2/controlplane/eks/api/v1beta2"
	ekshooks "sigs.k8s.io/cluster-api-provider-aws/v2/controlplane/eks/webhooks"
	rosav1beta2 "sigs.k8s.io/cluster-api-provider-aws/v2/controlplane/rosa/api/v1beta2"
	rosahooks "sigs.k8s.io/cluster-api-provider-aws/v2/controlplane/rosa/webhooks"
	poolv1beta1 "sigs.k8s.io/cluster-api-provider-aws/v2/exp/api/v1beta1"
	poolv1beta2 "sigs.k8s.io/cluster-api-provider-aws/v2/exp/api/v1beta2"
	poolhooks "sigs.k8s.io/cluster-api-provider-aws/v2/exp/webhooks"
	"sigs.k8s.io/cluster-api-provider-aws/v2/feature"
	"sigs.k8s.io/cluster-api-provider-aws/v2/webhooks"

	"github.com/capi-ls/capi-ls/webhookhost"
)

func main() {
	host.Provider{
		SetGates: feature.MutableGates.Set,
		Types: runtime.NewSchemeBuilder(
			infrav1beta1.AddToScheme, infrav1beta2.AddToScheme, poolv1beta1.AddToScheme, poolv1beta2.AddToScheme,
			eksv1beta1.AddToScheme, eksv1beta2.AddToScheme, bootstrapv1beta1.AddToScheme, bootstrapv1beta2.AddToScheme,
			rosav1beta2.AddToScheme,
		),
		Webhooks: []host.Webhook{
			&bootstraphooks.EKSConfig{}, &bootstraphooks.EKSConfigTemplate{},
			&ekshooks.AWSManagedControlPlane{}, &ekshooks.AWSManagedControlPlaneTemplate{},
			&poolhooks.AWSFargateProfile{}, &poolhooks.AWSMachinePool{}, &poolhooks.AWSManagedMachinePool{},
			&poolhooks.ROSAMachinePool{}, &poolhooks.ROSANetwork{}, &poolhooks.ROSARoleConfig{}, &rosahooks.ROSAControlPlane{},
			&webhooks.AWSCluster{}, &webhooks.AWSClusterTemplate{}, &webhooks.AWSMachine{}, &webhooks.AWSMachineTemplate{},
			&webhooks.AWSClusterControllerIdentity{}, &webhooks.AWSClusterRoleIdentity{}, &webhooks.AWSClusterStaticIdentity{},
		},
	}.Run()
}
