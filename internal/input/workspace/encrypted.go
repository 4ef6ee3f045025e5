package workspace

import "strings"

const gitCrypt = "git-crypt"

// encryptedBy returns the tool that has made a text's kinds unreadable, or "". SOPS does so unless it is told which keys to encrypt.
func encryptedBy(content string) string {
	const encryptedVersion = "apiVersion: ENC["
	switch {
	case strings.HasPrefix(content, "\x00GITCRYPT"):
		return gitCrypt
	case strings.HasPrefix(content, encryptedVersion), strings.Contains(content, "\n"+encryptedVersion):
		return "SOPS"
	}
	return ""
}
