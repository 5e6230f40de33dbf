"""The places that hold keys and tokens. An allowance covers one only by naming it."""

import os
import re
from functools import lru_cache

from permgate.clients.table import CLIENT_FILES
from permgate.paths import Disk, Resolver, within
from permgate.policy.catch_alls import HOME
from permgate.policy.context import SessionFacts, Site
from permgate.policy.guarded import Guarded, Hit, Relation
from permgate.policy.inspection import Inspection
from permgate.policy.names import KEY_FILES, folded
from permgate.results import Access, Kind, Place
from permgate.storage import home_directory
from permgate.values import NAME

# These names mean credentials wherever they lie, as in a backup or on a mounted disk.
_ANYWHERE = (
    *(".ssh", ".gnupg", ".password-store", ".aws", ".azure", ".config/gcloud", ".kube", ".vault-token"),
    *(".netrc", ".git-credentials", ".config/git/credentials", ".config/gh", ".pypirc", ".pgpass"),
    *(".docker/config.json", ".gem/credentials", ".cargo/credentials", ".cargo/credentials.toml"),
    *(".claude.json", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"),
)
# A project may have these too, with no secret in them.
_IN_A_HOME = (
    *(".docker", ".terraform.d", ".terraformrc", ".npmrc", ".yarnrc.yml", ".bunfig.toml", ".env"),
    *(".m2/settings.xml", ".m2/settings-security.xml", ".gradle/gradle.properties", ".nuget/NuGet"),
    *(".my.cnf", ".mylogin.cnf", ".s3cfg", ".boto", ".oci", ".databrickscfg", ".kaggle", ".authinfo"),
    *(".pulumi/credentials.json", ".fly/config.yml", ".composer/auth.json", ".config/composer/auth.json"),
    *(".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".huggingface/token"),
    *(".config/github-copilot", ".config/hub", ".config/glab-cli", ".config/doctl", ".config/op"),
    *(".config/rclone", ".config/sops/age", ".config/containers/auth.json", ".config/pypoetry/auth.toml"),
    *(".local/share/keyrings", ".local/share/uv/credentials", "Library/Keychains"),
)
_OF_THE_SYSTEM = (
    *("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/master.passwd"),
    *("/etc/ssl/private", "/etc/krb5.keytab", "/run/secrets", "/var/run/secrets", "/Library/Keychains"),
    *(f"/etc/ssh/ssh_host_{kind}_key" for kind in ("rsa", "ecdsa", "ed25519")),
    *("/proc/*/environ", "/proc/*/mem", "/proc/*/task/*/environ"),
)
# A token's folder under another home, or a copy of it, is known by the client's own names.
_OF_CLIENTS = tuple(
    path[1:] for client in CLIENT_FILES.values() for path in client.locate(client.credentials, "", {})
)
_KNOWN_BY_NAME = "/(?:{})(?=/|$)".format(
    "|".join(re.escape(folded(name)).replace(r"\*", "[^/]+") for name in (*_ANYWHERE, *_OF_CLIENTS))
)


class Credentials:
    def __init__(self, site: Site) -> None:
        self._site = site
        moved = [
            path
            for client in CLIENT_FILES.values()
            for path in client.locate(client.credentials, site.home, site.environment)
        ]
        if (cargo := site.environment.get("CARGO_HOME", "")).startswith("/"):
            moved += [f"{cargo}/credentials", f"{cargo}/credentials.toml"]
        if (config := site.environment.get("XDG_CONFIG_HOME", "")).startswith("/"):
            moved += [config + name[7:] for name in (*_ANYWHERE, *_IN_A_HOME) if name.startswith(".config/")]
        in_homes = [path for home in site.homes for path in _in_home(home)]
        self._own = self._guard([*in_homes, *moved, *_OF_THE_SYSTEM])
        self._of_others: dict[str, Guarded] = {}

    def _guard(self, paths: list[str]) -> Guarded:
        unique = dict.fromkeys(path.replace("*", NAME) for path in paths)
        return Guarded(self._site, (each for path in unique for each in self._site.spellings(path)))

    def _around(self, path: str) -> list[Guarded]:
        """Give the user's own credentials, and those that `path` shows by its names."""
        guards = [self._own]
        if (home := HOME.match(path)) and home[0] not in self._site.homes:
            if home[0] not in self._of_others:
                self._of_others[home[0]] = self._guard(_in_home(home[0]))
            guards.append(self._of_others[home[0]])
        if named := re.search(_KNOWN_BY_NAME, folded(path)):
            depth = named.string.count("/", 0, named.end())
            guards.append(Guarded(self._site, ["/".join(path.split("/")[: depth + 1])]))
        return guards

    def by_name(self, path: str) -> list[Hit]:
        """Give the places for credentials that `path` is in or above, whether they exist or not."""
        return [hit for guard in self._around(path) for hit in guard.by_name(path)]

    def reached(self, inspection: Inspection, access: Access, place: Place) -> list[Hit]:
        """Give the places for credentials that the access reaches. In a project, it must open a key."""
        root, hits = self._site.root, []
        in_project = not place.is_outside and not within(root, self._site.home)
        for guard in [self._own] if in_project else self._around(place.pattern):
            hits += [hit for hit in guard.named(access, place) if self._is_likely(hit)]
            hits += guard.held(inspection, access, place)
        is_opened = access.reach.opens and access.kind is not Kind.WRITE
        if in_project and is_opened and place.pattern.endswith(KEY_FILES):
            hits.append(Hit(place.pattern, Relation.IS_IN))
        # A session that was started in such a place has been given it.
        return [hit for hit in hits if not (in_project and within(hit.guarded, root))]

    def _is_likely(self, hit: Hit) -> bool:
        site = self._site
        return hit.relation is Relation.IS_IN or site.has(hit.guarded) or not site.filesystem.live


def _in_home(home: str) -> list[str]:
    return [f"{home}/{name}" for name in (*_ANYWHERE, *_IN_A_HOME, *_OF_CLIENTS)]


@lru_cache(maxsize=64)
def _by_names_alone(home: str) -> Credentials:
    return Credentials(Site("/", (home,), Resolver(), SessionFacts()))


def touches_credentials(path: str, home: str | None = None) -> bool:
    """Say whether the absolute `path` is, is in, or holds a place for credentials.

    `home` defaults to this user's. If it is given, only names are compared.
    """
    if home is not None:
        return bool(_by_names_alone(home).by_name(path))
    here = Site("/", (home_directory(),), Disk(), SessionFacts(environment=os.environ))
    return bool(Credentials(here).by_name(path))
