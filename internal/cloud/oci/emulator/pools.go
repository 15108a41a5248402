package emulator

import "slices"

const awaiting = "TerminationAwait"

func holds(pool Resource) bool {
	return pool.Get("lifecycleManagement", "lifecycleActions", "preTermination", "isEnabled") == true
}

func memberPath(pool Resource) string { return "instancePools/" + pool.Text("id") + "/instances" }

// members returns those that are to stay, the oldest first.
func (s *Server) members(pool Resource) []Resource {
	return s.all(memberPath(pool), "state", "Running")
}

// resize starts and ends members until the pool has its size.
func (s *Server) resize(pool Resource) {
	size, _ := pool["size"].(float64)
	for len(s.members(pool)) < int(size) {
		s.launch(pool)
	}
	members := s.members(pool)
	for _, surplus := range members[:len(members)-int(size)] {
		if surplus["state"] = awaiting; !s.Drains || !holds(pool) {
			s.end("instances", s.resources["instances/"+surplus.Text("id")])
		}
	}
	if pool["lifecycleState"] = "RUNNING"; len(s.all(memberPath(pool), "state", awaiting)) > 0 {
		pool["lifecycleState"] = "SCALING"
	}
}

func (s *Server) launch(pool Resource) {
	details := s.resources["instanceConfigurations/"+pool.Text("instanceConfigurationId")].Part("instanceDetails").clone()
	instance := Resource{}
	if launch := details.Part("launchDetails"); launch != nil {
		instance = launch
	}
	if placements, _ := pool["placementConfigurations"].([]any); len(placements) > 0 {
		instance["availabilityDomain"] = Resource(placements[len(s.members(pool))%len(placements)].(map[string]any))["availabilityDomain"]
	}
	s.plug(s.add("instances", instance))
	volumes, _ := details["blockVolumes"].([]any)
	for _, volume := range volumes {
		s.add("volumeAttachments", Resource{"instanceId": instance["id"], "attachmentType": "paravirtualized", "device": Resource(volume.(map[string]any)).Get("attachDetails", "device")})
	}
	s.add(memberPath(pool), Resource{
		"id": instance["id"], "instancePoolId": pool["id"], "instanceConfigurationId": pool["instanceConfigurationId"], "state": "Running",
	})
}

// release ends a member that is detached, or that has waited for its drain.
func (s *Server) release(pool, in Resource, action string) any {
	members := s.members(pool)
	if action == "terminationProceed" {
		members = s.all(memberPath(pool), "state", awaiting)
	} else if in["isAutoTerminate"] != true || in["isDecrementSize"] != false {
		return invalid("the emulator detaches an instance only to replace it")
	}
	if !slices.ContainsFunc(members, func(m Resource) bool { return m["id"] == in["instanceId"] }) {
		return invalid("%s is in no state for %s", in["instanceId"], action)
	}
	s.end("instances", s.resources["instances/"+in.Text("instanceId")])
	s.resize(pool)
	return nil
}
