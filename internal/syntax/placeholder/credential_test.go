package placeholder_test

import (
	"testing"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

func TestSuggestsCredential(t *testing.T) {
	for name, want := range map[string]bool{
		"VSPHERE_PASSWORD": true, "AWS_B64ENCODED_CREDENTIALS": true, "hcloud_token": true, "DB_PASS": true, "APIKEY": true,
		"${DB_PASS}": true, "${OTHER:=${API_KEY}}": true,
		"SSH_PRIVATE": true, "PRIVATE_DNS_TOKEN": true, "PRIVATE_DNS_KEY": true, "LB_PRIVATE_IP": false, "${PRIVATE_SUBNET_CIDR}": false,
		"CLUSTER_NAME": false, "BYPASS_PROXY": false, "KEYBOARD_LAYOUT": false, "${KUBERNETES_VERSION}": false,
	} {
		if got := placeholder.SuggestsCredential(name); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}
