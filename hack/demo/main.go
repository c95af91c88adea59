// Command demo plays the deletion of a Gateway under a live shell, and fails if the story does not happen.
// Kubernetes, the operator and the plugin are real. The gateways are simulators.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	keep := flag.Bool("keep", false, "Leave everything running after the story, until Ctrl-C.")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := run(ctx, *keep); err != nil {
		fmt.Fprintln(os.Stderr, "\nThe demo failed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, keep bool) (err error) {
	s := &stage{ctx: ctx}
	defer func() { err = errors.Join(err, s.strike()) }()
	if err := s.set(); err != nil {
		return err
	}
	if play(s); s.err != nil {
		return fmt.Errorf("%w\n\nThe operator's log:\n%s", s.err, s.log.String())
	}
	if !keep {
		fmt.Println("\nTo try things yourself: make demo KEEP=1")
		return nil
	}
	fmt.Printf(`
Everything stays up until Ctrl-C. The simulator isolates nothing: its shells run on this machine, as you.
In another terminal:

  export KUBECONFIG=%s PATH=%s:$PATH
  kubectl apply -f %s
  kubectl openshell connect dev
`, s.plane.Kubeconfig, s.dir, s.manifest())
	<-ctx.Done()
	return nil
}
