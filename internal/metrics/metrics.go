// Package metrics holds the operator's Prometheus metrics. None has a label for each sandbox.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/version"
)

const prefix = "openshell_operator_"

var (
	factory = promauto.With(metrics.Registry)

	// Drains counts finished drains.
	Drains = factory.NewCounterVec(prometheus.CounterOpts{
		Name: prefix + "drains_total",
		Help: "Finished drains, by outcome: clean, deadline or skipped.",
	}, []string{"outcome"})

	// Abandoned counts resources that went without their remote side being deleted or retained on purpose.
	Abandoned = factory.NewCounterVec(prometheus.CounterOpts{
		Name: prefix + "abandoned_total",
		Help: "Resources that were released while their remote side may still exist, by kind and reason.",
	}, []string{"kind", "reason"})

	_ = factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: prefix + "build_info", Help: "Always 1. The label is the manager's release.", ConstLabels: prometheus.Labels{"version": version.String()},
	}, func() float64 { return 1 })

	// IdleStops counts the sandboxes that were stopped for being idle.
	IdleStops = factory.NewCounter(prometheus.CounterOpts{Name: prefix + "idle_stops_total", Help: "Sandboxes that were stopped for being idle."})
	// IdleWakes counts those that have run again.
	IdleWakes = factory.NewCounter(prometheus.CounterOpts{Name: prefix + "idle_wakes_total", Help: "Idle sandboxes that were started again."})

	calls = factory.NewCounterVec(prometheus.CounterOpts{
		Name: prefix + "gateway_calls_total",
		Help: "Calls to gateways, by method and gRPC code.",
	}, []string{"method", "code"})

	callSeconds = factory.NewHistogramVec(prometheus.HistogramOpts{
		Name:    prefix + "gateway_call_duration_seconds",
		Help:    "How long calls to gateways took, by method.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
	}, []string{"method"})
)

// The outcomes of a drain.
const (
	DrainClean    = "clean"
	DrainDeadline = "deadline"
	DrainSkipped  = "skipped"
)

// The series that alerts read start at zero, or increase() would miss the first of each.
func init() {
	for _, outcome := range []string{DrainClean, DrainDeadline, DrainSkipped} {
		Drains.WithLabelValues(outcome)
	}
	Abandoned.WithLabelValues("Sandbox", v1alpha1.ReasonGatewayNotFound)
	Abandoned.WithLabelValues("Provider", v1alpha1.ReasonGatewayNotFound)
	Abandoned.WithLabelValues("Provider", v1alpha1.ReasonProviderInUse)
}

// ObserveCall records one call to a gateway.
func ObserveCall(method, code string, elapsed time.Duration) {
	calls.WithLabelValues(method, code).Inc()
	callSeconds.WithLabelValues(method).Observe(elapsed.Seconds())
}
