package analysis

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Admission is the cluster's answer to one object.
type Admission struct {
	ledger.Outcome
	// Result is nil if the object has no usable schema.
	Result *admission.Result
	// open is the object as it is written, with its provider's defaults, if only the rule packs know its kind.
	open *admission.Result
}

// ForPacks returns the answer that rule packs are to judge, which they can do without a CRD.
func (a Admission) ForPacks() Admission {
	if a.open == nil {
		return a
	}
	return Admission{Outcome: ledger.Judged("the rule packs"), Result: a.open}
}

// Faults returns the reasons for which the cluster refuses the object.
func (a Admission) Faults() []admission.Fault {
	if a.Result == nil {
		return nil
	}
	return a.Result.Faults
}

// IsWhole reports whether all of the object has gone through its schema, and so can reach the later steps.
func (a Admission) IsWhole() bool { return a.Result != nil && !a.IsSkipped() }

// Account closes the stages of the schema and of Cluster API's own webhooks.
func (a Admission) Account(account *ledger.Account) {
	account.Close(a.Outcome, ledger.Schema)
	if !a.IsWhole() {
		account.Close(a.Outcome, ledger.Webhook)
		return
	}
	if !a.Result.RanRules && (a.Result.Stored.Version.HasRules() || slices.ContainsFunc(a.Faults(), isPastLimit)) {
		account.Close(ledger.Block("its errors keep the rules of its CRD from running"), ledger.Schema)
	}
	if assumed := a.Result.Stored.Version.Kind.Assumption(); assumed != nil && assumed.IsUnfetched {
		detail := fmt.Sprintf("the built-in CRDs of %s stand in for those of the pinned release", assumed)
		account.Close(ledger.Skip(ledger.OtherRelease, detail, fetchRemedy), ledger.Schema)
	}
	switch kind := a.Result.Stored.Version.Kind; {
	case a.Result.RanWebhooks:
		account.Close(ledger.Judged("Cluster API's webhooks"), ledger.Webhook)
	case a.Result.Hub == nil && (len(a.Faults()) == 0 || !model.IsUpstream(kind.Group, kind.Name)):
		account.Close(ledger.Exempt(ledger.OtherKind), ledger.Webhook)
	default:
		account.Close(ledger.Block("its errors keep the validating webhook from running"), ledger.Webhook)
	}
}

func isPastLimit(fault admission.Fault) bool { return fault.Stage == admission.Limit }

// Request returns an object as it would be sent to the cluster. Its Version is nil if the object's kind is not known.
func (a *Analysis) Request(object *build.Object) admission.Request {
	request := admission.Request{
		Object:  object.Value,
		Version: a.Schema(object),
		Untyped: func(path manifest.Path) bool { return slices.ContainsFunc(object.Untyped, path.Equal) },
		Unknown: object.Unknown,
		Partial: object.IsPartial(),
		Excused: a.excused[object.ID()],

		OpenNamespace: hasOpenNamespace(object),
	}
	if class := a.ClassOf(object); class != nil && !request.Partial {
		request.Class = class.Admitted
	}
	return request
}

func hasOpenNamespace(object *build.Object) bool {
	return object.Namespace == "" && object.Unit.IsBuilt()
}

// Admit returns the cluster's answer to an object.
func (a *Analysis) Admit(object *build.Object) Admission {
	create := func() Admission { return a.create(object.Kind, a.Request(object)) }
	// Only classes and templates are asked about again, on behalf of other objects. Keeping the rest would only cost memory.
	if _, isTemplate := model.RoleOf(object.Group(), object.Kind); !isTemplate && !object.Is("ClusterClass") {
		return create()
	}
	return a.cache.admitted.get(contentKey{a.Target, a.content(object)}, create)
}

// AdmitGenerated returns the cluster's answer to a generated object, with its value after the patches or before them.
func (a *Analysis) AdmitGenerated(object *topology.Object, value map[string]any) Admission {
	if object.Empty {
		return Admission{Outcome: ledger.Skip(ledger.PartlySimulated, "its template is not known", "add the template to the workspace")}
	}
	return a.create(object.Kind(), a.generatedRequest(object, value))
}

func (a *Analysis) generatedRequest(object *topology.Object, value map[string]any) admission.Request {
	request := admission.Request{
		Object: value, Typed: object.Typed, Version: a.Target.Catalog.Version(object.APIVersion(), object.Kind()),
		Untyped: func(manifest.Path) bool { return true },
	}
	for _, unknown := range object.Unknown {
		request.Unknown = append(request.Unknown, object.FromTemplate(unknown))
	}
	return request
}

func (a *Analysis) create(kind string, request admission.Request) Admission {
	if usable := schemaOutcome(kind, request.Version); !usable.IsChecked() {
		return Admission{Outcome: usable, open: a.createOpen(kind, request)}
	}
	return admissionOf(a.Target.Create(request), request)
}

// createOpen returns nil unless the object is whole, and of a kind that a pack knows and no CRD defines.
func (a *Analysis) createOpen(kind string, request admission.Request) *admission.Result {
	apiVersion := manifest.String(request.Object, manifest.Path{"apiVersion"})
	group, _ := manifest.SplitAPIVersion(apiVersion)
	if request.Partial || a.Target.Catalog.Kind(group, kind) != nil || a.Target.Packs.Kinds(group, kind) == nil {
		return nil
	}
	request.Version = schema.Open(apiVersion, kind)
	if result := a.Target.Create(request); result.Err == nil {
		return result
	}
	return nil
}

func admissionOf(result *admission.Result, request admission.Request) Admission {
	answer := Admission{Outcome: ledger.Judged("admission"), Result: result}
	switch {
	case result.Err != nil:
		answer.Outcome = ledger.Fail(result.Err)
	case len(result.Faults) > 0:
		answer.Outcome = ledger.Refuse("a management cluster would refuse it")
	case request.Partial:
		answer.Outcome = ledger.Skip(ledger.Incomplete,
			"a kustomization or a placeholder may add fields to it, so only its schema was checked",
			"give the placeholder a value with --var, or pipe the built object to `capi-ls check -`")
	}
	return answer
}

func schemaOutcome(kind string, version *schema.Version) ledger.Outcome {
	switch {
	case version == nil && placeholder.IsUnknown(kind):
		return ledger.Skip(ledger.NoCRD, "its kind is a placeholder", "give the placeholder a value with --var")
	case version == nil:
		return ledger.Skip(ledger.NoCRD, "the CRD of "+kind+" is not known", CRDRemedy(kind))
	case version.Err() != nil:
		return ledger.Skip(ledger.Unreadable, version.Err().Error(), "repair the CRD, or fetch it again")
	}
	return ledger.Judged("the CRD")
}

const fetchRemedy = "run `capi-ls init --fetch`, or pass --crds"

// CRDRemedy says how to supply the CRD of a kind.
func CRDRemedy(kind string) string {
	switch {
	case builtin.Of(kind).CRDs != nil && len(schema.Providers().Kinds()) == 0:
		return fetchRemedy + "; a capi-ls from a release's archive or from `make build` has these CRDs built in"
	case builtin.ProviderOf(kind) != "":
		return fetchRemedy
	}
	return "run `capi-ls schemas add` with its provider's name or the URL of its components, or pass --crds"
}
