package helm

import (
	"maps"
	"sync"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
)

// disguisedRun is a release as it is printed with other credentials in its values.
type disguisedRun struct {
	once        sync.Once
	credentials []string
	// outputs is nil if the release fails then, as when a template parses a key.
	outputs map[string]*manifest.File
}

// Credentials returns the texts among the release's values that must not be shown.
func (r *Rendering) Credentials() []string {
	r.disguise.once.Do(r.runDisguised)
	return r.disguise.credentials
}

// Disguised returns an object as it is printed, and as it would be with other credentials. It is false if the release has none.
func (r *Rendering) Disguised(o *Object) (secret.Pair, bool) {
	pair := secret.Pair{Real: o.rendered, Credentials: r.Credentials()}
	if other := r.disguise.outputs[o.template]; other != nil {
		pair.Disguised, _ = manifest.Get(o.counterpart(other), o.PathInDocument())
	}
	return pair, pair.Credentials != nil
}

func (r *Rendering) runDisguised() {
	if r.values == nil {
		return
	}
	disguised, hasAny := secret.Disguised(r.topValues(), func(path manifest.Path, written string) string {
		spans := secret.InAuthored(r.topValues(), path, written)
		if spans == nil {
			spans = secret.Occurrences(written, r.Release.Credentials)
		}
		return secret.Replace(written, spans, func(credential string) string {
			r.disguise.credentials = append(r.disguise.credentials, credential)
			return secret.Disguise(credential)
		})
	})
	if !hasAny {
		return
	}
	printed, err := r.run(&run{
		mutes:   func(name string) bool { return r.failed[name] },
		change:  func(values map[string]any) { maps.Copy(values, manifest.Map(disguised, nil)) },
		lenient: true,
	})
	if err == nil {
		r.disguise.outputs = map[string]*manifest.File{}
		for _, output := range r.Outputs {
			r.disguise.outputs[output.name] = parseOutput(printed[output.name])
		}
	}
}
