// Package sshconfig writes a sandbox's entry for OpenSSH.
package sshconfig

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/types"
)

// The way to the sandbox is already authenticated, and its host key is new at each start. Nothing of the person's is
// lent to the agent in there.
const entry = `Host %[1]s %[1]s.%[2]s.openshell
  User sandbox
  ProxyCommand %[3]s
  StrictHostKeyChecking no
  UserKnownHostsFile /dev/null
  LogLevel ERROR
  ServerAliveInterval 15
  PubkeyAuthentication no
  ForwardAgent no
  ForwardX11 no

`

var plainWord = regexp.MustCompile(`\A[A-Za-z0-9_@+=:,./-]+\z`)

// Write writes the entry. proxy is the command that takes the sandbox's name as its last word.
func Write(out io.Writer, sandbox types.NamespacedName, proxy []string) error {
	words := append(slices.Clone(proxy), sandbox.Name)
	for i, word := range words {
		if strings.ContainsFunc(word, unicode.IsControl) {
			return fmt.Errorf("%q has a control character, which an ssh config cannot hold", word)
		}
		// ssh expands % tokens, and then hands the line to a shell.
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.NewReplacer("'", `'\''`, "%", "%%").Replace(word) + "'"
		}
	}
	_, err := fmt.Fprintf(out, entry, sandbox.Name, sandbox.Namespace, strings.Join(words, " "))
	return err
}
