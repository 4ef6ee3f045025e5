package admission

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	addonsv1beta1 "sigs.k8s.io/cluster-api/api/addons/v1beta1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1alpha1 "sigs.k8s.io/cluster-api/api/ipam/v1alpha1"
	ipamv1beta1 "sigs.k8s.io/cluster-api/api/ipam/v1beta1"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	runtimev1alpha1 "sigs.k8s.io/cluster-api/api/runtime/v1alpha1"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	bootstraphooks "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/admission"
	bootstrapconversion "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/conversion"
	controlplanehooks "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/admission"
	controlplaneconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	corehooks "sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
)

// kind is upstream's code for one kind, behind untyped objects. The hub is the v1beta2 form, which the webhooks see.
type kind struct {
	newHub   func() client.Object
	spokes   map[string]spoke
	mutates  bool
	mutate   func(ctx context.Context, c *Client, hub client.Object) error
	validate func(ctx context.Context, c *Client, old, hub client.Object) error // old is nil on creation
}

// spoke is an older API version of a kind.
type spoke struct {
	version string
	new     func() client.Object
	toHub   func(ctx context.Context, from, hub client.Object) error
	fromHub func(ctx context.Context, hub, to client.Object) error
}

type objectOf[T any] interface {
	*T
	client.Object
}

func served[S any, PS objectOf[S], Hub runtime.Object](
	version string, toHub func(context.Context, PS, Hub) error, fromHub func(context.Context, Hub, PS) error,
) spoke {
	return spoke{
		version: version,
		new:     func() client.Object { return PS(new(S)) },
		toHub:   func(ctx context.Context, from, hub client.Object) error { return toHub(ctx, from.(PS), hub.(Hub)) },
		fromHub: func(ctx context.Context, hub, to client.Object) error { return fromHub(ctx, hub.(Hub), to.(PS)) },
	}
}

func withClient[T any, Hub objectOf[T]](webhook func(*Client) admission.Validator[Hub], spokes ...spoke) *kind {
	_, mutates := webhook(nil).(admission.Defaulter[Hub])
	k := &kind{
		newHub: func() client.Object { return Hub(new(T)) }, spokes: map[string]spoke{}, mutates: mutates,
		mutate: func(ctx context.Context, c *Client, hub client.Object) error {
			return webhook(c).(admission.Defaulter[Hub]).Default(ctx, hub.(Hub))
		},
		validate: func(ctx context.Context, c *Client, old, hub client.Object) (err error) {
			if old == nil {
				_, err = webhook(c).ValidateCreate(ctx, hub.(Hub))
			} else {
				_, err = webhook(c).ValidateUpdate(ctx, old.(Hub), hub.(Hub))
			}
			return err
		},
	}
	for _, s := range spokes {
		k.spokes[s.version] = s
	}
	return k
}

func alone[T any, Hub objectOf[T]](webhook admission.Validator[Hub], spokes ...spoke) *kind {
	return withClient[T](func(*Client) admission.Validator[Hub] { return webhook }, spokes...)
}

const (
	v1alpha1 = "v1alpha1"
	v1beta1  = model.V1Beta1
)

var kinds = map[string]*kind{
	"Cluster": withClient(func(c *Client) admission.Validator[*clusterv1.Cluster] { return &corehooks.Cluster{Client: c} },
		served[clusterv1beta1.Cluster](v1beta1,
			conversion.ConvertClusterV1Beta1ToHub, conversion.ConvertClusterHubToV1Beta1)),
	"ClusterClass": withClient(func(c *Client) admission.Validator[*clusterv1.ClusterClass] {
		return &corehooks.ClusterClass{Client: c}
	},
		served[clusterv1beta1.ClusterClass](v1beta1,
			conversion.ConvertClusterClassV1Beta1ToHub, conversion.ConvertClusterClassHubToV1Beta1)),
	"Machine": alone[clusterv1.Machine](&corehooks.Machine{},
		served[clusterv1beta1.Machine](v1beta1,
			conversion.ConvertMachineV1Beta1ToHub, conversion.ConvertMachineHubToV1Beta1)),
	"MachineSet": alone[clusterv1.MachineSet](&corehooks.MachineSet{},
		served[clusterv1beta1.MachineSet](v1beta1,
			conversion.ConvertMachineSetV1Beta1ToHub, conversion.ConvertMachineSetHubToV1Beta1)),
	"MachineDeployment": alone[clusterv1.MachineDeployment](&corehooks.MachineDeployment{},
		served[clusterv1beta1.MachineDeployment](v1beta1,
			conversion.ConvertMachineDeploymentV1Beta1ToHub, conversion.ConvertMachineDeploymentHubToV1Beta1)),
	"MachinePool": alone[clusterv1.MachinePool](&corehooks.MachinePool{},
		served[clusterv1beta1.MachinePool](v1beta1,
			conversion.ConvertMachinePoolV1Beta1ToHub, conversion.ConvertMachinePoolHubToV1Beta1)),
	"MachineHealthCheck": alone[clusterv1.MachineHealthCheck](&corehooks.MachineHealthCheck{},
		served[clusterv1beta1.MachineHealthCheck](v1beta1,
			conversion.ConvertMachineHealthCheckV1Beta1ToHub, conversion.ConvertMachineHealthCheckHubToV1Beta1)),
	"MachineDrainRule": alone[clusterv1.MachineDrainRule](&corehooks.MachineDrainRule{},
		served[clusterv1beta1.MachineDrainRule](v1beta1,
			conversion.ConvertMachineDrainRuleV1Beta1ToHub, conversion.ConvertMachineDrainRuleHubToV1Beta1)),
	"ClusterResourceSet": alone[addonsv1.ClusterResourceSet](&corehooks.ClusterResourceSet{},
		served[addonsv1beta1.ClusterResourceSet](v1beta1,
			conversion.ConvertClusterResourceSetV1Beta1ToHub, conversion.ConvertClusterResourceSetHubToV1Beta1)),
	"ClusterResourceSetBinding": alone[addonsv1.ClusterResourceSetBinding](&corehooks.ClusterResourceSetBinding{},
		served[addonsv1beta1.ClusterResourceSetBinding](v1beta1,
			conversion.ConvertClusterResourceSetBindingV1Beta1ToHub, conversion.ConvertClusterResourceSetBindingHubToV1Beta1)),
	"ExtensionConfig": alone[runtimev1.ExtensionConfig](&corehooks.ExtensionConfig{},
		served[runtimev1alpha1.ExtensionConfig](v1alpha1,
			conversion.ConvertExtensionConfigV1Alpha1ToHub, conversion.ConvertExtensionConfigHubToV1Alpha1)),
	"IPAddress": withClient(func(c *Client) admission.Validator[*ipamv1.IPAddress] { return &corehooks.IPAddress{Client: c} },
		served[ipamv1alpha1.IPAddress](v1alpha1,
			conversion.ConvertIPAddressV1Alpha1ToHub, conversion.ConvertIPAddressHubToV1Alpha1),
		served[ipamv1beta1.IPAddress](v1beta1,
			conversion.ConvertIPAddressV1Beta1ToHub, conversion.ConvertIPAddressHubToV1Beta1)),
	"IPAddressClaim": alone[ipamv1.IPAddressClaim](&corehooks.IPAddressClaim{},
		served[ipamv1alpha1.IPAddressClaim](v1alpha1,
			conversion.ConvertIPAddressClaimV1Alpha1ToHub, conversion.ConvertIPAddressClaimHubToV1Alpha1),
		served[ipamv1beta1.IPAddressClaim](v1beta1,
			conversion.ConvertIPAddressClaimV1Beta1ToHub, conversion.ConvertIPAddressClaimHubToV1Beta1)),
	"KubeadmConfig": alone[bootstrapv1.KubeadmConfig](&bootstraphooks.KubeadmConfig{},
		served[bootstrapv1beta1.KubeadmConfig](v1beta1,
			bootstrapconversion.ConvertKubeadmConfigV1Beta1ToHub, bootstrapconversion.ConvertKubeadmConfigHubToV1Beta1)),
	"KubeadmConfigTemplate": alone[bootstrapv1.KubeadmConfigTemplate](&bootstraphooks.KubeadmConfigTemplate{},
		served[bootstrapv1beta1.KubeadmConfigTemplate](v1beta1,
			bootstrapconversion.ConvertKubeadmConfigTemplateV1Beta1ToHub, bootstrapconversion.ConvertKubeadmConfigTemplateHubToV1Beta1)),
	"KubeadmControlPlane": alone[controlplanev1.KubeadmControlPlane](&controlplanehooks.KubeadmControlPlane{},
		served[controlplanev1beta1.KubeadmControlPlane](v1beta1,
			controlplaneconversion.ConvertKubeadmControlPlaneV1Beta1ToHub, controlplaneconversion.ConvertKubeadmControlPlaneHubToV1Beta1)),
	"KubeadmControlPlaneTemplate": alone[controlplanev1.KubeadmControlPlaneTemplate](&controlplanehooks.KubeadmControlPlaneTemplate{},
		served[controlplanev1beta1.KubeadmControlPlaneTemplate](v1beta1,
			controlplaneconversion.ConvertKubeadmControlPlaneTemplateV1Beta1ToHub,
			controlplaneconversion.ConvertKubeadmControlPlaneTemplateHubToV1Beta1)),
}
