package managed

import (
	"fmt"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/project"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = Describe("A managed Gateway that cannot start", func() {
	It("names the Agent Sandbox CRD, and starts once that is there", func() {
		agentSandboxCRD := string(must(os.ReadFile(project.Path("test/testbed/testdata/agent-sandbox.yaml"))))
		definition := object(agentSandboxCRD)
		w.Delete(definition)
		w.AwaitGone(definition)
		DeferCleanup(func() {
			Expect(client.IgnoreAlreadyExists(w.Client.Create(w.Ctx, object(agentSandboxCRD)))).To(Succeed())
		})

		gateway, _ := startGateway(specFor("0.1.7"))
		Eventually(w.Live(gateway)).Should(testbed.BeStalled(v1alpha1.ReasonAgentSandboxMissing, "sandboxes.agents.x-k8s.io"))
		w.Create(object(agentSandboxCRD))
		Eventually(w.Live(gateway)).Should(testbed.BeReady())
	})

	DescribeTable("names the cause, to its Sandboxes too, and starts once the spec is corrected",
		func(mistake, reason, text, correction string) {
			gateway, _ := startGateway("managed: {version: 0.1.7, " + mistake + "}")
			sandbox := w.NewSandbox("dev", gateway)
			w.Create(sandbox)
			Eventually(w.Live(gateway)).Should(testbed.HaveCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, reason, text))
			w.Clock.Step(6 * time.Minute)
			Eventually(afterProbe(gateway)).Should(testbed.BeStalled(reason))
			Eventually(w.Live(sandbox)).Should(testbed.BeStalled(reason))

			Expect(patch(gateway, "managed: {"+correction+"}")).To(Succeed())
			Eventually(w.Live(gateway)).Should(testbed.BeReady())
			Eventually(w.Live(sandbox)).Should(testbed.BeReady())
		},
		Entry("a volume", "storage: {className: "+absentClass+"}", v1alpha1.ReasonVolumeNotBound, `waiting for StorageClass "absent" to provide the gateway's volume; spec.managed.storage.className`, "storage: null"),
		Entry("an image", "images: {gateway: '"+absentImage+"'}", v1alpha1.ReasonImagePullFailed, absentImage, "images: null"),
		Entry("a node", "resources: {requests: {cpu: 100}}", v1alpha1.ReasonUnschedulable, "spec.managed.resources", "resources: null"),
		Entry("a crash", "images: {gateway: '"+crashingImage+"'}", v1alpha1.ReasonGatewayCrashing, "logs openshell-0 --previous", "images: null"),
	)

	It("names the Secret that it lacks or cannot use, and never its value", func() {
		gateway, n := startGateway("managed: {version: 0.1.7, database: {secretRef: {name: db}}, imagePullSecrets: [{name: registry}]}")
		Eventually(w.Live(gateway)).Should(testbed.BeWaiting(v1alpha1.ReasonSecretNotFound, `"registry"`, "imagePullSecrets"))
		database := secret("db", map[string]string{"uri": "mysql://user:hunter2@db"})
		w.Create(secret("registry", map[string]string{".dockerconfigjson": `{"auths":{"a":{"auth":"1"}}}`}), database)
		Eventually(w.Live(gateway)).Should(testbed.BeStalled(v1alpha1.ReasonSecretInvalid, "key uri"))
		Expect(fmt.Sprint(gateway.Status, must(w.Events(gateway)()), w.Operator.Logs())).NotTo(ContainSubstring("hunter2"))

		w.Edit(database, func() { database.Data["uri"] = []byte("postgresql://user:hunter2@db\n") })
		Eventually(w.Live(gateway)).Should(testbed.BeReady())
		Expect(read(n.secret("openshell-inputs")).Data).To(HaveKeyWithValue("database-uri", []byte("postgresql://user:hunter2@db")))

		By("going on when a Secret is deleted later")
		w.Delete(database)
		Eventually(w.Live(gateway)).Should(testbed.BeWaiting(v1alpha1.ReasonSecretNotFound, `"db"`))
		w.ReadySandbox("dev", gateway)
	})

	It("says that the operator runs no gateways, and can be deleted", func() {
		w.Operator.Options.ExternalOnly = true
		w.Operator.Restart()
		gateway, _ := startGateway(specFor("0.1.7"))
		Eventually(w.Live(gateway)).Should(testbed.BeStalled(v1alpha1.ReasonManagedDisabled, "--managed-gateways"))
		w.Delete(gateway)
		w.AwaitGone(gateway)
	})
})
