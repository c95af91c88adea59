package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

// keySet is some keys of one table, and the releases that know them. An empty bound is open.
type keySet struct{ table, since, before, keys string }

const (
	gatewayPath = "openshell.gateway"
	driverPath  = "openshell.drivers.kubernetes"
	schema2     = "0.1.0-0"
)

// knownKeys holds the keys that OpenShell's own chart can write. It shares nothing with the code that renders the
// file, so that it can catch that code's mistakes.
var knownKeys = []keySet{
	{table: "openshell", keys: "version"},
	{table: gatewayPath, keys: `bind_address health_bind_address metrics_bind_address log_level disable_tls server_sans
		policy_validation_failure_mode enable_loopback_service_http ssh_session_ttl_secs
		grpc_rate_limit_requests grpc_rate_limit_window_seconds`},
	{table: gatewayPath, before: schema2, keys: "compute_drivers sandbox_namespace default_image supervisor_image client_tls_secret_name enable_user_namespaces"},
	{table: gatewayPath, since: schema2, keys: "name compute_driver enable_websocket_tunnel"},
	{table: gatewayPath + ".tls", keys: "cert_path key_path client_ca_path"},
	{table: gatewayPath + ".auth", keys: "allow_unauthenticated_users"},
	{table: gatewayPath + ".mtls_auth", keys: "enabled"},
	{table: gatewayPath + ".oidc", keys: "issuer audience jwks_ttl_secs roles_claim admin_role user_role scopes_claim"},
	{table: gatewayPath + ".gateway_jwt", keys: "signing_key_path public_key_path kid_path gateway_id ttl_secs"},
	{table: gatewayPath + ".credential_storage", since: "0.0.100", keys: "key_encryption_key_env"},
	{table: driverPath, keys: `grpc_endpoint service_account_name sa_token_ttl_secs image_pull_secrets image_pull_policy
		supervisor_image_pull_policy workspace_default_storage_size workspace_storage_class default_runtime_class_name`},
	{table: driverPath, before: schema2, keys: "supervisor_sideload_method topology app_armor_profile sidecar"},
	{table: driverPath, since: "0.0.107", keys: "gateway_id workspace_mode operator_namespace_label operator_namespace_file"},
	{table: driverPath + ".managed_ssh_ingress", since: "0.0.107", keys: "enabled gateway_namespace gateway_pod_selector"},
	{table: driverPath, since: schema2, keys: `namespace client_tls_secret_name default_image supervisor_image sandbox_runtime_image
		sandbox_runtime_image_pull_policy enable_user_namespaces sandbox_uid sandbox_gid allow_driver_config resource_admission sandbox_runtime`},
}

func (c *config) checkKeys(release string) error {
	have, err := version.ParseSemantic(release)
	if err != nil {
		return fmt.Errorf("the release to play: %w", err)
	}
	reached := func(bound string) bool { return have.AtLeast(version.MustParseSemantic(bound)) }
	known := map[string]bool{}
	for _, set := range knownKeys {
		for key := range strings.FieldsSeq(set.keys) {
			if (set.since == "" || reached(set.since)) && (set.before == "" || !reached(set.before)) {
				known[set.table+"."+key] = true
			}
		}
	}
	var failures []error
	for _, key := range unknownKeys("", c.tree, known) {
		failures = append(failures, fmt.Errorf("OpenShell %s has no key %s", release, key))
	}
	return errors.Join(failures...)
}

func unknownKeys(prefix string, table map[string]any, known map[string]bool) (unknown []string) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		switch child, isTable := table[key].(map[string]any); {
		case known[prefix+key]:
		case isTable:
			unknown = append(unknown, unknownKeys(prefix+key+".", child, known)...)
		default:
			unknown = append(unknown, prefix+key)
		}
	}
	return unknown
}
