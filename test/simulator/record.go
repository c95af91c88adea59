package simulator

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// sandbox is the gateway's record of a sandbox, and all that hangs on it.
type sandbox struct {
	record    *v01pb.Sandbox
	revisions []*v01pb.SandboxPolicyRevision
	services  map[string]*v01pb.ServiceEndpoint
	// order sorts sandboxes by age.
	order string
	// phaseEnded closes at the next change of phase.
	phaseEnded chan struct{}
	// changed tells the cluster, if there is one.
	changed func()

	terminal mainTerminal

	pod
	journal
}

func (sb *sandbox) id() string                { return sb.record.GetMetadata().GetId() }
func (sb *sandbox) name() string              { return sb.record.GetMetadata().GetName() }
func (sb *sandbox) workspace() string         { return sb.record.GetMetadata().GetWorkspace() }
func (sb *sandbox) key() string               { return key(sb.workspace(), sb.name()) }
func (sb *sandbox) spec() *v01pb.SandboxSpec  { return sb.record.GetSpec() }
func (sb *sandbox) phase() v01pb.SandboxPhase { return sb.record.GetStatus().GetPhase() }

// edit replaces the record, without telling the watchers.
func (sb *sandbox) edit(change func(*v01pb.Sandbox)) {
	sb.record = proto.CloneOf(sb.record)
	sb.record.Metadata.ResourceVersion++
	change(sb.record)
}

func (g *gateway) add(record *v01pb.Sandbox) *sandbox {
	sb := &sandbox{record: record, phaseEnded: make(chan struct{})}
	sb.changed = func() {
		if g.clusterChanged != nil {
			g.clusterChanged()
		}
	}
	sb.order = fmt.Sprintf("%020d/%s", record.GetMetadata().GetCreatedTime().AsTime().UnixMilli(), sb.key())
	g.sandboxes[sb.key()], g.sandboxesByID[sb.id()] = sb, sb
	return sb
}

// forget drops the record. The pod is another matter.
func (g *gateway) forget(sb *sandbox) {
	if g.sandboxesByID[sb.id()] != sb {
		return
	}
	delete(g.sandboxes, sb.key())
	delete(g.sandboxesByID, sb.id())
	sb.endPhase()
	sb.endWatches()
	sb.changed()
}

func (g *gateway) byName(scope *v01pb.WorkspaceSelector, name string) (*sandbox, error) {
	if name == "" {
		return nil, invalid("name is required")
	}
	workspace, err := g.workspace(scope)
	if err != nil {
		return nil, err
	}
	if sb := g.sandboxes[key(workspace, name)]; sb != nil {
		return sb, nil
	}
	return nil, errNoSandbox
}

var errNoSandbox = notFound("sandbox not found")

// byAddress serves the calls that take an id on 0.0.x, where a denial reads as absence, and a name on 0.1.x.
func (g *gateway) byAddress(scope *v01pb.WorkspaceSelector, address string) (*sandbox, error) {
	if !g.release.legacy {
		return g.byName(scope, address)
	}
	if address == "" {
		return nil, invalid("sandbox_id is required")
	}
	if sb := g.sandboxesByID[address]; sb != nil && g.checkAccess(sb.workspace()) == nil {
		return sb, nil
	}
	return nil, errNoSandbox
}
