"""`compartment doctor`"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.install.doctor import Check, examine


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> int:
    context.client.require_owner()
    findings = list(examine(context.vault))
    faults = sum(finding.verdict == "fault" for finding in findings)
    context.report({"faults": faults, "checks": [asdict(each) for each in findings]}, lambda _: _show(findings, faults))
    return 1 if faults else 0


def _show(findings: list[Check], faults: int) -> None:
    width = max(len(finding.check) for finding in findings)
    for finding in findings:
        output.say(f"{finding.verdict:5}  {finding.check:{width}}  {finding.message}")
        if finding.mend:
            output.say(f"{'':{width + 9}}{output.to_the_user(finding.mend)}")
    output.say({0: "No faults.", 1: "1 fault."}.get(faults, f"{faults} faults."))
