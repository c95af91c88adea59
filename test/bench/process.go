package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/prometheus/procfs"
)

// process is a controller under measurement. It runs apart, so that its memory is its own.
type process struct {
	cmd     *exec.Cmd
	metrics string
}

// launch returns once the controller's workers run.
func launch(ctx context.Context, program, kubeconfig string, args ...string) (*process, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	p := &process{metrics: "http://" + address + "/metrics"}
	p.cmd = exec.CommandContext(ctx, program, append(args, "--metrics-bind-address="+address, "--health-probe-bind-address=0")...)
	p.cmd.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig)
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	err = until(ctx, func() bool {
		text, _ := fetch(p.metrics) // not listening yet
		return strings.Contains(text, `controller_runtime_max_concurrent_reconciles{controller="sandbox"}`)
	})
	return p, err
}

func (p *process) stop() { _, _ = p.cmd.Process.Signal(syscall.SIGTERM), p.cmd.Wait() }

// requests counts what a controller has sent to Kubernetes.
type requests struct{ writes, conflicts int }

var requestCounter = regexp.MustCompile(`(?m)^rest_client_requests_total\{code="(.*?)",host=".*?",method="(\w+)"\} (\d+)$`)

func (p *process) requests() (sent requests, err error) {
	text, err := fetch(p.metrics)
	counters := requestCounter.FindAllStringSubmatch(text, -1)
	if err == nil && len(counters) == 0 {
		err = fmt.Errorf("%s counts no request", p.metrics)
	}
	for _, counter := range counters {
		count, _ := strconv.Atoi(counter[3])
		if counter[2] != http.MethodGet {
			sent.writes += count
		}
		if counter[1] == "409" {
			sent.conflicts += count
		}
	}
	return sent, err
}

func (p *process) status() (procfs.ProcStatus, error) {
	proc, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return procfs.ProcStatus{}, err
	}
	return proc.NewStatus()
}

// cpuSeconds is what this process, which holds the simulator, and each of its children has used.
func cpuSeconds() map[string]float64 {
	seconds := map[string]float64{}
	all, _ := procfs.AllProcs() // without /proc, the measure of memory fails
	for _, proc := range all {
		if stat, err := proc.Stat(); err == nil && (stat.PID == os.Getpid() || stat.PPID == os.Getpid()) {
			seconds[stat.Comm] = stat.CPUTime()
		}
	}
	return seconds
}

func fetch(url string) (string, error) {
	response, err := http.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
