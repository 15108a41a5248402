"""Runs moto with what a stack file says exists already, and with the gaps closed that Slipway would fall into.
"""
import hashlib
import json
import sys
import uuid
from unittest import mock

import xmltodict
from moto.autoscaling.models import LifecycleHook
from moto.autoscaling.responses import AutoScalingResponse
from moto.core import DEFAULT_ACCOUNT_ID as ACCOUNT
from moto.core.responses import ActionResult
from moto.ec2.models import ec2_backends
from moto.ec2.models.amis import Ami, AmiBackend
from moto.ec2.models.instances import Instance, InstanceBackend
from moto.ec2.models.launch_templates import LaunchTemplate
from moto.ec2.models.nat_gateways import NatGatewayBackend
from moto.ec2.models.security_groups import SecurityGroupRule
from moto.ec2.models.vpcs import VPCBackend
from moto.ec2.responses.launch_templates import LaunchTemplates
from moto.ec2.utils import parse_user_data
from moto.elb.models import ELBBackend
from moto.iam.access_control import PermissionResult
from moto.iam.models import IAMBackend, ManagedPolicy
from moto.route53.models import route53_backends
from moto.s3.models import FakeBucket, FakeDeleteMarker
from moto.s3.responses import S3Response
from moto.server import main
from moto.utilities.utils import get_partition


def around(cls, name):
    """Replaces a method with a function that is given the original first."""
    original = getattr(cls, name)
    return lambda patch: setattr(cls, name, lambda self, *args, **kwargs: patch(original, self, *args, **kwargs))


@around(AmiBackend, "describe_images")
def invent_images(original, self, ami_ids=None, filters=None, exec_users=None, owners=None):
    found = original(self, ami_ids, filters, exec_users, owners)
    if found or "architecture" not in (filters or {}):
        return found
    name, architecture = filters.get("name", ["image"])[0].replace("*", "1"), filters["architecture"][0]
    id = filters.get("image-id", ["ami-" + hashlib.sha256((name + architecture).encode()).hexdigest()[:17]])[0]
    owner = (owners or ["999999999999"])[0].replace("self", ACCOUNT)
    image = Ami(self, id, name=name, architecture=architecture, owner_id=owner, owner_alias=owner,
                virtualization_type="hvm", root_device_type="ebs", creation_date="2026-01-01T00:00:00.000Z")
    self.amis[id] = image
    return [image]


@around(AmiBackend, "copy_image")
def invent_source(original, self, source_image_id, source_region, *args, **kwargs):
    ec2_backends[ACCOUNT][source_region].describe_images(filters={"image-id": [source_image_id], "architecture": ["x86_64", "arm64"]})
    return original(self, source_image_id, source_region, *args, **kwargs)


@around(IAMBackend, "attach_role_policy")
def invent_policy(original, self, policy_arn, role_name):
    invented = type("Invented", (ManagedPolicy,), {"arn": policy_arn})
    self.managed_policies.setdefault(policy_arn, invented(policy_arn.split("/")[-1], ACCOUNT, self.region_name, document="{}"))
    return original(self, policy_arn, role_name)


@around(VPCBackend, "describe_vpc_endpoint_services")
def invent_services(original, self, service_names, filters, *args, **kwargs):
    values = {f["Name"]: f["Values"] for f in filters}
    name = min(values["service-name"])
    return {"serviceNames": [name], "nextToken": "", "servicesDetails": [
        {"ServiceName": name, "ServiceId": "vpce-svc-1", "ServiceType": [{"ServiceType": t} for t in values.get("service-type", [])]}]}


@around(InstanceBackend, "run_instances")
def keep_disks_groups_and_profile(original, self, *args, **kwargs):
    template = self._get_template_from_args(kwargs["launch_template"]).data if kwargs.get("launch_template") else {}
    devices = kwargs.get("block_device_mappings") or template.get("BlockDeviceMappings", [])
    tags = kwargs.get("tags", {}).get("volume", {})
    reservation = original(self, *args, **{"nics": template.get("NetworkInterfaces", []), **kwargs, "block_device_mappings": []})
    for instance in reservation.instances:
        instance.security_groups = list(instance.nics[0].group_set)
        for name, ebs in ((d["DeviceName"], d["Ebs"]) for d in devices):
            volume = self.create_volume(ebs["VolumeSize"], instance._placement.zone, encrypted=bool(ebs.get("Encrypted")),
                                        kms_key_id=ebs.get("KmsKeyId"), volume_type=ebs.get("VolumeType"), iops=ebs.get("Iops"))
            volume.add_tags(tags)
            self.attach_volume(volume.id, instance.id, name, ebs.get("DeleteOnTermination", False))
        if template:
            self.associate_iam_instance_profile(instance.id, iam_instance_profile_arn=template["IamInstanceProfile"]["Arn"])
    return reservation


@around(ELBBackend, "create_load_balancer")
def add_first_health_check(original, self, *args, **kwargs):
    balancer = original(self, *args, **kwargs)
    self.configure_health_check(balancer.name, timeout=5, healthy_threshold=10, unhealthy_threshold=2, interval=30, target="TCP:80")
    return balancer


@around(SecurityGroupRule, "__init__")
def take_protocols_without_ports(original, self, ec2_backend, ip_protocol, group_id, from_port, to_port, *args, **kwargs):
    original(self, ec2_backend, ip_protocol, group_id, *(-1 if port is None else port for port in (from_port, to_port)), *args, **kwargs)


@around(LifecycleHook, "__init__")
def invent_no_queue(original, self, *args, **kwargs):
    original(self, *args, **kwargs)
    self.role_arn = self.notification_target_arn = None


@around(Instance, "terminate")
def free_addresses_and_interface(original, self):
    self.__del__()
    self._private_ips.clear()
    self.nics[0].delete_on_termination = self.state != "terminated"
    return original(self)


@around(NatGatewayBackend, "delete_nat_gateway")
def free_interface(original, self, id):
    self.enis.pop(self.nat_gateways[id]._eni.id, None)
    return original(self, id)


@around(LaunchTemplates, "create_launch_template")
def keep_own_tags_out_of_data(original, self):
    result = original(self)
    data = self.ec2_backend.get_launch_template_by_name(self._get_param("LaunchTemplateName")).default_version().data
    data["TagSpecifications"] = [t for t in data.get("TagSpecifications", []) if t["ResourceType"] != "launch-template"]
    return result


@around(LaunchTemplate, "create_version")
def decode_user_data(original, self, data, description):
    return original(self, {**data, "UserData": parse_user_data(str(data.get("UserData") or ""))}, description)


@around(S3Response, "_bucket_response_put")
def keep_first_tags(original, self, request, bucket_name, querystring):
    result = original(self, request, bucket_name, querystring)
    if not querystring and self.body:
        tags = xmltodict.parse(self.body, force_list=["Tag"])["CreateBucketConfiguration"].get("Tags") or {}
        self.backend.put_bucket_tagging(bucket_name, {t["Key"]: t["Value"] or "" for t in tags.get("Tag", [])})
    return result


SecurityGroupRule.description = property(lambda self: self.ip_range.get("Description") or self.source_group.get("Description"))
FakeDeleteMarker.dispose = lambda self: None

# moto misreads the policy that demands TLS, and is spoken to without it. It checks no other permission either.
FakeBucket.get_permission = lambda self, action, resource: PermissionResult.NEUTRAL

# Accepted, though no instance is replaced.
AutoScalingResponse.start_instance_refresh = lambda self: ActionResult({"InstanceRefreshId": str(uuid.uuid4())})


def plant(given):
    ec2 = ec2_backends[ACCOUNT][given["region"]]
    named = lambda module, maker, id: mock.patch(f"moto.ec2.models.{module}.{maker}", lambda: id)
    if given["vpc"]:
        with named("vpcs", "random_vpc_id", given["vpc"]):
            ec2.create_vpc(given["cidr"]).enable_dns_hostnames = True
    for subnet in given["subnets"] or []:
        with named("subnets", "random_subnet_id", subnet["id"]):
            ec2.create_subnet(given["vpc"], subnet["cidr"], availability_zone=subnet["zone"])
    for id in given["addresses"] or []:
        with named("elastic_ip_addresses", "random_eip_allocation_id", id):
            ec2.allocate_address("vpc")
    if given["zone"]:
        route53_backends[ACCOUNT][get_partition(given["region"])].create_hosted_zone(given["zone"].rstrip(".") + ".", private_zone=False)


plant(json.loads(sys.argv[1]))
main(sys.argv[2:])
