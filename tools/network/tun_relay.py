"""Carries IP packets between two network namespaces, late or not at all. See link.ts, which starts it.

Node cannot open a TUN device, and many kernels have no netem. Each line of stdin changes the conditions, and is
answered with the counts so far. The namespaces are removed when stdin ends.
"""
import fcntl
import json
import os
import random
import select
import signal
import struct
import subprocess
import sys
import time
from collections import deque

TUNSETIFF = 0x400454CA
TUN_WITHOUT_HEADER = 0x1001
PROTOCOLS = {6: "tcp", 17: "udp"}


def ip(*words):
    subprocess.run(["ip", *words], check=True, stdout=subprocess.DEVNULL)


def open_host(namespace, device, address):
    tun = os.open("/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
    fcntl.ioctl(tun, TUNSETIFF, struct.pack("16sH", device.encode(), TUN_WITHOUT_HEADER))
    ip("link", "set", device, "netns", namespace)
    ip("-n", namespace, "address", "add", f"{address}/24", "dev", device)
    ip("-n", namespace, "link", "set", device, "up")
    ip("-n", namespace, "link", "set", "lo", "up")
    return tun


class Direction:
    def __init__(self, source, target, seed):
        self.source, self.target = source, target
        self.random = random.Random(seed)
        self.queue = deque()
        self.counts = {name: {"packets": 0, "bytes": 0} for name in PROTOCOLS.values()}

    def take(self, conditions, now):
        packet = os.read(self.source, 65536)
        protocol = PROTOCOLS.get(packet[9]) if packet[0] >> 4 == 4 else None
        if not protocol:
            return
        self.counts[protocol]["packets"] += 1
        self.counts[protocol]["bytes"] += len(packet)
        is_blocked = now < conditions["outageUntil"] or (protocol == "udp" and conditions["blocksUdp"])
        if is_blocked or self.random.random() < conditions["loss"]:
            return
        delay = conditions["delay"] + self.random.uniform(-1, 1) * conditions["jitter"]
        self.queue.append((now + delay / 1000, packet))

    def deliver(self, now):
        while self.queue and self.queue[0][0] <= now:
            os.write(self.target, self.queue.popleft()[1])


def relay(up, down):
    conditions = {"delay": 0, "jitter": 0, "loss": 0, "blocksUdp": False, "outageUntil": 0}
    unread = b""
    while True:
        due = [way.queue[0][0] for way in (up, down) if way.queue]
        wait = max(0, min(due) - time.monotonic()) if due else None
        ready = select.select([0, up.source, down.source], [], [], wait)[0]
        now = time.monotonic()
        for way in (up, down):
            if way.source in ready:
                way.take(conditions, now)
            way.deliver(now)
        if 0 not in ready:
            continue
        text = os.read(0, 65536)
        if not text:
            return
        *lines, unread = (unread + text).split(b"\n")
        for change in map(json.loads, lines):
            if "outage" in change:
                change["outageUntil"] = now + change["outage"] / 1000
            conditions.update(change)
            print(json.dumps({"up": up.counts, "down": down.counts}), flush=True)


def main(server, server_address, client, client_address, seed):
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: sys.exit())
    made = []
    try:
        for namespace in (server, client):
            ip("netns", "add", namespace)
            made.append(namespace)
        server_tun = open_host(server, f"kin{os.getpid()}s", server_address)
        client_tun = open_host(client, f"kin{os.getpid()}c", client_address)
        relay(Direction(client_tun, server_tun, f"{seed} up"), Direction(server_tun, client_tun, f"{seed} down"))
    finally:
        for namespace in made:
            ip("netns", "delete", namespace)


main(*sys.argv[1:])
