// Command access serves the access API.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"

	_ "golang.org/x/crypto/x509roots/fallback" // the image has no roots of its own
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/openshell-operator/openshell-operator/internal/access"
	"github.com/openshell-operator/openshell-operator/internal/version"
)

func main() {
	var options access.Options
	var logging zap.Options
	address := flag.String("bind-address", ":8443", "Address on which the API server reaches this API.")
	flag.StringVar(&options.Manager.HealthProbeBindAddress, "health-probe-bind-address", ":8081", "Address of /healthz and /readyz. 0 turns them off.")
	flag.StringVar(&options.Manager.Metrics.BindAddress, "metrics-bind-address", "0", "Address of the Prometheus metrics, such as :8080. 0 turns them off.")
	flag.StringVar(&options.Namespace, "namespace", cmp.Or(os.Getenv("POD_NAMESPACE"), "openshell-operator-system"), "The operator's namespace. $POD_NAMESPACE sets the default.")
	flag.IntVar(&options.MaxSessions, "max-sessions-per-user", access.DefaultMaxSessions, "How many sessions, logs and forwarded connections one user may have open on one replica.")
	flag.DurationVar(&options.ShutdownTimeout, "shutdown-timeout", access.DefaultShutdownTimeout, "How long sessions may go on after the signal to stop. Keep it below the pod's grace period.")
	version.AddFlag("access")
	logging.BindFlags(flag.CommandLine)
	flag.Parse()

	logger := zap.New(zap.UseFlagOptions(&logging))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	logger.Info("Starting", "version", version.String())
	if err := run(options, *address); err != nil {
		fmt.Fprintln(os.Stderr, "access:", err)
		os.Exit(1)
	}
}

func run(options access.Options, address string) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see --help", flag.Arg(0))
	}
	if options.MaxSessions < 1 {
		return errors.New("--max-sessions-per-user must be 1 or more")
	}
	cluster, err := config.GetConfig()
	if err != nil {
		return fmt.Errorf("finding the cluster; set --kubeconfig or $KUBECONFIG: %w", err)
	}
	if options.Listener, err = net.Listen("tcp", address); err != nil {
		return fmt.Errorf("--bind-address: %w", err)
	}
	return access.Run(signals.SetupSignalHandler(), cluster, options)
}
