// Package host runs one provider's real webhooks as a filter: a question on each line of standard input, an answer on each of output.
//
// It is built inside the provider's module, with the provider's own versions of the Kubernetes libraries. It listens on no port and
// opens no connection. Which webhook gets which object is for the test that asks to decide.
package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// Webhook is what most providers' webhook types have in common.
type Webhook interface {
	SetupWebhookWithManager(manager.Manager) error
}

// Setup lets a function be a Webhook.
type Setup func(manager.Manager) error

// SetupWebhookWithManager calls the function.
func (s Setup) SetupWebhookWithManager(m manager.Manager) error { return s(m) }

// Provider is what differs from one provider to the next.
type Provider struct {
	Types    runtime.SchemeBuilder
	Webhooks []Webhook
	// SetGates takes feature gates in the form A=true,B=false. It is nil for a provider without any.
	SetGates func(string) error
}

// question asks for one of two things: a request to a webhook, or the description of a kind's Go type.
type question struct {
	Path  string          `json:"path"`
	Body  json.RawMessage `json:"body"`
	Gates string          `json:"gates"`
	// Stored are the objects that the webhook finds when it reads the cluster.
	Stored   []json.RawMessage `json:"stored"`
	Describe *struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
	} `json:"describe"`
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("the webhooks are run without a network")
}

// Run answers questions until the input ends.
func (p Provider) Run() {
	if err := p.serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (p Provider) serve() error {
	http.DefaultTransport = offline{}
	log.SetLogger(logr.Discard())
	scheme := runtime.NewScheme()
	if err := p.Types.AddToScheme(scheme); err != nil {
		return err
	}
	cluster := &storedObjects{Client: fake.NewClientBuilder().WithScheme(scheme).Build()}
	webhooks, err := p.register(scheme, cluster)
	if err != nil {
		return err
	}
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); in.More(); {
		var q question
		if err := in.Decode(&q); err != nil {
			return err
		}
		cluster.objects = q.Stored
		answer, err := p.answer(q, scheme, webhooks)
		if err != nil {
			return err
		}
		if err := out.Encode(answer); err != nil {
			return err
		}
	}
	return nil
}

// register gives the webhooks to a manager that is never started, and returns what it would serve.
func (p Provider) register(scheme *runtime.Scheme, stored client.Client) (http.Handler, error) {
	m, err := manager.New(&rest.Config{Transport: offline{}}, manager.Options{
		Scheme: scheme, Metrics: metrics.Options{BindAddress: "0"},
		NewClient: func(*rest.Config, client.Options) (client.Client, error) { return stored, nil },
	})
	if err != nil {
		return nil, err
	}
	for _, webhook := range p.Webhooks {
		if err := webhook.SetupWebhookWithManager(m); err != nil {
			return nil, err
		}
	}
	return m.GetWebhookServer().WebhookMux(), nil
}

func (p Provider) answer(q question, scheme *runtime.Scheme, webhooks http.Handler) (json.RawMessage, error) {
	if q.Describe != nil {
		object, err := scheme.New(schema.FromAPIVersionAndKind(q.Describe.APIVersion, q.Describe.Kind))
		if err != nil {
			return json.RawMessage("null"), nil
		}
		return json.Marshal(describe(reflect.TypeOf(object).Elem()))
	}
	if p.SetGates != nil {
		if err := p.SetGates(q.Gates); err != nil {
			return nil, err
		}
	}
	request, response := httptest.NewRequest(http.MethodPost, q.Path, bytes.NewReader(q.Body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/json")
	if webhooks.ServeHTTP(response, request); response.Code != http.StatusOK {
		return json.RawMessage("null"), nil
	}
	return response.Body.Bytes(), nil
}
