package admission

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// maxDoubtful bounds the values that the API server's validator must judge, since its time grows with the square of its errors.
const maxDoubtful = 3000

// pastLimit returns the reason why upstream's code, which cannot be cancelled, must not be given the object.
func (r *run) pastLimit() *Fault {
	if r.Typed == nil && r.doubtfulValues() > maxDoubtful {
		return &Fault{Stage: Limit, Text: fmt.Sprintf("more than %d of its values do not fit their schema", maxDoubtful)}
	}
	if r.kind == nil {
		return nil
	}
	view := model.ViewOf(r.Value)
	for _, pattern := range model.SettingsOf(view.Kind).Namings {
		for _, path := range view.Each(pattern.Child("template")) {
			if err := tryNaming(view.String(path)); errors.Is(err, gotemplate.ErrLimit) {
				return &Fault{Stage: Limit, Path: view.Path(path), Text: "this template was stopped: " + gotemplate.Reason(err)}
			}
		}
	}
	return nil
}

func (r *run) doubtfulValues() int {
	if !manifest.Exceeds(r.Value, maxDoubtful) {
		return 0
	}
	count := shape.NewValidator(r.Version.Schema()).Doubtful(r.Value)
	if r.Class != nil {
		for _, entry := range model.VariableEntries(r.Value) {
			value, _ := manifest.Get(r.Value, entry.Child("value"))
			if validator := r.Class.validators[manifest.String(r.Value, entry.Child("name"))]; validator != nil {
				count += validator.Doubtful(value)
			}
		}
	}
	return count
}

// tryNaming runs a naming template that can loop or pad, on the longest names.
func tryNaming(source string) error {
	costly := []string{"range", "template", "block", "print"}
	if !slices.ContainsFunc(costly, func(word string) bool { return strings.Contains(source, word) }) {
		return nil
	}
	template, err := gotemplate.Compile(source)
	if err != nil {
		return err
	}
	name := strings.Repeat("x", 63)
	names := map[string]any{"name": name, "topologyName": name}
	_, err = template.Execute(map[string]any{
		"random": name[:5], "cluster": names, "machineDeployment": names,
		"machinePool": names, "machineSet": names, "kubeadmControlPlane": names,
	})
	return err
}
