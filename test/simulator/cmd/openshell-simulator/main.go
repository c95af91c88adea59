// Command openshell-simulator stands in for the OpenShell gateway, on a laptop or as the gateway's image in a cluster.
// It takes the real one's arguments, gateway.toml and mounts, and answers its probes. It isolates nothing.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/openshell-operator/openshell-operator/test/simulator"
)

const warning = "This is a simulator for tests. It isolates nothing: whoever can call it can run any program as this user."

type flags struct{ config, database, release, address string }

func main() {
	var f flags
	flag.StringVar(&f.config, "config", "", "the path of gateway.toml; without one, it serves plain HTTP/2 to anyone who can reach --address")
	flag.StringVar(&f.database, "db-url", os.Getenv("OPENSHELL_DB_URL"), "sqlite:PATH keeps the state and the sandboxes' files in the directory of PATH")
	flag.StringVar(&f.release, "release", os.Getenv("OPENSHELL_SIMULATOR_RELEASE"), "the OpenShell release to play; by default, the one that gateway.toml is for")
	flag.StringVar(&f.address, "address", "127.0.0.1:8080", "where to listen, unless gateway.toml says")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	err := run(ctx, f)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "openshell-simulator:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, f flags) error {
	slog.Warn(warning)
	options := simulator.Options{Version: f.release, Address: f.address, Dir: stateDir(f.database), RunCommands: true, ForgetCalls: true}
	var gateway gatewayTable
	if f.config != "" {
		file, err := readConfig(f.config)
		if err == nil {
			err = file.apply(ctx, &options)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.config, err)
		}
		gateway = file.Gateway
	}

	sim, err := simulator.Start(options)
	if err != nil {
		return err
	}
	defer sim.Close()
	for address, routes := range map[string][]string{gateway.HealthBindAddress: {"/healthz", "/readyz"}, gateway.MetricsBindAddress: {"/metrics"}} {
		if address != "" {
			server, err := answerOK(address, routes)
			if err != nil {
				return err
			}
			defer server.Close()
		}
	}
	slog.Info("Serving", "endpoint", sim.Endpoint(), "release", sim.Version())
	if options.TLS != nil {
		go gateway.TLS.follow(ctx, sim)
	}
	<-ctx.Done()
	return nil
}

// stateDir never logs the URL, which may hold a password.
func stateDir(database string) string {
	path, local := strings.CutPrefix(database, "sqlite:")
	if !local || path == ":memory:" {
		slog.Warn("Sandboxes will not outlast this process; pass --db-url sqlite:PATH to keep them")
		return ""
	}
	return filepath.Dir(path)
}

// answerOK starts once the gateway serves, so an answer is proof of that.
func answerOK(address string, routes []string) (*http.Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.HandleFunc(route, func(http.ResponseWriter, *http.Request) {})
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("Stopped answering probes", "address", address, "error", err)
		}
	}()
	return server, nil
}
