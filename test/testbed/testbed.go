// Package testbed gives each Ginkgo spec a namespace, a clock and an operator of its own, on a real control plane
// and under the shipped RBAC.
package testbed

import (
	"context"
	"time"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/controlplane"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

// Cluster is a control plane for one suite.
type Cluster struct {
	*controlplane.ControlPlane
	// Client is an administrator's, with no cache.
	Client client.WithWatch
}

// StartCluster belongs in BeforeSuite.
func StartCluster() *Cluster {
	ginkgo.GinkgoHelper()
	SetDefaultEventuallyTimeout(30 * time.Second)
	SetDefaultEventuallyPollingInterval(20 * time.Millisecond)
	SetDefaultConsistentlyDuration(500 * time.Millisecond)
	SetDefaultConsistentlyPollingInterval(50 * time.Millisecond)
	log.SetLogger(ginkgo.GinkgoLogr)

	plane, err := controlplane.Start()
	Expect(err).NotTo(HaveOccurred())
	ginkgo.DeferCleanup(plane.Stop)

	scheme := runtime.NewScheme()
	Expect(clientgoscheme.AddToScheme(scheme)).To(Succeed())
	Expect(v1alpha1.AddToScheme(scheme)).To(Succeed())
	config := rest.CopyConfig(plane.Config)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	admin, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	Expect(err).NotTo(HaveOccurred())
	return &Cluster{ControlPlane: plane, Client: admin}
}

// World is all that one spec has to itself.
type World struct {
	*Cluster
	// Ctx ends with the spec.
	Ctx context.Context
	// The operator watches Namespace and OtherNamespace only, so what earlier specs left behind costs nothing.
	Namespace, OtherNamespace string
	// Clock is the operator's and the simulators'.
	Clock    *Clock
	Operator *Operator
}

// NewWorld starts an operator on new namespaces.
func (c *Cluster) NewWorld() *World {
	ginkgo.GinkgoHelper()
	w := c.NewIdleWorld()
	w.Operator.Start()
	return w
}

// NewIdleWorld is NewWorld with the operator yet to be started.
func (c *Cluster) NewIdleWorld() *World {
	ginkgo.GinkgoHelper()
	ctx, cancel := context.WithCancel(context.Background())
	ginkgo.DeferCleanup(cancel)
	name := "spec-" + rand.String(8)
	w := &World{Cluster: c, Ctx: ctx, Namespace: name, OtherNamespace: name + "-other", Clock: NewClock(ctx)}
	for _, namespace := range []string{w.Namespace, w.OtherNamespace} {
		w.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
	}
	ginkgo.DeferCleanup(w.explainFailure)
	w.Operator = w.NewOperator()
	return w
}

// EachDialect repeats a container of specs for one release of each generation.
func EachDialect(text string, body func(version string)) bool {
	for _, version := range simulator.Versions {
		ginkgo.Describe(text+", on OpenShell "+version, ginkgo.Offset(1), func() { body(version) })
	}
	return true
}
