package node

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/addon"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// readResources judges the ConfigMaps and the Secrets that a ClusterResourceSet names. Many are kept out of repositories.
func readResources(p *rule.Pass) (texts []judgedText) {
	if p.Object.Kind != "ClusterResourceSet" {
		return nil
	}
	for _, ref := range manifest.Expand(p.Object.Value, manifest.P("spec.resources.*")) {
		kind, name := p.StringAt(ref.Child("kind")), p.StringAt(ref.Child("name"))
		resource := p.KeyValues(p.Object, kind, name)
		if resource == nil {
			if !placeholder.IsUnknown(name) && p.HasKeyValues(p.Object, kind, name) {
				texts = append(texts, judgedText{Traced: AsWritten(p.Object), Reading: embedded.Unread(
					fmt.Sprintf("it is not certain which %s %q of the workspace it applies", kind, name),
					"keep just one in its folder or its build")})
			}
			continue
		}
		for _, field := range []string{"data", "stringData", "binaryData"} {
			for _, at := range manifest.Expand(resource.Value, manifest.Path{field, "*"}) {
				texts = append(texts, judgedText{Traced: AsWritten(resource), Reading: readResource(resource, at)})
			}
		}
	}
	return texts
}

func readResource(resource *build.Object, at manifest.Path) embedded.Reading {
	manifests := addon.Manifests{Source: manifest.String(resource.Value, at), IsSecret: resource.Kind == "Secret"}
	written, _ := manifest.Get(resource.Value, at)
	switch {
	case at[0] == "binaryData":
		r := embedded.ReadBy("Cluster API's reader of manifests")
		r.AddAt(embedded.AddOn, at, "a ClusterResourceSet does not read binaryData, so this is never applied").OnKey = true
		return r
	case resource.LacksData:
		return embedded.Unread("Kustomize generates or changes one of its Secrets, whose text is then not read",
			"pipe the build to `capi-ls check -`")
	case strings.HasPrefix(manifests.Source, "ENC["):
		return embedded.Reading{Outcome: ledger.Skip(ledger.Encrypted, "one of its resources is encrypted", "check the decrypted file")}
	case manifest.TypeName(written) != "string" || !resource.IsWholeAt(at):
		return embedded.Unread("the manifests of one of its resources are not known", embedded.GiveValues)
	case !manifests.IsSecret || at[0] != "data" || embedded.IsOpaque(manifests.Source):
		return judgeAt(at, manifests)
	}
	decoded, err := base64.StdEncoding.DecodeString(manifests.Source)
	if err != nil {
		r := embedded.ReadBy("the base64 decoder")
		r.AddAt(embedded.AddOn, at, "a Secret's data must be base64; write plain text under stringData").OnKey = true
		return r
	}
	manifests.Source = string(decoded)
	return judgeAt(at, manifests).Map(func(f *embedded.Fault) { f.Span, f.OnKey = nil, true })
}
