"""Registries of ports, protocols, media types, devices and releases."""

import csv
import ipaddress
import re
from datetime import date, datetime, timedelta
from functools import cache
from http import HTTPStatus
from zoneinfo import ZoneInfo

from packs.origins.lookup import Cells, Lookup, NotInOrigin, entry, pairs, read
from packs.table import Row

PCI_IDS = "/usr/share/misc/pci.ids"
USB_IDS = "/usr/share/misc/usb.ids"
VENDOR = r"^([0-9a-f]{4})  (.+?) *$"


@cache
def _services(path: str) -> set[tuple[str, str, str]]:
    found = re.findall(r"^([^#\s]+)\s+(\d+)(?:-\d+)?/(\S+)", read(path), re.MULTILINE)
    return {(name.lower(), port, protocol) for name, port, protocols in found for protocol in protocols.split("/")}


def port(row: Row) -> Cells:
    for protocol in row["protocol"].lower().split(" and "):
        service = (row["name"], row["port"], protocol)
        if not any(service in _services(path) for path in ("/etc/services", "/usr/share/wireshark/services")):
            raise NotInOrigin(" ".join(service))
    return {}


def ip_protocol(row: Row) -> Cells:
    return {"number": entry(pairs("/etc/protocols", r"^([^#\s]+)\s+(\d+)"), row["name"])}


def ethertype(row: Row) -> Cells:
    numbers = pairs("/usr/include/linux/if_ether.h", r"^#define\s+ETH_P_(\w+)\s+(0x\w+)")
    return {"number": entry(numbers, row["name"])}


def subnet(row: Row) -> Cells:
    network = ipaddress.IPv4Network(f"0.0.0.0/{row['prefix']}")
    size = network.num_addresses
    return {"mask": str(network.netmask), "addresses": f"{size:,}", "hosts": f"{size - 2:,}"}


def http_status(row: Row) -> Cells:
    return {"phrase": entry({str(status.value): status.phrase for status in HTTPStatus}, row["code"])}


@cache
def _media_types() -> dict[str, list[str]]:
    types: dict[str, list[str]] = {}
    for name, extensions in pairs("/etc/mime.types", r"^([^#\s]+)[ \t]+(\S.*)$").items():
        for extension in extensions.split():
            types.setdefault(extension, []).append(name)
    return types


def media_type(row: Row) -> Cells:
    names = entry(_media_types(), row["extension"])
    return {"type": row["type"] if row["type"] in names else names[0]}


def _vendor(path: str) -> Lookup:
    return lambda row: {"vendor": entry(pairs(path, VENDOR), row["id"])}


def _nested(path: str, parent: str, child: str) -> tuple[str, str]:
    """The names of an entry in an ids file and of one indented under it."""
    found = re.search(rf"^{parent}  (.+)\n(?:[\t#].*\n)*?\t{child}  (.+)", read(path), re.MULTILINE)
    if not found:
        raise NotInOrigin(f"{parent} {child}")
    return found[1].strip(), found[2].strip()


def _device(path: str) -> Lookup:
    return lambda row: dict(zip(("vendor", "device"), _nested(path, *row["id"].split(":")), strict=True))


def pci_class(row: Row) -> Cells:
    return dict(zip(("class", "subclass"), _nested(PCI_IDS, f"C {row['id'][:2]}", row["id"][2:]), strict=True))


def usb_class(row: Row) -> Cells:
    return {"class": entry(pairs(USB_IDS, r"^C (\w\w)  (.+)$"), row["id"])}


def mac_prefix(row: Row) -> Cells:
    return {"vendor": entry(pairs("/usr/share/wireshark/manuf", r"^([0-9A-F:]{8})\t.*\t(.+)$"), row["prefix"])}


def release(row: Row) -> Cells:
    records = csv.DictReader(read(f"/usr/share/distro-info/{row['system'].lower()}.csv").splitlines())
    record = entry({record["version"]: record for record in records}, row["version"])
    day = date.fromisoformat(record["release"])
    return {"codename": record["codename"], "released": f"{day.day} {day:%B %Y}"}


def locale(row: Row) -> Cells:
    fields = pairs(f"/usr/share/i18n/locales/{row['locale']}", r'^(language|territory)\s+"(.+)"')
    return {name: entry(fields, name) for name in ("language", "territory")}


def time_zone(row: Row) -> Cells:
    entry(pairs("/usr/share/zoneinfo/zone.tab", r"^\w\w\t\S+\t(\S+)(.*)"), row["zone"])
    days = [datetime(2025, month, 15, tzinfo=ZoneInfo(row["zone"])) for month in (1, 7)]
    # By offset, not by dst(): the database gives Ireland a negative saving in winter.
    days.sort(key=lambda day: day.utcoffset() or timedelta())
    winter, summer = (day.isoformat()[-6:] for day in days)
    return {"offset": winter, "summer": "" if summer == winter else summer}


LOOKUPS: dict[str, Lookup] = {
    "port": port,
    "ip-protocol": ip_protocol,
    "ethertype": ethertype,
    "subnet": subnet,
    "http-status": http_status,
    "media-type": media_type,
    "pci-vendor": _vendor(PCI_IDS),
    "usb-vendor": _vendor(USB_IDS),
    "pci-device": _device(PCI_IDS),
    "usb-device": _device(USB_IDS),
    "pci-class": pci_class,
    "usb-class": usb_class,
    "mac-prefix": mac_prefix,
    "release": release,
    "locale": locale,
    "time-zone": time_zone,
}
