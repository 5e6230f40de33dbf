"""`permgate trust`: accept the allowances and programs in a project's own settings, until they change."""

import argparse

from permgate.cli.output import say, warn
from permgate.cli.policy import add_root_option, load_policy
from permgate.cli.sandbox import update_sandboxes
from permgate.errors import PermgateError
from permgate.policy import Policy
from permgate.policy.settings.cache import validated_settings
from permgate.policy.settings.merge import needing_trust
from permgate.policy.settings.programs import catalog_of
from permgate.policy.settings.project import PROJECT_FILE, ProjectSettings

EXAMPLES = """\
permgate trust
permgate trust --remove"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_root_option(parser)
    parser.add_argument("--remove", action="store_true", help="take the trust back")


def run(options: argparse.Namespace) -> int:
    context = load_policy(options.root).context
    projects = ProjectSettings.around(context)
    if options.remove:
        for project in projects:
            project.set_trust(False)
        say(f"The settings in {context.root} are not trusted.")
        update_sandboxes(context.project_folders)
        return 0
    projects = [project for project in projects if project.content or project.programs]
    if not projects:
        raise PermgateError(f"there is nothing to trust: {context.root} has no {PROJECT_FILE}")
    for project in projects:
        if lines := _accepted(project):
            project.set_trust(True)
            say(f"Trusted until they change, the settings in {project.folder}:", *lines)
        else:
            say(f"{project.file} has no allowances, so it needs no trust.")
    update_sandboxes(context.project_folders)
    warn(*Policy.load(context.root).warnings)
    return 0


def _accepted(project: ProjectSettings) -> list[str]:
    rules = validated_settings(project.file, project.content)
    catalog_of(project.programs)  # once trusted, a mistake there would stop every call
    lines = [f"  {key}  {entry}" for key, entry in needing_trust(rules)]
    lines += [f"  tools  {name}" for name, tool in rules.get("tools", {}).items() if not tool.get("ignore")]
    return lines + [f"  programs  {path}" for path in project.programs]
