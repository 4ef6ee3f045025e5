package provider

import "fmt"

// Holds reports whether an expression in the language of packs is true of an object.
func Holds(expression string, object map[string]any) (bool, error) {
	program, err := compile(source{text: expression, isMetered: true})
	if err != nil {
		return false, err
	}
	result, _, err := program.Eval(map[string]any{"object": object})
	if err != nil {
		return false, err
	}
	holds, isBool := result.Value().(bool)
	if !isBool {
		return false, fmt.Errorf("it gives a %s, and not true or false", result.Type().TypeName())
	}
	return holds, nil
}
