package sandbox

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// supervisorVariables lead programs to the supervisor's proxy, and make them trust it.
var supervisorVariables = []string{
	"ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "grpc_proxy", "NODE_USE_ENV_PROXY",
	"NODE_EXTRA_CA_CERTS", "DENO_CERT", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO",
}

// podReference is what Kubernetes rewrites in a container's variables.
var podReference = regexp.MustCompile(`\$\$|\$\([A-Za-z_][A-Za-z0-9_]*\)`)

// envWarning names the variables that programs may not get as they are written. It never quotes a value.
func envWarning(env []v1alpha1.EnvVar, version openshell.Version) string {
	var warnings []string
	for _, variable := range env {
		var why string
		switch {
		case slices.Contains(supervisorVariables, variable.Name):
			why = "is replaced by the supervisor, which carries all egress; remove it"
		case variable.Name == "PATH":
			why = "is replaced in shells and execs if the image's /etc/profile sets it, as Debian's does; set it in ~/.profile"
		case version.Dialect() == openshell.Dialect00 && podReference.MatchString(variable.Value):
			why = "passes through a Pod, which expands $(NAME) and turns $$ into $; write $$ for each $ that should stay"
		default:
			continue
		}
		warnings = append(warnings, fmt.Sprintf("%s %s", variable.Name, why))
	}
	if len(warnings) == 0 {
		return ""
	}
	return "in spec.env, " + strings.Join(warnings, ". ")
}
