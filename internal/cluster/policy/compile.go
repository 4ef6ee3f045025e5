package policy

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	celgo "github.com/google/cel-go/cel"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// expression is one piece of a policy's CEL, in the form that the API server's compiler takes.
type expression struct {
	name, text string
	returns    []*celgo.Type
}

func (e expression) GetName() string            { return e.name }
func (e expression) GetExpression() string      { return e.text }
func (e expression) ReturnTypes() []*celgo.Type { return e.returns }

type compiled struct {
	conditions, validations, messages cel.ConditionEvaluator
	err                               error
}

func (p *policy) compile() *compiled {
	compiler, err := cel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return &compiled{err: err}
	}
	declared := cel.OptionalVariableDeclarations{HasParams: p.Spec.ParamKind != nil, HasAuthorizer: true}
	var errs []error
	for _, v := range p.Spec.Variables {
		variable := expression{v.Name, v.Expression, []*celgo.Type{celgo.AnyType, celgo.DynType}}
		if result := compiler.CompileAndStoreVariable(variable, declared, environment.StoredExpressions); result.Error != nil {
			errs = append(errs, result.Error)
		}
	}
	var conditions, validations, messages []cel.ExpressionAccessor
	for _, condition := range p.Spec.MatchConditions {
		conditions = append(conditions, expression{text: condition.Expression, returns: []*celgo.Type{celgo.BoolType}})
	}
	for _, validation := range p.Spec.Validations {
		validations = append(validations, expression{text: validation.Expression, returns: []*celgo.Type{celgo.BoolType}})
		if messages = append(messages, nil); validation.MessageExpression != "" {
			messages[len(messages)-1] = expression{text: validation.MessageExpression, returns: []*celgo.Type{celgo.StringType}}
		}
	}
	all := func(expressions []cel.ExpressionAccessor) cel.ConditionEvaluator {
		evaluator := compiler.CompileCondition(expressions, declared, environment.StoredExpressions)
		errs = append(errs, evaluator.CompilationErrors()...)
		return evaluator
	}
	c := &compiled{conditions: all(conditions), validations: all(validations), messages: all(messages)}
	c.err = errors.Join(errs...)
	return c
}

// withVariables returns the text of an expression, after that of the variables which it reads.
func (p *policy) withVariables(text string) string {
	// A variable reads only those before it.
	for _, variable := range slices.Backward(p.Spec.Variables) {
		if strings.Contains(text, "variables."+variable.Name) {
			text = variable.Expression + "\n" + text
		}
	}
	return text
}

var (
	word = regexp.MustCompile(`\w+`)
	// fieldOfObject matches a chain such as object.spec.?region, and the parenthesis after it if its last name is a method's.
	fieldOfObject = regexp.MustCompile(`\bobject((?:\.\??\w+)+)(\(?)`)
)

// fieldsIn returns the fields of the object that some CEL names.
func fieldsIn(text string) (paths []manifest.Path) {
	for _, match := range fieldOfObject.FindAllStringSubmatch(text, -1) {
		path := manifest.Path(word.FindAllString(match[1], -1))
		if match[2] != "" {
			path = path.Parent()
		}
		paths = append(paths, path)
	}
	return paths
}
