//go:build conformance

package providers

import (
	"bufio"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// gatesOf returns the feature gates that are off by default, and that a provider's webhooks read.
func gatesOf(p *pack.Pack) (gates []string) {
	for _, kind := range p.Kinds {
		kind.Walk(func(chain []*pack.Rule) { gates = append(gates, chain[len(chain)-1].Gate) })
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(gates))), func(gate string) bool { return gate == "" })
}

// webhooks is a provider's real code, in a process of its own, behind what an API server does before and after calling it.
type webhooks struct {
	bundle  crd.Bundle
	catalog *schema.Catalog
	// routes are the provider's own registrations, the mutating ones first.
	routes      []registrationv1.ValidatingWebhook
	gates       []string
	ask         *json.Encoder
	answers     *json.Decoder
	transitions map[*schema.Version]*cel.Validator
}

func goIn(t *testing.T, dir string, arguments ...string) string {
	t.Helper()
	command := exec.Command("go", arguments...)
	command.Dir, command.Stderr = dir, os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("go %v in %s: %v", arguments, dir, err)
	}
	return strings.TrimSpace(string(output))
}

func startWebhooks(t *testing.T, p *pack.Pack) *webhooks {
	dir, program, module := filepath.Join("..", "webhooks", p.Name), filepath.Join(t.TempDir(), p.Name), builtin.Named(p.Name).CRDs.Module
	goIn(t, dir, "build", "-ldflags=-s -w", "-o", program, ".")
	if built := goIn(t, dir, "list", "-m", "-f", "{{.Version}}", module); built != p.ProvenOn {
		t.Fatalf("the pack says that it is proven on %s, and %s/go.mod has %s", p.ProvenOn, dir, built)
	}
	w := &webhooks{gates: gatesOf(p), transitions: map[*schema.Version]*cel.Validator{}}
	w.readConfiguration(t, filepath.Join(goIn(t, dir, "list", "-m", "-f", "{{.Dir}}", module), "config"))
	command := exec.Command(program)
	command.Stderr = os.Stderr
	input, output := must(command.StdinPipe()), must(command.StdoutPipe())
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = input.Close(), command.Wait() })
	w.ask, w.answers = json.NewEncoder(input), json.NewDecoder(bufio.NewReader(output))
	return w
}

func (w *webhooks) readConfiguration(t *testing.T, config string) {
	err := filepath.WalkDir(config, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(filepath.ToSlash(path), "/crd/bases") {
			w.bundle.Add(must(crd.ReadPath(path)))
		}
		if strings.HasSuffix(filepath.ToSlash(path), "/webhook/manifests.yaml") {
			for document := range strings.SplitSeq(string(must(os.ReadFile(path))), "\n---") {
				var registered registrationv1.ValidatingWebhookConfiguration
				if err := yaml.Unmarshal([]byte(document), &registered); err != nil {
					return err
				}
				if strings.HasPrefix(registered.Kind, "Mutating") {
					w.routes = append(registered.Webhooks, w.routes...)
				} else {
					w.routes = append(w.routes, registered.Webhooks...)
				}
			}
		}
		return err
	})
	if err != nil || w.routes == nil {
		t.Fatalf("%s has no webhooks: %v", config, err)
	}
	w.catalog = schema.NewCatalog(w.bundle)
}

func call[T any](w *webhooks, question object) (answer *T) {
	if err := w.ask.Encode(question); err != nil {
		panic(err)
	}
	if err := w.answers.Decode(&answer); err != nil {
		panic(err)
	}
	return answer
}

func decodeObject(encoded []byte) (o object) {
	if err := utiljson.Unmarshal(encoded, &o); err != nil {
		panic(err)
	}
	return o
}

// request is one way of sending a mutant.
type request struct {
	*webhooks
	*mutant
	gatesOn bool
}

// question wraps a request to a webhook with the feature gates and with the objects that the webhook may read.
func (r request) question(path string, body object) object {
	var gates []string
	for _, gate := range r.gates {
		gates = append(gates, gate+"="+manifest.JSON(r.gatesOn))
	}
	name := manifest.String(r.Object, manifest.P("metadata.name"))
	stored := []object{r.cluster(), {"kind": "AzureCluster", "spec": object{"subscriptionID": "1"}}, {
		"kind": "MachinePool",
		"spec": object{"template": object{"spec": object{"version": "v1.33.1", "infrastructureRef": object{"name": name}}}},
	}}
	return object{"path": path, "body": body, "gates": strings.Join(gates, ","), "stored": stored}
}

// convert returns nil where the provider cannot convert an object.
func (r request) convert(o object, apiVersion string) object {
	if o == nil || o["apiVersion"] == apiVersion {
		return o
	}
	body := object{"request": object{"uid": "1", "desiredAPIVersion": apiVersion, "objects": []object{o}}}
	reply := call[struct {
		Response struct{ ConvertedObjects []json.RawMessage }
	}](r.webhooks, r.question("/convert", body))
	if reply == nil || len(reply.Response.ConvertedObjects) != 1 {
		return nil
	}
	return decodeObject(reply.Response.ConvertedObjects[0])
}

// admit returns the object as it is stored, or why it is refused. Both are empty for an object that the CRD refuses.
func (r request) admit(written, old object) (stored object, refusal string) {
	version, operation := versionOf(r.catalog, written), registrationv1.Create
	if old != nil {
		operation = registrationv1.Update
	}
	decoded, _ := version.Decode(runtime.DeepCopyJSON(written))
	stored = decoded
	for _, route := range r.routes {
		rule := route.Rules[0]
		if !takes(route, version.Kind) || !slices.Contains(rule.Operations, operation) {
			continue
		}
		in := version.Kind.Group + "/" + rule.APIVersions[0]
		sent := r.convert(stored, in)
		if sent == nil {
			refusal = "the conversion fails"
			break
		}
		review := object{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": object{
			"uid": "1", "operation": operation, "object": sent, "oldObject": r.convert(old, in), "dryRun": false,
			"kind": object{"group": version.Kind.Group, "version": rule.APIVersions[0], "kind": version.Kind.Name},
		}}
		reply := call[admissionv1.AdmissionReview](r.webhooks, r.question(*route.ClientConfig.Service.Path, review))
		if reply == nil {
			panic("the program in ../webhooks does not serve " + *route.ClientConfig.Service.Path)
		}
		if !reply.Response.Allowed {
			refusal = route.Name + ": " + reply.Response.Result.Message
			break
		}
		if patch := reply.Response.Patch; len(patch) > 0 {
			patched := decodeObject(must(must(jsonpatch.DecodePatch(patch)).Apply([]byte(manifest.JSON(sent)))))
			stored, _ = version.Decode(r.convert(patched, version.APIVersion()))
			manifest.Delete(stored, manifest.P("metadata.creationTimestamp"))
		}
	}
	if !r.meetsCRD(stored, old) {
		if !r.meetsCRD(decoded, old) {
			return nil, ""
		}
		refusal = "the CRD refuses what the mutating webhook has made of it"
	}
	if refusal != "" {
		return nil, refusal
	}
	return stored, ""
}

func (w *webhooks) meetsCRD(o, old object) bool {
	version := versionOf(w.catalog, o)
	if len(version.Validate(o)) > 0 {
		return false
	}
	if old == nil {
		return len(version.ValidateRules(context.Background(), o, nil)) == 0
	}
	// ValidateRules would compile the rules for an update each time.
	validator, isCompiled := w.transitions[version]
	if !isCompiled {
		validator = cel.NewValidator(version.Schema(), true, celconfig.PerCallLimit)
		w.transitions[version] = validator
	}
	errs, _ := validator.Validate(context.Background(), nil, version.Schema(), o, old, celconfig.RuntimeCELCostBudget)
	return len(errs) == 0
}

// isConverted reports whether the webhooks get a version only after conversion.
func (w *webhooks) isConverted(version *schema.Version) bool {
	return slices.ContainsFunc(w.routes, func(route registrationv1.ValidatingWebhook) bool {
		return takes(route, version.Kind) && route.Rules[0].APIVersions[0] != version.Name
	})
}

func takes(route registrationv1.ValidatingWebhook, kind *schema.Kind) bool {
	return slices.Contains(route.Rules[0].APIGroups, kind.Group) && slices.Contains(route.Rules[0].Resources, kind.Plural())
}

// judge fills in the verdicts on a mutant. It returns false for one that the CRD refuses, or whose old object is not accepted.
func (w *webhooks) judge(m *mutant) bool {
	plain, gated := request{w, m, false}, request{w, m, true}
	sent, old := m.Object, object(nil)
	if m.Old != nil {
		if old, _ = plain.admit(m.Old, nil); old == nil {
			return false
		}
		encoded := []byte(manifest.JSON(old))
		patch := must(jsonmergepatch.CreateThreeWayJSONMergePatch([]byte(manifest.JSON(m.Old)), []byte(manifest.JSON(m.Object)), encoded))
		sent = decodeObject(must(jsonpatch.MergePatch(encoded, patch)))
		// The changed file must pass the CRD as a new object too, since that is checked first.
		if stored, refusal := plain.admit(m.Object, nil); stored == nil && refusal == "" {
			return false
		}
	}
	stored, refusal := plain.admit(sent, old)
	m.Refused, m.reason = refusal != "", refusal
	if m.Refused {
		withGates, _ := gated.admit(sent, old)
		replaced, _ := plain.admit(m.Object, old)
		m.Avoidable = withGates != nil || replaced != nil
	} else if old == nil && !w.isConverted(versionOf(w.catalog, m.Object)) {
		m.Stored = stored
	}
	return stored != nil || m.Refused
}
