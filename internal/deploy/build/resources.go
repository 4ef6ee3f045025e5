package build

import (
	"cmp"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

func isConfigMapOrSecret(object *manifest.Object) bool {
	return object != nil && object.APIVersion == "v1" && (object.Kind == "ConfigMap" || object.Kind == "Secret")
}

// KeyValueObjects returns the ConfigMaps and the Secrets that are applied with the unit. They can be traced like its own objects, and
// are not among them. A chart may be run again for it, so the caller keeps the result.
func (u *Unit) KeyValueObjects() (objects []*Object) {
	switch {
	case u.rendered != nil && u.rendered.rendering != nil:
		for _, from := range u.rendered.rendering.Objects(isConfigMapOrSecret) {
			objects = append(objects, &Object{Object: from.Object, Unit: u, File: cmp.Or(from.File, u.File), fromChart: from,
				Unknown: from.Unknown})
		}
	case u.output != nil:
		for _, resource := range u.output.build.Resources {
			if resource.Kind != "ConfigMap" && resource.Kind != "Secret" || resource.Source.IsPartial {
				continue
			}
			whole := resource
			if resource.Kind == "Secret" {
				whole = resource.WithWrittenData()
			}
			if applied, _ := u.output.asApplied(cmp.Or(whole, resource)); isConfigMapOrSecret(applied) {
				objects = append(objects, &Object{Object: applied, Unit: u, File: cmp.Or(resource.Source.File, u.File), resource: resource,
					Unknown: u.output.build.Unknown(resource), LacksData: whole == nil})
			}
		}
	case u.Templating == "" && u.File.Mentions(workspace.KeyValues):
		file := u.File.WithText()
		for _, written := range origin.Parsed(file).Objects {
			if isConfigMapOrSecret(written) {
				objects = append(objects, &Object{Object: written, Unit: u, File: file})
			}
		}
	}
	return objects
}
