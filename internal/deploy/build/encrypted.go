package build

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// sopsKey holds the metadata of a document that SOPS has encrypted. Whatever decrypts the document takes it out.
const sopsKey = "sops"

// hideEncrypted makes an object as it will be after decryption, with each encrypted value unknown.
func (o *Object) hideEncrypted() {
	if !manifest.Has(o.Value, manifest.Path{sopsKey, "mac"}) {
		return
	}
	decrypted := *o.Object
	decrypted.Value = runtime.DeepCopyJSON(o.Value)
	delete(decrypted.Value, sopsKey)
	var paths []manifest.Path
	manifest.Walk(decrypted.Value, nil, func(path manifest.Path, value any) {
		if strings.HasPrefix(manifest.String(value, nil), "ENC[") {
			paths = append(paths, slices.Clone(path))
		}
	})
	slices.SortFunc(paths, slices.Compare)
	for _, path := range paths {
		manifest.Set(decrypted.Value, path, placeholder.StandIn("<encrypted "+path.String()+">"))
	}
	decrypted.Name = manifest.String(decrypted.Value, manifest.P("metadata.name"))
	decrypted.Namespace = manifest.String(decrypted.Value, manifest.P("metadata.namespace"))
	decrypted.Untyped = slices.Concat(decrypted.Untyped, paths)
	o.Object, o.Encrypted = &decrypted, true
}
