//go:build conformance

package conformance

import (
	"cmp"
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// object is a value with a kind and a name.
type object = unstructured.Unstructured

func objectOf(value map[string]any) *object { return &object{Object: runtime.DeepCopyJSON(value)} }

// to addresses a request to an object's collection. Bodies are sent as they are, since a mutant may not decode.
func (s *server) to(o *object, request *rest.Request) *rest.Request {
	kind := o.GroupVersionKind()
	mapping := must(s.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version))
	return request.AbsPath("apis", o.GetAPIVersion()).Resource(mapping.Resource.Resource).
		NamespaceIfScoped(cmp.Or(o.GetNamespace(), metav1.NamespaceDefault), mapping.Scope == meta.RESTScopeNamespace)
}

func (s *server) creating(o *object, text string) *rest.Request {
	return strictly(s.to(o, s.raw.RESTClient().Post())).SetHeader("Content-Type", "application/yaml").Body([]byte(text))
}

func (s *server) patching(o *object, how types.PatchType, patch string) *rest.Request {
	return s.to(o, s.raw.RESTClient().Patch(how)).Name(o.GetName()).Body([]byte(patch))
}

func (s *server) applying(o *object, manager string) *rest.Request {
	return strictly(s.patching(o, types.ApplyPatchType, manifest.JSON(o.Object))).Param("fieldManager", manager).Param("force", "true")
}

func strictly(request *rest.Request) *rest.Request {
	return request.Param("fieldValidation", metav1.FieldValidationStrict)
}

func dryRun(request *rest.Request) *rest.Request { return request.Param("dryRun", metav1.DryRunAll) }

// stored returns what the server has under an object's name, in that object's version.
func (s *server) stored(ctx context.Context, o *object) (*object, error) {
	return answerTo(ctx, s.to(o, s.raw.RESTClient().Get()).Name(o.GetName()))
}

func answerTo(ctx context.Context, request *rest.Request) (*object, error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw()
	answer := &object{}
	return answer, answer.UnmarshalJSON(body)
}

// refusalOf returns why the server refuses a request, or "". An error means that there was no verdict.
func refusalOf(ctx context.Context, request *rest.Request) (refusal string, err error) {
	err = request.Do(ctx).Error()
	switch {
	case err == nil, apierrors.IsAlreadyExists(err): // storage, where the original is, comes after every check
		return "", nil
	case strings.HasPrefix(err.Error(), "invalid namespace"): // the client refuses it, as kubectl does
	case strings.Contains(err.Error(), "typed patch"): // a server-side apply refuses a wrong type or key as an internal error
	case apierrors.ReasonForError(err) == "" && !strings.Contains(err.Error(), "webhook"),
		strings.Contains(err.Error(), "failed calling webhook"), apierrors.IsTimeout(err):
		return "", err
	}
	return err.Error(), nil
}
