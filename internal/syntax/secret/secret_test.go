package secret_test

import (
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/syntax/secret"
)

func TestIsPlaceholder(t *testing.T) {
	for name, want := range map[string]bool{
		"VSPHERE_PASSWORD": true, "AWS_B64ENCODED_CREDENTIALS": true, "hcloud_token": true, "DB_PASS": true, "APIKEY": true,
		"${DB_PASS}": true, "${OTHER:=${API_KEY}}": true, "OPENSTACK_CLOUD_YAML_B64": true,
		"SSH_PRIVATE": true, "PRIVATE_DNS_TOKEN": true, "PRIVATE_DNS_KEY": true, "LB_PRIVATE_IP": false, "${PRIVATE_SUBNET_CIDR}": false,
		"CLUSTER_NAME": false, "BYPASS_PROXY": false, "KEYBOARD_LAYOUT": false, "${KUBERNETES_VERSION}": false,
		"AWS_SSH_KEY_NAME": false, "AZURE_CLUSTER_IDENTITY_SECRET_NAMESPACE": false, "AZURE_SSH_PUBLIC_KEY_B64": false,
		"${IMAGE:=secret-santa}": false,
	} {
		if got := secret.IsPlaceholder(name); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}

func TestFieldsThatHoldACredential(t *testing.T) {
	const generated = "c2VjcmV0LXZhbHVlLTEyMzQ1Njc4OTA="
	for _, c := range []struct {
		key, value      string
		byAPI, byAuthor bool
	}{
		{"token", "abc", true, true},
		{"passwd", "abc", true, true},
		{"tlsBootstrapToken", "abc", true, true},
		{"oidc-client-secret", "abc", true, true},
		{"APIKey", "abc", true, true},
		{"rootPasswordHash", "abc", true, true},
		{"secret", "cloud-login", false, true},
		{"secret", generated, true, true},
		{"key", generated, true, true},
		{"key", "node-role/control-plane-only", false, false},
		{"existingSecret", "login", false, false},
		{"sshKeyName", "default", false, false},
		{"httpTokens", "required", false, false},
		{"kubeconfig", "/etc/kubernetes/admin.conf", false, false},
		{"password", "${PASSWORD}", false, false},
	} {
		if byAPI, byAuthor := secret.ByAPI.Holds(c.key, c.value), secret.ByAuthor.Holds(c.key, c.value); byAPI != c.byAPI ||
			byAuthor != c.byAuthor {
			t.Errorf("%s: %s: got %t and %t", c.key, c.value, byAPI, byAuthor)
		}
	}
}

func TestHideInside(t *testing.T) {
	for _, shown := range []string{
		"HTTPS_PROXY=http://me:<hidden>@proxy:3128",
		"kubeadm join lb:6443 --token <hidden> --v=5",
		"echo <hidden> > /run/join",
		"[auth]\n  username = \"me\"\n  password = \"<hidden>\"\n",
		`{"password": "<hidden>", "user": "me"}`,
		"-----BEGIN PRIVATE KEY-----\n<hidden>\n-----END PRIVATE KEY-----",
		"curl -H 'Authorization: Bearer <hidden>' https://example.com",
		"kind: Secret\nstringData:\n  cloud: <hidden>\ntype: Opaque\n---\nkind: ConfigMap\ndata:\n  a: b\n",
		"login --password $PASSWORD --token-file /run/token; TOKEN=$(cat /run/token); docker login --password-stdin registry",
	} {
		if got := secret.HideInside(strings.ReplaceAll(shown, secret.Hidden, "abc123.0123456789abcdef")); got != shown {
			t.Errorf("got %q, want %q", got, shown)
		}
	}
}
