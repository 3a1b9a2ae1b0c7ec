"""The coverage command of the tiny subject. Each line of calls.txt names a host to call."""

import json
import sys
from pathlib import Path

services = json.loads(Path(sys.argv[1]).read_text())
hosts = {host for service in services for host in service["hosts"]}
rows = []
for service in services:
    calls = (Path(service["path"]) / "calls.txt").read_text().split()
    lost = [{"url": call, "reason": "no_route"} for call in calls if call not in hosts]
    found = len(calls) - len(lost)
    kind = "linked" if found else "coverage_gap" if lost else "isolated"
    counts = {"detected": len(calls), "resolved": found, "unresolved": lost}
    rows.append({"name": service["name"], "class": kind, **counts})
print(json.dumps(rows))
