//go:build conformance

package conformance

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"sigs.k8s.io/yaml"
)

// startManagers runs the release's own programs, with the feature gates that capi-ls assumes.
func (s *server) startManagers(t *testing.T) {
	dir := t.TempDir()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	check(t, os.WriteFile(kubeconfig, s.KubeConfig, 0o600))
	for _, c := range components() {
		path := filepath.Join(managersFolder(), c.name)
		cmd := exec.Command(path, "--kubeconfig", kubeconfig, "--feature-gates", featureGates(path),
			"--webhook-port", strconv.Itoa(c.webhookPort), "--webhook-cert-dir", s.WebhookInstallOptions.LocalServingCertDir,
			"--health-addr", c.healthAddress(), "--diagnostics-address", "0", "--v", "0", "--sync-period", "24h",
			"--kube-api-qps", "1000", "--kube-api-burst", "2000", "--skip-crd-migration-phases", "StorageVersionMigration,CleanupManagedFields")
		if c.name == "core" {
			// With a queue before it, a controller answers several events at once, and writes a status less often.
			for _, controller := range []string{"cluster", "clusterclass", "machinedeployment", "machineset", "machinepool"} {
				cmd.Args = append(cmd.Args, "--"+controller+"-concurrency", "1")
			}
			cmd.Args = append(cmd.Args, "--clustertopology-concurrency", "6")
		} else {
			// Only their webhooks are wanted. No machine starts here, so the tests write the control plane's status themselves.
			cmd.Args = append(cmd.Args, "--watch-filter", "nothing")
		}
		log := must(os.Create(filepath.Join(dir, c.name+".log")))
		cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		check(t, cmd.Start())
		t.Cleanup(func() {
			_, _, _ = cmd.Process.Kill(), cmd.Wait(), log.Close()
		})
	}
	for _, c := range components() {
		if err := eventually(t.Context(), c.isReady); err != nil {
			t.Fatalf("the %s manager does not start: %v\n%.3000s", c.name, err, must(os.ReadFile(filepath.Join(dir, c.name+".log"))))
		}
	}
}

// featureGates returns those settings that a manager knows. The limit on reconciles would only slow the tests down.
func featureGates(manager string) string {
	help, _ := exec.Command(manager, "--help").CombinedOutput() // the exit code differs between releases
	var known []string
	for _, setting := range []string{
		"ClusterTopology=true", "MachinePool=true", "KubeadmBootstrapFormatIgnition=true", "RuntimeSDK=true",
		"MachineTaintPropagation=true", "ReconcilerRateLimiting=false",
	} {
		if name, _, _ := strings.Cut(setting, "="); strings.Contains(string(help), name+"=true|false") {
			known = append(known, setting)
		}
	}
	return strings.Join(known, ",")
}

func (c component) healthAddress() string { return fmt.Sprintf("127.0.0.1:%d", c.webhookPort+100) }

func (c component) isReady() error {
	response, err := http.Get("http://" + c.healthAddress() + "/readyz")
	if err != nil {
		return err
	}
	if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
		return fmt.Errorf("its health check answers %s", response.Status)
	}
	return nil
}

// holdBackOtherControllers keeps the one worker of the Cluster and of the MachinePool controller waiting at its first step, which is
// to add a finalizer. Their writes to the status would take half of the time, and nothing that is compared depends on them.
func (s *server) holdBackOtherControllers(t *testing.T) {
	silent := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { check(t, silent.Close()) })
	configuration := &object{}
	check(t, yaml.Unmarshal(fmt.Appendf(nil, `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: silent}
webhooks:
- name: silent.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 30
  clientConfig: {url: "https://%s"}
  rules: [{apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], operations: [UPDATE], resources: [clusters, machinepools]}]
  matchConditions: [{name: finalizer, expression: has(object.metadata.finalizers)}]
`, silent.Addr()), configuration))
	check(t, s.client.Create(t.Context(), configuration))
}
