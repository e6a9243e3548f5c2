"""Passwords that a program takes by position or by a flag of its own. `--password` and its like are settings."""

import re
from collections.abc import Iterator
from functools import cache

from compartmentd.scanner import judging, values, vocabulary
from compartmentd.scanner.findings import BLANK, Found
from compartmentd.scanner.values import Shape

_ARGUMENTS = r"(?: [^\n|;]{0,200}?)?"
_USER = r"""["']?[\w.@\\/-]{1,100}+"""

# The words that can start a command, and what leads from there to its password.
COMMANDS = {
    "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump": _ARGUMENTS + " (?-i:-p)",
    "7z 7za 7zz rar unrar": _ARGUMENTS + " -h?p",
    "vault": r" login (?=\S{20})",
    "sshpass": " -p ?",
    "mongo mongosh mongodump mongorestore mongoexport mongoimport login mosquitto_passwd": _ARGUMENTS + " -p ",
    "sqlcmd bcp osql ipmitool zip unzip mosquitto_pub mosquitto_sub isql": _ARGUMENTS + " (?-i:-P) ?",
    "cqlsh cypher-shell rabbitmqadmin evil-winrm rdesktop steghide": _ARGUMENTS + " -p ",
    "redis-cli valkey-cli keydb-cli": _ARGUMENTS + " (?:-a|auth) ",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd": _ARGUMENTS + " (?-i:-w) ",
    "security": r" add-\S{1,30}" + _ARGUMENTS + " (?-i:-w) ",
    "snmpwalk snmpget snmpset snmpbulkwalk": _ARGUMENTS + " (?-i:-A) ",
    "snmpwalk snmpget snmpset": _ARGUMENTS + " (?-i:-X) ",
    "snmpwalk snmpget snmpset snmpbulkwalk snmptable": _ARGUMENTS + " -c (?!public|private)",
    "plink pscp putty psftp": _ARGUMENTS + " -pw ",
    "curl http https xh httpie": _ARGUMENTS + rf" (?:-[a-z]{{0,3}}u ?|--(?:proxy-)?user[ =]|-a |--auth[ =]){_USER}:",
    "smbclient rpcclient": _ARGUMENTS + rf" (?:-U ?|--user[ =]){_USER}%",
    "lftp": _ARGUMENTS + rf" -u {_USER},",
    "sqlplus expdp impdp rman": r"(?: -\w| target)? \w{1,30}/",
    "xfreerdp cmdkey": _ARGUMENTS + " /p(?:ass)?:",
    "net": r" use(?: \w:)? \\\\\S{1,200} (?![/*])(?=\S+ /user)| use\b[^\n]{0,200}? /user:\S{1,100} (?!/)"
    r"| user \S{1,60} (?![/*])(?=\S+(?: /\w|\n|\Z))",
    "mc": r" (?:alias set|config host add)(?: \S{1,200}){3} | admin user add(?: \S{1,100}){2} ",
    "jwt": r"""\.(?:sign|verify|encode|decode)\((?:\{[^\n}]{0,200}\}|[\w.]{1,60}), ?(?=["'])""",
    "createhmac": r"""\(["']\w{1,10}["'], ?(?=["'])""",
    "grafana-cli": r" admin reset-admin-password ",
    "mysqladmin": _ARGUMENTS + " password ",
    "networksetup": r" -setairportnetwork \S{1,10} \S{1,40} ",
    "mysqli_connect mysql_connect mysqli pdo": r"""\([^,\n]{1,200}, ?["'][^"'\n]{1,100}["'], ?(?=["'])""",
    "pihole": r" (?:-a -p|setpassword) ",
    "netsh uci": r" [^\n]{0,200}?[ .]key=(?!clear)",
    "setuser": r" [^\n>]{1,100} >",
    "option": r" (?:key|password) (?=['\"])",
    "sudo": r" -S [^\n<]{0,100}<<< ?",
    "snmp-server": r" community ",
    "rocommunity rwcommunity key-string pre-shared-key": r" (?=\S*\d)",
    "radius-server tacacs-server isakmp": _ARGUMENTS + r" key (?:[07] )?(?=\S*\d)",
    "htpasswd": r" -[a-z]{0,4}b[a-z]{0,4}(?: -\w+)*(?: \S{1,200}){1,2} ",
    "rabbitmqctl": r" (?:add_user|change_password) \S{1,100} ",
    "openssl": _ARGUMENTS + r" (?:-pass(?:in|out|word)? pass:|-k )| passwd(?: -\w{1,5})* (?!-)",
    "ssh-keygen": _ARGUMENTS + " (?-i:-N) ",
    "wpa_passphrase": r""" (?:"[^"\n]{1,40}"|\S{1,40}) """,
    "nmcli": _ARGUMENTS + r" (?:password|wifi-sec\.psk) ",
    "echo printf": rf"(?: -n)? (?:{_USER}:(?=[^\n|]{{1,200}}\| ?(?:sudo )?(?:chpasswd|base64))"
    r"|(?=[^\n|:]{1,200}\|[^\n|]{0,100}(?:sudo -S|--password-stdin|passwd --stdin)))",
    "identified": r"(?: with \w{1,40})? by ",
    "requirepass masterauth wpa-psk ssh_pass": " ",
    "machine": r" \S{1,200}\s{1,9}login \S{1,100}\s{1,9}password ",
    "getconnection": r"""\([^,\n]{1,200}, ?"[^"\n]{1,100}", ?(?=")""",
    "convertto-securestring": r" (?:-String )?(?=[\"'])",
    "enable username": r"(?: \S{1,40}(?: privilege \d+)?)? (?:secret|password) (?:0 )?(?=\S+(?:\n|\Z))(?=\S*\d)",
    "auth httpbasicauth basicauth login networkcredential": r"""(?: ?= ?)?\(["'][^"'\n]{1,100}["'], ?(?=["'])""",
}
_LEADS = {
    word: [lead for words, lead in COMMANDS.items() if word in words.split()] for word in " ".join(COMMANDS).split()
}
PROGRAMS = frozenset(re.findall("[a-z]+", word)[0] for word in _LEADS)  # the first letters of each
_WORD = re.compile(r"[A-Za-z0-9_-]+")

# Where a password stands between other fields.
_FIELDS = (
    r"(?<![\w.-])[\w.-]{1,60}+:(?!//)(\S{1,200}?)@(?:tcp[46]?|unix|cloudsql)\(",  # Go's MySQL driver
    r'"auth": ?"([A-Za-z0-9+/]{12,}+=*)"',  # Docker's config
    r"WIFI:(?:[A-OQ-Z]:[^;\n]{0,60};){0,4}P:((?:\\.|[^;\n]){1,100})",  # a network's QR code
    r"https?://((?=[a-zA-Z]*\d)[A-Za-z0-9]{20,100})@",  # a token in the place of a user
    r"\$\{\w{0,40}(?:PASS|PASSWORD|PWD|SECRET|TOKEN):?[-=](?=[^}]{0,60}\d)([^\s${}]{6,100})\}",  # a variable's default
    r"rtmps?://\S{1,100}/((?=[\w-]*\d)[\w-]{20,100})(?!\S)",  # a stream's key
    r"jdbc:oracle:\w{1,10}:\w{1,60}/(\S{1,200})@",
    r"(?<![^\s\"'`])[\w.*-]{1,100}+:(?:\d{4,5}|\*):[a-z*][\w*-]{0,60}:[a-zA-Z*][\w.*-]{0,60}:([^\s\"'`]++)",  # pgpass
    r"(?<![^\s\"'`=(])(?!mailto:|sips?:|npm:)[a-z][\w.-]{1,60}+:(?!//)"  # a URL without its scheme
    r"((?=[^\s@]*[A-Z!#$%&*])(?=[^\s@]*\d)[^\s:/{}]{6,100})@(?!sha256)[\w.-]++[:/]",
)

# Where only a value that looks like a password is one, whatever the program.
_LOOSE_FIELDS = (
    r"(?<![\w.+-])[\w.+-]{1,60}+@[\w-]{1,60}+\.[a-z.]{2,30}+(?::| ?[/|] ?|, ?| )(\S{6,64})(?!\S)",  # after an address
    r"\S -[pPwa] ?[\"']?([^\s\"']{8,64})(?![^\s\"'])",
    r"(?<![^\n>] )\bAUTH (?:\w{1,30} )?(\S{6,64})(?=\n|\Z)",  # Redis
    r"""(?i:pass(?:word|wd)|pwd|login|connect|auth|credential)[^\n]{0,80}?[(,] ?["']([^\s"']{8,64})["'] ?[,)]""",
)


@cache
def _command(lead: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{lead})(?P<value>{values.QUOTED}|(?!-)[^\s{values.WIDE_MARKS}]{{1,300}}+)", re.IGNORECASE)


@cache
def _compiled(patterns: tuple[str, ...]) -> list[re.Pattern[str]]:
    return [re.compile(each) for each in patterns]


def credentials(text: str) -> Iterator[Found]:
    for word in _WORD.finditer(text):
        for lead in _LEADS.get(word[0].lower(), ()):
            if match := _command(lead).match(text, word.end()):
                written = match["value"]
                if word[0].lower() in ("sqlplus", "expdp", "impdp", "rman"):
                    written = written.rpartition("@")[0] or written
                start, value, quoted = values.unquoted(match.start("value"), written)
                if _is_password(value, quoted, text[word.end() : start], text[match.end() : match.end() + 12]):
                    yield Found(start, start + len(value), "password")


def in_fields(text: str) -> Iterator[Found]:
    for pattern in _compiled(_FIELDS):
        for match in pattern.finditer(text):
            if BLANK not in match[1] and not judging.is_placeholder(match[1]):
                yield Found(*match.span(1), "password")


def in_loose_fields(text: str) -> Iterator[Found]:
    for pattern in _compiled(_LOOSE_FIELDS):
        for match in pattern.finditer(text):
            value = values.without_punctuation(match[1])
            is_command = match[0].startswith("AUTH") and values.shape_of(value) >= Shape.MIXED
            if is_command or values.is_chosen(value):
                yield Found(match.start(1), match.start(1) + len(value), "password")


def _is_password(value: str, quoted: bool, lead: str, rest: str) -> bool:
    shape = values.shape_of(value)
    if re.search(r"[ =]\d+:\Z", lead) or re.fullmatch(r"\d+:\d+(?:/\w+)?|[38]0\d\d", value):
        return False  # a user and a group, or ports
    if shape == Shape.WORD and not quoted and lead.endswith(" "):  # "sshpass -p takes the password"
        is_prose = lead == " by " or re.match(r" (?:the|a|an|to|for|is|in|as|it|its|and|of|on|your) ", rest + " ")
        return not is_prose and not vocabulary.english().has(value, "common", "topics", "joins", "places", "links")
    return shape > Shape.NONE and (quoted or lead != " by " or shape == Shape.STRONG)
