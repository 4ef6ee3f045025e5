// Package packaging holds the rules for `make dist`, the scripts of the GitHub Action and the pre-commit hook, and their tests.
package packaging
