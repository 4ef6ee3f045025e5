// Package admission does to one object what a management cluster does on receiving it: decoding, Cluster API's own
// conversion and webhooks, and schema validation, in the cluster's order.
//
// Faults come back at paths in the object's own API version, less those that depend on an unknown value. It knows nothing of text.
// No call can be cancelled, so that a result is always whole and can be kept. Limits on the input bound the time instead.
package admission

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	corehooks "sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capi-ls/capi-ls/internal/cluster/gates"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Request is an object sent to the cluster.
type Request struct {
	Object  map[string]any // not changed
	Version *schema.Version
	// Release is the one that the cluster runs.
	Release release.Release
	// Typed is Object as a v1beta2 Go value, if the caller has that. It saves decoding, and is not changed.
	Typed client.Object
	// Class is a Cluster's class, or nil if that is unknown.
	Class *Class
	// Provider stands for the webhooks of the object's provider, or is nil. Only its defaults are applied here.
	Provider *provider.Webhook
	// Untyped reports whether the unknown placeholder at a path may be a value of any type.
	Untyped func(manifest.Path) bool
	// Unknown lists the fields that something unseen may write.
	Unknown []manifest.Path
	// Partial marks an object that may lack any field, such as a kustomize patch.
	Partial bool
	// OpenNamespace marks an object that names no namespace, and may be put into any by the tool that deploys it.
	OpenNamespace bool
	// Excused lists the fields whose faults the author has chosen to ignore. They are left out, and hide no others.
	Excused []manifest.Path
}

// Result is the cluster's answer.
type Result struct {
	Faults []Fault
	// Value is the object after decoding: defaulted, without unknown fields, and with stand-ins. It must not be changed.
	Value map[string]any
	// Stored is Value with its provider's defaults, as a pack's rules are to see it. What is faulty is unknown in it.
	Stored provider.Object
	// UnknownDefaults are the fields that the provider may fill in with a value that cannot be told.
	UnknownDefaults []manifest.Path
	// DefaultsErr is about a default of a pack that could not be evaluated.
	DefaultsErr error
	// Hub is the defaulted v1beta2 object, or nil for a provider's kind.
	Hub      client.Object
	StandIns []StandIn
	// Undefaulted marks a Cluster without faults whose variables could not be defaulted, because of one that was excused or unknown.
	Undefaulted bool
	// RanRules and RanWebhooks are false where a fault, or the want of fields, kept the CRD's rules or the validating webhook from running.
	RanRules, RanWebhooks bool
	// Err is a failure of capi-ls itself, after which the faults may be incomplete.
	Err error

	version *schema.Version
	// isUnconverted marks an object that the cluster serves as Stored has it, and not as it would come back from Hub.
	isUnconverted bool
	// isRewritten marks an object that an older release's mutating webhook has rewritten into Stored.
	isRewritten bool
	// isConvertedBack marks an object that every request takes to v1beta2 and back, since its mutating webhook is never idle.
	isConvertedBack bool
}

// Create admits a new object.
func Create(featureGates gates.Set, request Request) *Result {
	defer featureGates.Hold()()
	result := newRun(request, likelyValues).create()
	// A check over several fields may object to a stand-in. So the object is tried again with very different stand-in values,
	// and a fault that appears with both sets does not depend on the placeholders.
	if len(result.StandIns) > 0 && slices.ContainsFunc(result.Faults, Fault.spansFields) {
		second := newRun(request, otherValues).create()
		result.Faults = slices.DeleteFunc(result.Faults, func(f Fault) bool {
			return f.spansFields() && !slices.ContainsFunc(second.Faults, func(other Fault) bool { return other.Path.Equal(f.Path) })
		})
	}
	return result
}

// run is one pass of a request through the cluster.
type run struct {
	Request
	Result
	kind       *kind
	client     *Client
	hasUnknown bool
}

func newRun(request Request, values standInValues) *run {
	r := &run{Request: request, kind: kindOf(request.Version), client: &Client{}}
	r.Value, r.version, r.hasUnknown = request.Object, request.Version, manifest.HoldsUnknown(request.Object)
	if r.hasUnknown {
		r.Value = runtime.DeepCopyJSON(request.Object)
		r.fitStandIns(values)
	}
	if r.isUnconverted = r.isStoredAsWritten(); r.isUnconverted {
		r.Typed = nil
	}
	if request.Class != nil {
		r.client.Classes = []*clusterv1.ClusterClass{request.Class.admitting(request.openVariables())}
	}
	return r
}

func (r Request) excuses(path manifest.Path) bool { return slices.ContainsFunc(r.Excused, path.Equal) }

// openVariables names the variables of a Cluster that its class need not declare: those that are excused, or all of them where an
// extension brings variables of its own.
func (r Request) openVariables() (names []string) {
	if r.Excused == nil && !r.Class.Model.DiscoversVariables() {
		return nil
	}
	for _, entry := range model.VariableEntries(r.Object) {
		isInEntry := func(path manifest.Path) bool { return path.Under(entry) }
		if r.Class.Model.DiscoversVariables() || slices.ContainsFunc(r.Excused, isInEntry) {
			names = append(names, manifest.String(r.Object, entry.Child("name")))
		}
	}
	return names
}

func (r *run) create() *Result {
	var faults, webhookFaults []Fault
	var unknown []string
	r.Value, unknown = r.Version.Decode(r.Value)
	for _, name := range unknown {
		if path := manifest.ParseField(r.Object, name); !r.excuses(path) {
			faults = append(faults, Fault{Stage: UnknownField, Path: path})
		}
	}
	if fault := r.pastLimit(); fault != nil {
		r.Faults, r.Stored = []Fault{*fault}, provider.Object{Value: r.Value, Version: r.Version, Unknown: []manifest.Path{nil}}
		return &r.Result
	}
	r.store(unknown)
	if r.isUnconverted {
		r.rewrite()
	}
	var undecodable []Fault
	if r.kind != nil {
		undecodable = r.decodeHub()
	}
	runWebhooks := r.Hub != nil && !r.Partial
	cluster, isCluster := r.Hub.(*clusterv1.Cluster)
	mutated := runWebhooks && r.kind.mutates
	isHub := r.Version.Name == model.V1Beta2 // conversion has filled in the zero values of any other version
	r.isConvertedBack = mutated && !isHub && !r.Release.Has(release.OmittedTimestamps)
	alwaysPatches := r.isConvertedBack || isHub && !r.Release.Has(release.IdleWebhooks)
	if mutated && (r.Class == nil || !r.Class.defaultFast(cluster, r.Value)) {
		var before runtime.Object
		if r.Typed == nil {
			before = r.Hub.DeepCopyObject()
		}
		webhookFaults = r.callWebhook(func(ctx context.Context) error { return r.kind.mutate(ctx, r.client, r.Hub) })
		// A webhook that changes nothing sends no patch, so not even the zero values of Go's types are filled in.
		mutated = r.Typed != nil || alwaysPatches || !reflect.DeepEqual(before, runtime.Object(r.Hub))
	}
	defaultingFailed := webhookFaults != nil
	validated, schemaFaults := r.validate(mutated && undecodable == nil)
	faults = r.certain(validated, slices.Concat(faults, schemaFaults, undecodable))
	if r.RanRules = !r.Partial && !slices.ContainsFunc(faults, Fault.blocksRules); r.RanRules {
		broken := r.Version.ValidateRules(context.Background(), validated, nil)
		faults = append(faults, r.certain(validated, faultsOf(Rule, validated, broken))...)
	}
	// A defaulter that gave up has left the object half done. A Cluster's only gives up on variables, which nothing else reads.
	if r.RanWebhooks = runWebhooks && (webhookFaults == nil || isCluster); r.RanWebhooks {
		validate := func(ctx context.Context) error { return r.kind.validate(ctx, r.client, nil, r.Hub) }
		webhookFaults = r.asRelease(append(webhookFaults, r.callWebhook(validate)...), nil)
	}
	// An excused fault stays until here, so that those which follow from it go with it.
	r.Faults = slices.DeleteFunc(distinct(faults, r.certain(r.Value, webhookFaults)), func(f Fault) bool { return r.excuses(f.Path) })
	for _, fault := range faults {
		r.Stored.Unknown = append(r.Stored.Unknown, fault.Path)
	}
	if defaultingFailed && len(r.Faults) == 0 && isCluster && r.Class != nil {
		r.Undefaulted = corehooks.DefaultVariables(cluster.DeepCopy(), r.client.Classes[0]) != nil
	}
	return &r.Result
}

// decodeHub sets Hub, leaving out the values that do not decode, so that the rest is still checked.
func (r *run) decodeHub() (undecodable []Fault) {
	if r.Typed != nil && !r.hasUnknown {
		r.Hub = r.Typed.DeepCopyObject().(client.Object)
		return nil
	}
	hub, err := r.kind.decode(r.Version.Name, r.Stored.Value)
	if err != nil {
		undecodable = r.kind.undecodable(r.Version.Name, r.Stored.Value, nil)
		rest := runtime.DeepCopyJSON(r.Stored.Value)
		for _, fault := range undecodable {
			manifest.Delete(rest, fault.Path)
		}
		if hub, err = r.kind.decode(r.Version.Name, rest); err != nil {
			return undecodable
		}
	}
	hub.SetNamespace(cmp.Or(hub.GetNamespace(), metav1.NamespaceDefault))
	r.Hub = hub
	return undecodable
}

// validate checks the schema, after the mutating webhook as a cluster does.
// For valid v1beta2 the webhook's additions change nothing, and encoding them is skipped.
func (r *run) validate(mutated bool) (map[string]any, []Fault) {
	if r.kind == nil {
		return r.Stored.Value, r.validateStored()
	}
	if r.isRewritten && r.Hub != nil {
		return r.Stored.Value, r.validateRewritten()
	}
	if !mutated || r.Version.Name == model.V1Beta2 {
		errs := r.Version.Validate(r.Value)
		if !mutated || len(errs) == 0 && r.addsValidLabels() && !hasNegativeMinimum(r.Value) {
			return r.Value, faultsOf(Schema, r.Value, errs)
		}
	}
	written := runtime.DeepCopyJSON(r.Value)
	manifest.Set(written, manifest.P("metadata.namespace"), r.Hub.GetNamespace())
	value := r.kind.mutated(r.Version, written, r.Hub)
	return value, r.faultsOfDefaulted(value)
}

// faultsOfDefaulted checks the schema of an object that a mutating webhook has changed, and blames what its author wrote.
func (r *run) faultsOfDefaulted(value map[string]any) []Fault {
	faults := faultsOf(Schema, value, r.Version.Validate(value))
	for i, fault := range faults {
		if fault.Path.Equal(manifest.P("spec.replicas")) && !manifest.Has(r.Value, fault.Path) && hasNegativeMinimum(r.Value) {
			faults[i].Path = autoscalerMinimum
		}
		faults[i] = r.asMissing(faults[i])
	}
	return faults
}

// autoscalerMinimum is where a webhook takes absent replicas from.
var autoscalerMinimum = manifest.Path{"metadata", "annotations", clusterv1.AutoscalerMinSizeAnnotation}

func hasNegativeMinimum(object map[string]any) bool {
	return strings.HasPrefix(manifest.String(object, autoscalerMinimum), "-")
}

func (r *run) addsValidLabels() bool {
	written := manifest.Map(r.Value, manifest.Path{"metadata", "labels"})
	for key, value := range r.Hub.GetLabels() {
		if written[key] != any(value) && validation.IsValidLabelValue(value) != nil {
			return false
		}
	}
	return true
}

func (r *run) callWebhook(webhook func(context.Context) error) []Fault {
	request := admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{Operation: admissionv1.Create}}
	ctx := admission.NewContextWithRequest(context.Background(), request)
	if _, isCluster := r.Hub.(*clusterv1.Cluster); isCluster && r.client.Classes == nil {
		// The webhook would wait two seconds for the class to appear.
		cancelled, cancel := context.WithCancel(ctx)
		cancel()
		ctx = cancelled
	}
	err := func() (err error) {
		defer func() {
			cause := recover()
			if ours, isOurs := cause.(ClientError); isOurs {
				r.Err = ours
			} else if cause != nil { // the webhook panics in a cluster too, which then refuses the request
				err = fmt.Errorf("the webhook fails on this object: %v", cause)
			}
		}()
		return webhook(ctx)
	}()
	if err == nil {
		return nil
	}
	return r.webhookFaults(err)
}
