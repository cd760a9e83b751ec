"""The names in an incident. Addresses and domains are those reserved for documentation (RFC 5737 and RFC 2606)."""

import re

_SURNAMES = "abbott", "baros", "chen", "diallo", "evans", "farouk", "gupta", "haas", "ito", "jovic", "kim", "lopez"
_SITES = "bluefern", "cloudmere", "dataloom", "eastgate", "fieldnote", "greyport", "highmoor", "ironleaf"

HOSTS = [f"srv-{number}" for number in range(11, 60)]
USERS = [f"{initial}.{surname}" for initial, surname in zip("mrlatsnpkdje", _SURNAMES, strict=True)]
# What an alert may be about. Both of its records draw on one pool, so that no name is a sign of guilt.
SUBJECTS = {
    "account": [f"adm-{number}" for number in range(101, 130)],
    "address": [f"192.0.2.{number}" for number in range(100, 150)],
    "outside address": [f"{net}.{number}" for net in ("198.51.100", "203.0.113") for number in range(100, 125)],
    "domain": [f"{site}.example" for site in _SITES],
    "name": ["Alder", "Birch", "Cedar", "Hazel", "Juniper", "Larch", "Maple", "Poplar", "Rowan", "Spruce", "Willow"],
    "color": ["black", "blue", "green", "red", "silver", "white"],
    "medium": ["disk", "tape"],
    "port": [str(number) for number in range(7101, 7130)],
    "VLAN": [str(number) for number in range(310, 340)],
}
_ENTITIES = {*HOSTS, *USERS, *SUBJECTS["account"], *SUBJECTS["address"], *SUBJECTS["outside address"]}
_ENTITIES |= set(SUBJECTS["domain"])


def entities_in(text: str) -> list[str]:
    """The hosts, accounts, addresses and domains that a text names, in alphabetical order."""
    return sorted(_ENTITIES.intersection(re.findall(r"\w+(?:[.-]\w+)*", text)))
