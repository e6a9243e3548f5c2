"""An invented person's memories and relations, in any number, as `compartment import` takes them."""

import random
import time
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

DAY = 86_400
SPAN_DAYS = 420
# Each agent's share of the writing, and how far into the span it was first used.
AGENTS = {"claude": (9, 0), "cursor": (5, 0.15), "codex": (5, 0.5), "claude-desktop": (3, 0.05), "hermes": (3, 0.72)}
WORDS = {
    "person": "Mira|Ana Duarte|Tomasz|Priya|Chị Hạnh|Anh Dũng|林会计|王芳|Jonas|Amara|Kenji|Sofia|Nguyễn Thị Yến|Omar",
    "project": "Lantern|Harbor|Juniper|Atlas|Beacon|Tidepool|Orchard|Quill|Meridian|Saffron",
    "service": "billing API|search worker|mail relay|admin site|export job|mobile gateway|image resizer|sync server",
    "tool": "Postgres|Redis|Terraform|Kafka|SQLite|nginx|Playwright|Grafana|Fly.io|Caddy|ClickHouse",
    "city": "Đà Nẵng|Lisbon|杭州|Kraków|Hà Nội|Osaka|Nairobi|Montréal",
    "day": "Monday|Tuesday|Wednesday|Thursday|Friday",
    "month": "January|March|April|June|September|October|November",
    "dish": "phở gà|mapo tofu|pierogi|bún chả|lentil soup|okonomiyaki",
}
CHOICES = {name: words.split("|") for name, words in WORDS.items()}
# Text, namespace, tags, and the relation that it states.
CLAIMS = (
    ("The {project} {service} listens on port {number} in staging", "work", "infra staging", ""),
    ("{project} moved its {service} to {tool} in {month}", "work", "decision infra", "project|uses|tool"),
    ("{person} reviews every change to the {project} {service}", "work", "people review", "person|reviews|project"),
    ("{person} leads {project} and holds its planning call on {day}s", "work", "people", "person|leads|project"),
    ("Deploys of the {project} {service} wait until {day} for the {tool} backup", "work", "deploy", ""),
    ("Timeouts in the {project} {service} came from {tool}; see ticket {number}", "captures/{lower}", "bug", ""),
    ("Prefers {tool} for the {project} {service}, since {person} knows it well", "main", "preference", ""),
    ("{person} moves to {city} in {month}", "main", "people travel", "person|lives in|city"),
    ("{person} recommends the {dish} near the station in {city}", "home", "food travel", ""),
    ("The booking for the {month} trip to {city} is number {number}", "home", "travel", ""),
    ("每月五号前把 {project} 的发票寄给{person}，单号 {number}", "finance", "发票 todo", ""),
    ("{project} 的 {tool} 重启后恢复正常，{person}已确认", "work", "故障 infra", ""),
    ("{person} sẽ họp với nhóm {project} ở {city} vào tuần tới", "main", "lịch-họp", "person|works on|project"),
    ("Mã kho của {project} tại {city} là {number}", "work", "kho", ""),
)
SOURCES = ("said in chat", "code review", "stand-up notes", "ops/runbook.md", "an email")


def invent(memories: int, relations: int) -> Iterator[dict[str, Any]]:
    """The memories, oldest first, and then the relations. The same every time, but for today's date."""
    chance, now = random.Random(7), time.time()
    stated = []
    for position in range(memories):
        progress = ((position + 1) / memories) ** 0.62
        template, namespace, tags, triple = chance.choice(CLAIMS)
        words = {name: chance.choice(options) for name, options in CHOICES.items()}
        words |= {"number": str(chance.randrange(3000, 9999)), "lower": words["project"].lower()}
        agents = {name: share for name, (share, first) in AGENTS.items() if first <= progress}
        memory = {
            "id": sha256(b"%d" % position).hexdigest()[:32],
            "text": template.format(**words),
            "source": chance.choice(SOURCES),
            "namespace": namespace.format(**words),
            "tags": [*tags.split(), *([words["lower"]] if "{project}" in template else [])],
            "author": chance.choices(list(agents), list(agents.values()))[0],
            "created": now - 120 - (1 - progress) * SPAN_DAYS * DAY,
            "importance": 0.9 if chance.random() < 0.08 else 0.5,
            "kind": "opinion" if "preference" in tags else "fact",
        }
        if chance.random() < 0.02:
            memory["expires"] = time.strftime("%Y-%m-%d", time.localtime(now + chance.randrange(1, 90) * DAY))
        if chance.random() < 0.004:
            memory |= {"quarantined": True, "source": "a web page"}
        if triple:
            subject, predicate, thing = triple.split("|")
            stated.append((words[subject], predicate, words[thing], memory))
        yield memory
    for position in range(relations):
        subject, predicate, thing, source = chance.choice(stated)
        if position >= 150:  # a real graph has a few hubs and a long tail
            subject, predicate = f"ticket {chance.randrange(relations // 3)}", "concerns"
        first = source["created"]
        last = first + chance.randrange(30, 300) * DAY
        yield {
            "id": sha256(b"relation %d" % position).hexdigest()[:32],
            "subject": subject,
            "predicate": predicate,
            "object": thing,
            "valid_from": first,
            "valid_to": last if last < now else None,
            **{field: source[field] for field in ("namespace", "author", "created")},
        }
