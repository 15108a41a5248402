package agent

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/agent/leaf"
	"github.com/slipway/slipway/internal/agent/render"
	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/spec"
)

const journalBytes = 64 << 10

// report writes the status when it changes, and at the heartbeat when it does not.
func (a *Agent) report(ctx context.Context) {
	heartbeat := spec.WorkerHeartbeat
	if a.group.Core() {
		heartbeat = min(spec.CoreHeartbeat, 2*a.cloud.Store().Interval())
	}
	var written string
	var writtenAt, journalAt time.Time
	for ctx.Err() == nil {
		changed, wait := a.changes(), heartbeat
		if k := a.known.Load(); k != nil {
			status := a.status(k)
			if text := render.Quote(status); text != written || time.Since(writtenAt) >= heartbeat {
				if err := a.put(ctx, k, spec.StatusObject, text); err != nil {
					log.Print("reporting: ", err)
					wait = a.cloud.Store().Interval()
				} else {
					written, writtenAt = text, time.Now()
				}
				troubled := slices.ContainsFunc(status.Parts, func(p spec.Progress) bool { return p.Error != "" })
				if age := time.Since(journalAt); age > time.Minute || troubled && age > 5*time.Second {
					a.putJournal(ctx, k)
					journalAt = time.Now()
				}
			} else {
				wait -= time.Since(writtenAt)
			}
		}
		time.Sleep(quickest / 2)
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(wait):
		}
	}
}

func (a *Agent) put(ctx context.Context, k *known, name, text string) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	return a.cloud.Store().Put(ctx, a.group.StatusPrefix()+k.Self.Principal+"/"+name, strings.NewReader(text))
}

func (a *Agent) putJournal(ctx context.Context, k *known) {
	journal, _ := command.Run(ctx, "journalctl", "--lines=300", "--output=short-iso", "--no-hostname") // or its own complaint
	if len(journal) > journalBytes {
		_, journal, _ = strings.Cut(journal[len(journal)-journalBytes:], "\n")
	}
	if err := a.put(ctx, k, spec.LogObject, journal+"\n"); err != nil {
		log.Print("sending the journal: ", err)
	}
}

// status lists every part that the machine has, so that one which has not had a pass is not taken for healthy.
func (a *Agent) status(k *known) spec.Status {
	s := spec.Status{Format: spec.Format, Machine: k.Self, Boot: a.boot, Running: service.Versions(), Ticket: a.core.Ticket(), Cluster: a.summary.Load()}
	parts := []spec.PartName{spec.AgentPart, spec.NodePart}
	switch a.group {
	case spec.EtcdGroup:
		parts = []spec.PartName{spec.AgentPart, spec.EtcdPart, spec.BackupPart}
	case spec.ControlPlaneGroup:
		parts = []spec.PartName{spec.AgentPart, spec.EtcdPart, spec.ControlPlanePart, spec.NodePart, spec.ClusterPart, spec.BackupPart}
	}
	if _, onLAN := a.cloud.(platform.Keeper); onLAN {
		parts = append(parts, spec.LANPart)
	}
	a.mu.Lock()
	s.Endpoint = a.endpoint
	for _, part := range parts {
		p := a.progress[part]
		p.Part = part
		s.Parts = append(s.Parts, p)
	}
	a.mu.Unlock()

	files, _ := filepath.Glob("/etc/slipway/*/*.pem") // the pattern is well formed
	for _, file := range files {
		data, _ := os.ReadFile(file) // then it does not parse
		if c, err := leaf.Parse(data); err == nil && (s.Expiry.IsZero() || c.NotAfter.Before(s.Expiry)) {
			s.Expiry = c.NotAfter
		}
	}
	return s
}
