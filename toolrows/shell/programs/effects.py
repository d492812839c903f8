"""Which commands have an effect, and what each prints when it worked."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from toolrows.model.findings import EffectKind
from toolrows.shell import options, parsing
from toolrows.shell.commands import CommandLine, SimpleCommand
from toolrows.shell.programs import plain


class Rule(NamedTuple):
    kind: EffectKind
    needs: str = ""  # it has the effect only with one of these options
    unless: str = ""
    worked: str = ""  # a line that shows success; its group `said`, if any, describes the effect
    must_say: bool = False  # it can also succeed without the effect, as a merge does by a fast-forward
    delivers: bool = False  # the work is not handed over if it fails

    @property
    def always_speaks(self) -> bool:
        """Unless it is told to be quiet, so its silence is no success."""
        return self.kind in ("commit", "push", "pull_request", "publish")


def _all(phrases: str, rule: Rule) -> dict[str, Rule]:
    return dict.fromkeys(phrases.split(", "), rule)


_COMMITTED = r"^\[(?P<said>(?:detached HEAD|\S+)(?: \(root-commit\))? [0-9a-f]{7,40}\] .*)"
_PUSHED = r"^ ?(?P<said>(?:[+ ] *[0-9a-f]{7,40}\.\.\.?[0-9a-f]{7,40}|\* \[new \w+\]|- \[deleted\]) +\S.*)"
REQUEST_LINK = r"(?P<said>https?://[\w.:/-]{1,300}/(?:pull|merge_requests)/\d+)"
_INSTALLED = r"^(?:Successfully installed |(?:added|changed) \d+ packages?|Installed \d+ packages?|Setting up )"
_REQUEST = Rule("pull_request", delivers=True)
_INSTALL = Rule("install", worked=_INSTALLED)
_PUBLISH = Rule("publish", worked=r"^(?:\+ \S+@\d|View at:| *(?:Published|Uploaded) |\S+: digest: sha256)")

# A program with its subcommands. The longest phrase that fits is taken.
_RULES: dict[str, Rule] = {
    "git commit": Rule("commit", worked=_COMMITTED, delivers=True),
    **_all("git cherry-pick, git revert", Rule("commit", unless="--abort --no-commit", worked=_COMMITTED)),
    "git merge": Rule("commit", worked=r"^Merge made by ", must_say=True),
    "git push": Rule("push", unless="-n", worked=_PUSHED, delivers=True),
    **_all("gh pr create, glab mr create", _REQUEST._replace(unless="--web", worked=rf"^ *{REQUEST_LINK}$")),
    **_all("gh pr merge, glab mr merge", _REQUEST._replace(unless="--disable-auto", worked=r"[Mm]erged pull")),
    **_all("rm, rmdir, unlink, shred, trash, rimraf, Remove-Item", Rule("delete")),
    "find": Rule("delete", needs="-delete"),
    "git rm": Rule("delete", unless="--cached -n", worked=r"^rm '"),
    "git branch": Rule("delete", needs="-d -D --delete", worked=r"^Deleted branch "),
    "git tag": Rule("delete", needs="-d --delete", worked=r"^Deleted tag "),
    **_all("git worktree remove, gh repo delete, gh release delete, kubectl delete", Rule("delete")),
    **_all("docker rm, docker rmi, docker volume rm, docker system prune", Rule("delete")),
    **_all("terraform destroy, helm uninstall, aws s3 rm, dropdb", Rule("delete")),
    "git reset": Rule("discard", needs="--hard", worked=r"^HEAD is now at "),
    "git checkout": Rule("discard", worked=r"^Updated [1-9]\d* paths? from"),
    "git restore": Rule("discard"),
    "git switch": Rule("discard", needs="-f --force --discard-changes"),
    "git clean": Rule("discard", needs="-f --force", unless="-n", worked=r"^Removing "),
    **_all("git stash drop, git stash clear", Rule("discard", worked=r"^Dropped ")),
    **_all("npm install, npm i, npm ci, npm add, npm update, pnpm install, pnpm i, pnpm add, pnpm update", _INSTALL),
    **_all("yarn install, yarn add, yarn global add, bun install, bun i, bun add, deno install, deno add", _INSTALL),
    **_all("pip install, pip3 install, pipx install, uv add, uv sync, uv pip install, uv tool install", _INSTALL),
    **_all("poetry add, poetry install, pdm add, pdm install, pipenv install, conda install, mamba install", _INSTALL),
    **_all("cargo add, cargo install, rustup install, rustup component add, go get, go install", _INSTALL),
    **_all("gem install, bundle install, bundle add, composer install, composer require, mix deps.get", _INSTALL),
    **_all("dotnet add package, dotnet tool install, flutter pub add, dart pub add, pod install", _INSTALL),
    **_all("dnf install, yum install, apk add, brew install, brew upgrade", _INSTALL),
    **_all("snap install, winget install, choco install, mise install, playwright install, make install", _INSTALL),
    **_all("apt install, apt-get install", _INSTALL._replace(unless="-s --simulate --download-only")),
    "pacman": Rule("install", needs="-S", unless="-s -i"),
    **_all("npm publish, pnpm publish, yarn publish, yarn npm publish, bun publish, changeset publish", _PUBLISH),
    **_all("twine upload, uv publish, poetry publish, hatch publish, flit publish, gem push", _PUBLISH),
    **_all("mvn deploy, gradle publish, gradlew publish, dotnet nuget push, vsce publish, helm push", _PUBLISH),
    **_all("docker push, podman push, npm run publish, npm run deploy, npm run release, make deploy", _PUBLISH),
    **_all("vercel deploy, netlify deploy, fly deploy, flyctl deploy, wrangler deploy, firebase deploy", _PUBLISH),
    **_all("terraform apply, kubectl apply, helm install, helm upgrade", _PUBLISH),
    "cargo publish": _PUBLISH._replace(unless="-n"),
    "vercel": Rule("publish", needs="--prod"),
    "gh release create": Rule("publish", worked=r"^(?P<said>https?://\S+/releases/tag/\S+)$"),
}
# What each kind prints when it did not work, and no other program does.
_REFUSED = {
    "commit": r"husky - (?:pre-commit|commit-msg) .*(?:failed|exited)|- hook id: |Aborting commit|Author identity"
    " unknown"
    r"|error: (?:gpg failed|Committing is not possible|could not (?:apply|revert) )|fatal: failed to write commit",
    "push": r" ! \[(?:remote )?rejected\]|error: (?:failed to push|src refspec)|husky - pre-push .*(?:failed|exited)"
    r"|fatal: (?:The current branch .* has no upstream|No configured push destination|The upstream branch of your)"
    r"|(?:remote|ERROR): Permission to .* denied",
    "pull_request": r"a pull request .*already exists|pull request create failed|X Pull request|aborted: you must"
    " first push",
    "delete": r"(?:rm|rmdir|unlink|find): |error: (?:[Tt]he branch|[Cc]annot delete branch|branch|tag) '",
    "discard": r"error: pathspec ",
    "install": r"ERROR: (?:Could not (?:find|install|open)|No matching distribution|Invalid requirement|Directory )"
    r"|error: externally-managed|E: Unable to "
    r"|npm (?:error|ERR!) code E(?!LIFECYCLE)[A-Z\d]+$| *× No solution found",
    "publish": r"denied: |npm (?:error|ERR!) code E(?:NEEDAUTH|OTP|4\d\d)",
}
# These could be any program's, so they count only where no other can have printed them.
_COMPLAINT = (
    r"(?:fatal|ERROR|[Ee]rror|E)\b[: ]|npm (?:error|ERR!) |.*ERR_PNPM|.*command not found| *× |GraphQL: |HTTP [45]\d\d"
    r"|ssh: |To get started with GitHub CLI"
)
_NO_REMOTE = r"fatal: (?:Could not read from remote|unable to access|Authentication failed|could not read Username)"
_USES_REMOTE = ("clone", "fetch", "ls-remote", "pull")
_NOTHING_STAGED = re.compile(r"^(?:nothing (?:added )?to commit|no changes added to commit)", re.MULTILINE)
_DONE_ALREADY = {
    "commit": r"nothing to commit",
    "push": r"Everything up-to-date",
    "pull_request": r"a pull request .*already exists|.*Pull request .* was already merged",
}
_LEADING_OPTIONS = "-C -c --git-dir --work-tree -R --repo --prefix --filter -w --workspace --cwd --dir -n --namespace"

_PROGRAMS = frozenset(phrase.split()[0] for phrase in _RULES)
# Git and find are in every other line, so a line is parsed for them only if it also has one of these words.
_GIT_WORDS = frozenset(phrase.split()[1] for phrase in _RULES if phrase.startswith("git "))
_TELLING_WORDS = _PROGRAMS - {"git", "find"} | _GIT_WORDS | {"-delete"}


@lru_cache(maxsize=4096)
def in_line(line: str) -> dict[int, Rule]:
    """The line's commands that have an effect, by their indexes."""
    if not parsing.mentions(line, _TELLING_WORDS):
        return {}
    return {command.index: rule for command in parsing.read(line).commands if (rule := _recognise(command))}


def proofs(parsed: CommandLine, rules: dict[int, Rule], output: str) -> dict[int, tuple[re.Match[str], ...]]:
    """The lines that show each command to have worked. Commands that print alike take them in turn."""
    alike: dict[str, list[int]] = {}
    for index, rule in rules.items():
        if rule.worked and not (rule.kind == "commit" and is_quiet(parsed.commands[index])):
            alike.setdefault(rule.worked, []).append(index)
    found = {}
    for pattern, owners in alike.items():
        matches = list(re.finditer(pattern, output, re.MULTILINE))
        if "already exists" in output:  # the link that follows is that of an older request
            matches = [match for match in matches if not output.endswith("already exists:\n", 0, match.start())]
        if len(owners) == 1 and matches:
            found[owners[0]] = tuple(matches)
        elif matches:
            refusal = _refusal(rules[owners[0]], output)
            if refusal and refusal.start() < matches[0].start():  # as in `git push || git push --force`
                owners = owners[-len(matches) :]
            found |= {index: (match,) for index, match in zip(owners, matches, strict=False)}
    return found


def is_quiet(command: SimpleCommand) -> bool:
    return options.has(command.arguments, "-q --quiet") or any(each.takes_output for each in command.redirects)


def shows_refusal(rule: Rule, output: str) -> bool:
    """Whether a command of this kind surely started, and failed."""
    return _refusal(rule, output) is not None


def was_refused(rule: Rule, command: SimpleCommand, parsed: CommandLine, output: str) -> bool:
    """For a command that started, and whose exit code is hidden."""
    if shows_refusal(rule, output):
        return True
    others = [other for other in parsed.commands if other is not command]
    subcommands = [other.arguments[0] for other in others if other.program == "git" and other.arguments]
    if rule.kind == "commit" and len(_NOTHING_STAGED.findall(output)) > subcommands.count("status"):
        return True
    if rule.kind == "push" and _starts_a_line(_NO_REMOTE, output) and set(subcommands).isdisjoint(_USES_REMOTE):
        return True
    is_alone = not subcommands and all(
        plain.role(other) not in (None, "prints") or other.piped_from is not None for other in others
    )
    return is_alone and has_complaint(output)


def has_complaint(output: str) -> bool:
    return _starts_a_line(_COMPLAINT, output) is not None


def was_done_already(rule: Rule, output: str) -> bool:
    """Whether a delivery had nothing to do, whatever its exit code."""
    return rule.delivers and _starts_a_line(_DONE_ALREADY[rule.kind], output) is not None


def _refusal(rule: Rule, output: str) -> re.Match[str] | None:
    return _starts_a_line(_REFUSED[rule.kind], output)


def _starts_a_line(pattern: str, output: str) -> re.Match[str] | None:
    return re.search(f"^(?:{pattern})", output, re.MULTILINE)


def _recognise(command: SimpleCommand) -> Rule | None:
    if command.program not in _PROGRAMS or options.has(command.arguments, "--help --dry-run --version"):
        return None
    named = [word.text for word in options.operands(command.words[1:], valued=_LEADING_OPTIONS)]
    if command.program == "yarn" and not command.arguments:
        named = ["install"]
    for length in (2, 1, 0):
        phrase = " ".join([command.program, *named[:length]])
        if rule := _RULES.get(phrase):
            if not _applies(phrase, rule, command.arguments, named[length:]):
                return None
            return rule
    return None


def _applies(phrase: str, rule: Rule, arguments: tuple[str, ...], operands: list[str]) -> bool:
    if phrase == "git checkout":
        return _checks_out_files(arguments, operands)
    if phrase == "git restore":
        return not options.has(arguments, "--staged -S") or options.has(arguments, "--worktree -W")
    if phrase == "find":
        return "-delete" in arguments or ("-exec", "rm") in pairwise(arguments)
    return not options.has(arguments, rule.unless) and (not rule.needs or options.has(arguments, rule.needs))


def _checks_out_files(arguments: tuple[str, ...], operands: list[str]) -> bool:
    if options.has(arguments, "-b -B --orphan --track -t --ours --theirs"):
        return False
    if options.has(arguments, "-f --force") or "--" in arguments[:-1] or len(operands) > 1:
        return True
    # One name is a branch or a file. A version such as v1.2 ends in a digit, and a file in its type.
    return any(
        name == "." or name.endswith("/") or ("." in name and name.rpartition(".")[2].isalpha()) for name in operands
    )
