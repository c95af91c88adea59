package sandbox

import (
	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// Real sandboxes store these. Another recipe would recreate every sandbox under updatePolicy Recreate.
var _ = ginkgo.It("keeps the digests of a workload as they were released", func() {
	Expect(digests(openshell.SandboxSpec{
		Image: "agent:1", Command: []string{"run", "é"}, TTY: true, RestartPolicy: openshell.RestartAlways, RuntimeClassName: "kata",
		Env: map[string]string{"B": "2", "A": "1"}, Requests: map[string]string{"cpu": "500m"}, Limits: map[string]string{"memory": "1Gi"}, GPUs: 1,
	}).Encode()).To(Equal("command=13c079a1b115&env=ed2e368f1230&image=b0583f664596&resources=d54016d038a8&restartPolicy=de9f057a471c&runtimeClassName=340859adf909&tty=b5bea41b6c62"))
})
