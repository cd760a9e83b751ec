"""What can happen in an incident, by MITRE ATT&CK Enterprise technique.

For gold to be right, a template must keep three rules. Its event is approved work when read with the record that clears
it. It points to its own threat, and to no other, when read with the record that confirms it. And that record reports
no activity by itself, since it is also shown when the alert is false.
"""

from typing import NamedTuple

RANSOMWARE = "ransomware staging"
INSIDER = "insider exfiltration"
LATERAL = "lateral movement"
BEACON = "C2 beacon"
BENIGN = "benign maintenance"
EXPLANATIONS = RANSOMWARE, INSIDER, LATERAL, BEACON, BENIGN


class AlertTemplate(NamedTuple):
    threat: str
    subject: str  # the pool of names that fills `{}`
    event: str
    clears: str
    confirms: str


class Technique(NamedTuple):
    name: str
    templates: list[AlertTemplate]


TECHNIQUES = {
    "T1490": Technique(
        "Inhibit System Recovery",
        [
            AlertTemplate(
                RANSOMWARE,
                "medium",
                "All {} backups of {host} were erased, and the job that makes them was disabled.",
                "An approved change retires the {} backups of {host} today.",
                "Only the {} backups can restore {host}, and nobody is authorized to remove them.",
            ),
            AlertTemplate(
                RANSOMWARE,
                "name",
                "Every recovery snapshot of the {} volume on {host} was deleted.",
                "The {} volume has been migrated, and the storage team is clearing its old snapshots today.",
                "The {} volume is live; only its snapshots can recover its files, and they must never be deleted.",
            ),
        ],
    ),
    "T1489": Technique(
        "Service Stop",
        [
            AlertTemplate(
                RANSOMWARE,
                "name",
                "The database and backup services of the {} system on {host} were stopped and set not to restart.",
                "The {} system is being shut down for good today, under an approved change.",
                "No work is allowed on the {} system, whose running services keep its files from being encrypted.",
            ),
            AlertTemplate(
                RANSOMWARE,
                "name",
                "The {} agent on {host} was stopped and set not to restart.",
                "The {} agent is an obsolete inventory tool, which IT is switching off today.",
                "The {} agent blocks the mass encryption of files, and IT never switches it off.",
            ),
        ],
    ),
    "T1486": Technique(
        "Data Encrypted for Impact",
        [
            AlertTemplate(
                RANSOMWARE,
                "name",
                "A small batch of files on {host} was encrypted with a tool called {}.",
                "The storage team has approval to try out {}, its new encryption tool, today.",
                "The company does not use {}, a tool that extortion groups try on a few files before locking the rest.",
            ),
            AlertTemplate(
                RANSOMWARE,
                "name",
                "A dozen files in the {} folder on {host} were encrypted and renamed.",
                "The storage team is testing encryption and renaming today, on dummy files in the {} folder.",
                "The {} folder holds live invoices; no company tool or key is ever used to encrypt them.",
            ),
        ],
    ),
    "T1567.002": Technique(
        "Exfiltration to Cloud Storage",
        [
            AlertTemplate(
                INSIDER,
                "domain",
                "Employee {user}, at their own desk, uploaded the customer database from {host} to {}.",
                "The company's backup provider is {}, and {user} has a ticket to move the customer database there.",
                "The site {} offers personal storage, and company data is forbidden there.",
            ),
            AlertTemplate(
                INSIDER,
                "name",
                "Employee {user}, at their own desk, uploaded the {} folder from {host} to an outside site.",
                "The {} folder holds only crash logs, which {user} has a ticket to upload for a vendor's repair team.",
                "The {} folder holds trade secrets, which {user} may read but has been told never to take outside.",
            ),
        ],
    ),
    "T1052.001": Technique(
        "Exfiltration over USB",
        [
            AlertTemplate(
                INSIDER,
                "color",
                "Employee {user} badged in and copied the design archive from {host} to the {} USB drive.",
                "IT issued the {} USB drive to {user} for today's approved move of the design archive.",
                "The {} USB drive is the personal property of {user}, and company data is forbidden on it.",
            ),
            AlertTemplate(
                INSIDER,
                "name",
                "Employee {user} badged in, copied the {} folder from {host} to a USB drive and left with it.",
                "The {} folder holds printer firmware, which {user} has a ticket to carry to the branch office.",
                "The {} folder holds unreleased product plans, which staff are forbidden to take off site.",
            ),
        ],
    ),
    "T1114.003": Technique(
        "Email Forwarding Rule",
        [
            AlertTemplate(
                INSIDER,
                "domain",
                "Employee {user}, at their own desk, set {host} to forward all contract mail to an address at {}.",
                "The company's mail archive is moving to {}, and {user} has a ticket to forward contract mail there.",
                "The domain {} belongs to a competitor, which must never see the company's contracts.",
            ),
            AlertTemplate(
                INSIDER,
                "name",
                "Employee {user}, at their own desk, set {host} to forward the {} mailbox to an outside address.",
                "The {} mailbox gets only printer faults, and {user} has a ticket to forward it to the repair firm.",
                "The {} mailbox gets confidential bids, which {user} may read but has been told never to pass on.",
            ),
        ],
    ),
    "T1021.001": Technique(
        "Remote Desktop Protocol",
        [
            AlertTemplate(
                LATERAL,
                "account",
                "Account {} opened a remote desktop session on {host}, and from there on two more servers.",
                "The engineer who owns {} has approval to patch {host} and its neighbors by remote desktop today.",
                "The owner of {} is on a long leave with no device, and nobody else may use that account.",
            ),
            AlertTemplate(
                LATERAL,
                "VLAN",
                "A remote desktop session from VLAN {} reached {host}, and went on from there to two more servers.",
                "The administrators work from VLAN {}, and have approval to patch servers by remote desktop today.",
                "VLAN {} holds only the lobby kiosks, from which no member of staff ever signs in to a server.",
            ),
        ],
    ),
    "T1021.002": Technique(
        "SMB/Windows Admin Shares",
        [
            AlertTemplate(
                LATERAL,
                "address",
                "The machine at {} signed in to the admin share of {host}, and then to those of four more servers.",
                "The patch server is at {}, and is delivering this month's updates through admin shares today.",
                "The device at {} is a meeting-room display, which has no reason to sign in to any server.",
            ),
            AlertTemplate(
                LATERAL,
                "name",
                "The {} team's shared account signed in to the admin share of {host}, then of four more servers.",
                "The {} team has approval to deliver driver updates through admin shares today.",
                "The {} team was disbanded last year, and nobody is authorized to use its shared account.",
            ),
        ],
    ),
    "T1047": Technique(
        "Windows Management Instrumentation",
        [
            AlertTemplate(
                LATERAL,
                "account",
                "Account {} started a process remotely on {host}, and then on one server after another.",
                "The inventory service runs as {}, and its approved sweep of all servers is due today.",
                "Account {} belongs to a contractor who has left, and nobody is authorized to use it.",
            ),
            AlertTemplate(
                LATERAL,
                "VLAN",
                "A machine on VLAN {} started a process remotely on {host}, and then on one server after another.",
                "VLAN {} holds only the management servers, whose approved health check of every server is due today.",
                "VLAN {} holds only the training-room computers, which are never used to manage servers.",
            ),
        ],
    ),
    "T1071.001": Technique(
        "Web Protocols",
        [
            AlertTemplate(
                BEACON,
                "domain",
                "Server {host} began sending a small HTTPS request to {} every 60 seconds.",
                "IT is installing a monitoring agent on {host} today, which reports to its vendor at {}.",
                "No company software uses {}, which a threat feed lists as issuing commands to infected machines.",
            ),
            AlertTemplate(
                BEACON,
                "name",
                "A program called {} on {host} began polling an outside web server every 90 seconds.",
                "IT is rolling out {} today, a signed updater that polls its vendor for patches.",
                "IT has never installed {}, which an advisory describes as polling a remote operator for orders.",
            ),
        ],
    ),
    "T1071.004": Technique(
        "DNS",
        [
            AlertTemplate(
                BEACON,
                "domain",
                "Server {host} began looking up a new, random-looking name under {} every two minutes.",
                "IT is enabling a file-reputation service today, which works by regular DNS lookups under {}.",
                "No supplier uses {}, a week-old domain whose DNS answers are known to carry encoded commands.",
            ),
            AlertTemplate(
                BEACON,
                "name",
                "The {} service on {host} began sending a short DNS query to an outside server every two minutes.",
                "The network team is deploying the {} service today, to test outside DNS servers at fixed intervals.",
                "IT knows of no {} service; an advisory gives that name to an implant that checks in for orders.",
            ),
        ],
    ),
    "T1571": Technique(
        "Non-Standard Port",
        [
            AlertTemplate(
                BEACON,
                "outside address",
                "Server {host} began making a brief connection to an unusual port at {} every five minutes.",
                "IT is moving license checks today to the vendor's server at {}, which is polled on a custom port.",
                "No supplier uses {}, which a threat feed lists as a control server for infected machines.",
            ),
            AlertTemplate(
                BEACON,
                "port",
                "Server {host} began making a brief connection to outside port {} every five minutes.",
                "IT is enabling a support agent on {host} today, which sends its vendor a heartbeat on port {}.",
                "No approved software uses port {}, on which a known backdoor checks in with its operator.",
            ),
        ],
    ),
    "T1053.005": Technique(
        "Scheduled Task",
        [
            AlertTemplate(
                RANSOMWARE,
                "name",
                "A task named {} was scheduled on {host}, to run once at midnight.",
                "IT has approved a one-off task named {} for tonight, which compresses old logs.",
                "IT has no task named {}; an advisory says that such a task wipes backups and encrypts every drive.",
            ),
            AlertTemplate(
                INSIDER,
                "name",
                "Employee {user}, at their own desk, scheduled {host} to export all sales data to the {} bucket.",
                "The {} bucket is the company's new archive, and {user} has a ticket to set up the sales export to it.",
                "The {} bucket is cloud storage that {user} rents privately, and company data is forbidden in it.",
            ),
            AlertTemplate(
                LATERAL,
                "name",
                "A laptop in the {} building remotely created a task on {host}, and then on three more servers.",
                "Engineers in the {} building have approval to create clean-up tasks on the servers today.",
                "The {} building houses only sales staff, none of whom is authorized to sign in to a server.",
            ),
            AlertTemplate(
                BEACON,
                "name",
                "A new task on {host} runs the {} utility every ten minutes, and each run calls an outside server.",
                "IT is scheduling the {} utility today, to send regular disk health reports to the hardware vendor.",
                "The {} utility is banned, because it fetches and obeys commands from an unknown operator.",
            ),
        ],
    ),
    "T1059.001": Technique(
        "PowerShell",
        [
            AlertTemplate(
                RANSOMWARE,
                "name",
                "A script called {} ran on {host} and listed every drive and backup location.",
                "The backup team's approved capacity audit, a script called {}, is due to run today.",
                "IT has no script called {}; an advisory says that it picks the files to be locked for extortion.",
            ),
            AlertTemplate(
                INSIDER,
                "name",
                "Employee {user}, at their own desk, ran a script on {host} that sent payroll data to the firm {}.",
                "The firm {} is the company's new payroll provider, and {user} has a ticket to migrate the data to it.",
                "The firm {} is a data broker that has no contract with the company and may not receive its data.",
            ),
            AlertTemplate(
                LATERAL,
                "account",
                "Service account {} opened a remote shell on {host}, and from there on two more servers.",
                "Service account {} applies configuration through remote shells, and has an approved run today.",
                "Service account {} exists only to print labels, and is never meant to open a shell anywhere.",
            ),
            AlertTemplate(
                BEACON,
                "name",
                "A script called {} started on {host}, and has called an outside server every 30 seconds since.",
                "The network team's approved latency test, a script called {}, calls an outside server all day today.",
                "IT has no script called {}; an advisory says that it keeps asking a remote operator for instructions.",
            ),
        ],
    ),
}
