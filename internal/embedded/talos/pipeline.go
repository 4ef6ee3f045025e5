// Package talos makes a Talos machine configuration as the bootstrap provider does, and loads and validates it as a node does, all
// with Talos's own machinery. That gives no positions, so a fault is found by running it again on less.
package talos

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-multierror"
	"github.com/siderolabs/crypto/x509"
	"github.com/siderolabs/talos/pkg/machinery/config"
	"github.com/siderolabs/talos/pkg/machinery/config/configloader"
	"github.com/siderolabs/talos/pkg/machinery/config/configpatcher"
	"github.com/siderolabs/talos/pkg/machinery/config/encoder"
	"github.com/siderolabs/talos/pkg/machinery/config/generate"
	"github.com/siderolabs/talos/pkg/machinery/config/generate/secrets"
	"github.com/siderolabs/talos/pkg/machinery/config/machine"
	"github.com/siderolabs/talos/pkg/machinery/config/types/v1alpha1"
	"github.com/siderolabs/talos/pkg/machinery/constants"
)

// linked is the release of the machinery. A later one may have more fields.
var linked = config.VersionContract{Major: 1, Minor: 13}

// base says which configuration is generated.
type base struct {
	contract    config.VersionContract
	machineType machine.Type
	// hasHostname marks one into which the provider writes the Machine's name.
	hasHostname bool
}

var bases sync.Map

// generated returns the configuration before any patch.
func (b base) generated() ([]byte, error) {
	generate, _ := bases.LoadOrStore(b, sync.OnceValues(b.generate))
	return generate.(func() ([]byte, error))()
}

func (b base) generate() ([]byte, error) {
	// Real keys take seconds to make, and nothing here looks into them.
	pair := func() *x509.PEMEncodedCertificateAndKey {
		return &x509.PEMEncodedCertificateAndKey{Crt: []byte("-"), Key: []byte("-")}
	}
	const token, word = "abcdef.0123456789abcdef", "LQ=="
	bundle := &secrets.Bundle{
		Clock: secrets.NewClock(), Cluster: &secrets.Cluster{ID: word, Secret: word}, TrustdInfo: &secrets.TrustdInfo{Token: token},
		Secrets: &secrets.Secrets{BootstrapToken: token, AESCBCEncryptionSecret: word, SecretboxEncryptionSecret: word},
		Certs: &secrets.Certs{
			Etcd: pair(), K8s: pair(), K8sAggregator: pair(), OS: pair(), K8sServiceAccount: &x509.PEMEncodedKey{Key: []byte("-")},
		},
	}
	input, err := generate.NewInput("cluster", "https://cluster.example.com:6443", constants.DefaultKubernetesVersion,
		generate.WithVersionContract(&b.contract), generate.WithSecretsBundle(bundle), generate.WithDNSDomain(constants.DefaultDNSDomain))
	if err != nil {
		return nil, err
	}
	made, err := input.Config(b.machineType)
	if err != nil {
		return nil, err
	}
	if settings := made.RawV1Alpha1().MachineConfig; b.hasHostname {
		if settings.MachineNetwork == nil { //nolint:staticcheck // the provider sets this deprecated field
			settings.MachineNetwork = &v1alpha1.NetworkConfig{} //nolint:staticcheck
		}
		settings.MachineNetwork.NetworkHostname = "machine" //nolint:staticcheck
	}
	return made.EncodeBytes(encoder.WithComments(encoder.CommentsDisabled))
}

// apply returns a configuration with one more patch. With no configuration, the patch is the whole.
func apply(before []byte, patch string) ([]byte, error) {
	if before == nil {
		_, err := configloader.NewFromBytes([]byte(patch))
		return []byte(patch), err
	}
	loaded, err := configpatcher.LoadPatch([]byte(patch))
	if err != nil {
		return nil, err
	}
	after, err := configpatcher.Apply(configpatcher.WithBytes(before), []configpatcher.Patch{loaded})
	if err != nil {
		return nil, err
	}
	return after.Bytes()
}

func decode(configuration []byte) error {
	_, err := configloader.NewFromBytes(configuration)
	return err
}

// anyNode is a node that may get its disk from elsewhere, as Sidero's do.
type anyNode struct{}

func (anyNode) String() string        { return "any" }
func (anyNode) RequiresInstall() bool { return false }
func (anyNode) InContainer() bool     { return false }

// validate returns each reason for which a node refuses a configuration. The error is for one that does not decode.
func validate(configuration []byte) ([]string, error) {
	loaded, err := configloader.NewFromBytes(configuration)
	if err != nil {
		return nil, err
	}
	_, err = loaded.Validate(anyNode{})
	return slices.Compact(reasonsIn(err)), nil
}

func reasonsIn(err error) (reasons []string) {
	if several, isSeveral := errors.AsType[*multierror.Error](err); isSeveral {
		for _, one := range several.Errors {
			reasons = append(reasons, reasonsIn(one)...)
		}
	} else if err != nil {
		reasons = strings.Split(strings.TrimSpace(err.Error()), "\n")
	}
	return reasons
}
