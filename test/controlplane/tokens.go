package controlplane

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// tokens log in the two users who make nearly all requests. The API server would verify a certificate anew for each
// request, which takes a twelfth of its CPU.
type tokens struct{ admin, operator string }

func newTokens() tokens { return tokens{rand.Text(), rand.Text()} }

// write makes the file for the API server's --token-auth-file.
func (t tokens) write(dir string) (path string, err error) {
	path = filepath.Join(dir, "tokens.csv")
	return path, os.WriteFile(path, fmt.Appendf(nil, `%s,admin,admin,system:masters
%s,system:serviceaccount:%[3]s:openshell-operator,operator,"system:serviceaccounts,system:serviceaccounts:%[3]s"
`, t.admin, t.operator, OperatorNamespace), 0o600)
}

// logIn returns a config and the path of a kubeconfig file that send a token.
func (c *ControlPlane) logIn(name, token string) (*rest.Config, string, error) {
	path := filepath.Join(c.dir, "kubeconfig-"+name)
	err := clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.env.Config.Host, CertificateAuthorityData: c.env.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
	if err != nil {
		return nil, "", err
	}
	config, err := load(path)
	return config, path, err
}

func load(kubeconfig string) (*rest.Config, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err == nil {
		config.QPS = -1
	}
	return config, err
}
