"""Sessions that were recorded on Windows. What PowerShell does was checked against PowerShell 7."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rollouts import asked, event, function
from support import call, prompt, reply, session_of

from toolrows.model.actions import Command
from toolrows.shell import parsing

SHOP = "C:\\Users\\dev\\shop"
RED = "1 failed, 6 passed in 0.31s"
GREEN = "7 passed in 0.31s"


def codex(*runs, **arguments):
    records = [{"type": "session_meta", "payload": {"id": "s1", "cwd": SHOP}}, asked("Go")]
    for number, (line, code, output) in enumerate(runs):
        result = f"Exit code: {code}\nWall time: 1.2 seconds\nOutput:\n{output}"
        records.append(function("shell_command", {"command": line, **arguments}, result, f"c{number}"))
    return session_of(*records, event("task_complete"))


def claude(*calls):
    records = [prompt("Go"), *(record for pair in calls for record in pair), reply("Done.")]
    return session_of(*({**record, "cwd": SHOP} for record in records))


def ran(line, output="", code=0, tool="PowerShell"):
    text = f"Exit code {code}\n{output}" if code else output
    return call(f"{line}{output}", tool, {"command": line}, text, is_error=bool(code))


def wrote(name):
    path = f"{SHOP}\\{name}"
    created = {"type": "create", "filePath": path, "content": "x\n", "structuredPatch": [], "originalFile": None}
    said = f"File created successfully at: {path}"
    return call(name, "Write", {"file_path": path, "content": "x\n"}, said, toolUseResult=created)


def results(session):
    return [check["result"] for check in session.summary()["checks"]]


def files(session):
    return {change.path: change.exact for change in session.changes}


@pytest.mark.parametrize(
    "line",
    [
        r".\.venv\Scripts\python.exe -m pytest -q",
        r".venv\Scripts\pytest.exe",
        r".\gradlew.bat test",
        r".\mvnw.cmd -q verify",
        "cmd /c npm test",
        "wsl -d Ubuntu -- pytest -q",
        r'CMD.EXE /d /s /c "cd /d C:\Users\dev\shop && npm test"',
        "py -3.12 -m pytest",
        "npm.cmd run test",
        "NPM test",
        r"$py = '.\.venv\Scripts\python.exe'; & $py -m pytest",
        r'& "C:\Program Files\nodejs\npm.cmd" test',
        r"& 'C:\Program Files (x86)\dotnet\dotnet.exe' test .\Shop.sln",
        r"& $env:LOCALAPPDATA\Python\python.exe -m pytest",
        r"powershell -ExecutionPolicy Bypass -File .\scripts\test.ps1",
        r"Set-Location .\api; pytest",
        "$env:CI='1'; npm test",
        "$env:PYTHONPATH = 'src'\npytest `\n  -q",
        "pytest 2>$null",
        "pytest 2>&1 | Select-Object -Last 20",
        "pytest | Tee-Object -FilePath out.log",
        "pytest | Out-Null",
        "pytest; exit $LASTEXITCODE",
        "pytest; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }; Write-Host 'fine'",
    ],
)
def test_a_runner_is_judged_by_the_exit_code(line):
    assert results(codex((line, 1, "something"))) == ["failed"]
    assert results(codex((line, 0, "something"))) == ["passed"]


@pytest.mark.parametrize(
    ("line", "code", "output", "expected"),
    [
        ("pytest; $LASTEXITCODE", 0, "1", ["failed"]),
        ('pytest | select -Last 1; "exit: $LASTEXITCODE"', 0, "exit: 0", ["passed"]),
        ('pytest; Write-Host "code=$($LASTEXITCODE)"', 0, "code=2", ["failed"]),
        ("pytest; git status; $LASTEXITCODE", 0, "0", ["unknown"]),
        ("pytest; Write-Output done", 0, "done", ["unknown"]),
        ("pytest; Write-Output done", 0, f"{RED}\ndone", ["failed"]),
        ("pytest | Select-Object -First 2", 0, "a\nb", ["unknown"]),
        ("pytest | ForEach-Object { $_.Trim() }", 0, "a", ["unknown"]),
        ("pytest | Select-String FAILED", 1, "", ["failed"]),
        ("Set-Location gone -ErrorAction SilentlyContinue && pytest", 1, "", ["unknown"]),
        ("& { pytest }", 0, "", ["unknown"]),
        ("Push-Location api; try { pytest } finally { Pop-Location }", 0, RED, ["failed"]),
        ("$out = pytest; $out.Count", 0, "3", ["unknown"]),
        ("mypy; if ($?) { pytest }", 0, "Found 1 error in 1 file", ["failed"]),
        ("mypy; if ($LASTEXITCODE -eq 0) { pytest }", 0, GREEN, ["passed", "passed"]),
        ("pytest 2>&1", 1, f"pytest : warning\n + FullyQualifiedErrorId : NativeCommandError\n{GREEN}", ["unknown"]),
        ("pytest", 1, "pytest : The term 'pytest' is not recognized as the name of a cmdlet", []),
        ("git status; pytest; $LASTEXITCODE", 0, "pytest: The term 'pytest' is not recognized as a name\n0", []),
        ("cmd /c pytest", 1, "'pytest' is not recognized as an internal or external command,", []),
        ('cmd /c "pytest & echo done"', 0, "done", ["unknown"]),
        ("Write-Host 'pytest; npm test' # pytest", 0, "", []),
        ("@'\npytest\n'@ | Set-Content notes.txt", 0, "", []),
    ],
)
def test_a_status_is_taken_only_where_powershell_gives_it(line, code, output, expected):
    assert results(codex((line, code, output))) == expected


@pytest.mark.parametrize(
    "again",
    [
        ran(r"pytest .\tests\test_cart.py", GREEN),
        ran(r"Set-Location -LiteralPath 'c:\users\dev\shop'; pytest tests", GREEN),
        ran("cd /c/Users/dev/shop && pytest tests/test_cart.py", GREEN, tool="Bash"),
        ran("cd 'C:\\Users\\dev\\shop' && .venv/Scripts/python.exe -m pytest", GREEN, tool="Bash"),
        ran("cmd //c pytest", GREEN, tool="Bash"),
        ran('powershell.exe -Command "pytest | Select-Object -Last 1"', GREEN, tool="Bash"),
    ],
)
def test_a_pass_in_another_spelling_clears_a_failure(again):
    failure = ran(r"pytest tests\test_cart.py", RED, 1)
    assert claude(failure).summary()["problems"]
    assert not claude(failure, again).summary()["problems"]


def test_codex_can_name_another_shell():
    line = "pytest | tail -1"
    assert results(codex((line, 0, "x"))) == ["passed"]
    assert results(codex((line, 0, "x"), shell="C:\\Program Files\\Git\\bin\\bash.exe")) == ["unknown"]


def test_what_is_shown_keeps_its_spelling():
    session = claude(
        wrote("b.py"), ran("Set-Content b.py y"), ran(r".\gradlew.bat test -Pa=1,2 | select -Last 3", "x", 1)
    )
    assert [check["command"] for check in session.summary()["checks"]] == [r".\gradlew.bat test -Pa=1,2"]
    assert "written by Set-Content" in repr(session.changes[0].why)


def test_a_cmdlet_can_be_told_to_stop_the_script():
    line = "$ErrorActionPreference = 'Stop'; Copy-Item x y; Remove-Item b.py"
    assert files(claude(wrote("b.py"), ran(line, "Copy-Item: Cannot find path", 1))) == {"b.py": True}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (r"Remove-Item .\src\a.py", {"b.py": True}),
        (r"Remove-Item -LiteralPath 'C:\Users\dev\shop\src\a.py' -Force", {"b.py": True}),
        (r"del src\a.py, b.py", {}),
        ("rm src -Recurse -Force -ErrorAction SilentlyContinue", {"b.py": True}),
        ("ri -r -fo src; Get-ChildItem", {"b.py": True}),
        ("cd src; Remove-Item a.py 2>$null", {"b.py": True}),
        ("Remove-Item b.py -WhatIf", {"src/a.py": True, "b.py": True}),
        (r"Move-Item -Destination src\c.py -Path b.py", {"src/a.py": True, "src/c.py": True}),
        (r"Move-Item b.py src\ ", {"src/a.py": True, "src/b.py": True}),
        ("Move-Item b.py my` c.py", {"src/a.py": True, "my c.py": True}),
        (r"Rename-Item src\a.py c.py", {"src/c.py": True, "b.py": True}),
        ("Copy-Item b.py c.py; Remove-Item c.py", {"src/a.py": True, "b.py": True}),
        ("New-Item -ItemType Directory -Force lib | Out-Null; mv b.py lib", {"src/a.py": True, "lib/b.py": True}),
        ("Get-Content b.py | Select-String x", {"src/a.py": True, "b.py": True}),
        # What is written depends on the version of PowerShell, and the rest is not followed.
        ("Set-Content b.py 'y'", {"src/a.py": True, "b.py": False}),
        ("'y' | Out-File -Encoding utf8 -Append b.py", {"src/a.py": True, "b.py": False}),
        ("echo y > b.py", {"src/a.py": True, "b.py": False}),
        ("(Get-Content b.py) -replace 'x','y' | Set-Content b.py", {"src/a.py": True, "b.py": False}),
        ("$p = 'b.py'; Add-Content -Path $p -Value y", {"src/a.py": True, "b.py": False}),
        ("[IO.File]::WriteAllText('b.py', 'y')", {"src/a.py": True, "b.py": False}),
        ("Remove-Item 'src/*.py'", {"src/a.py": False, "b.py": True}),
        ("Remove-Item src -Recurse -Exclude a.py", {"src/a.py": False, "b.py": True}),
        ("Get-ChildItem -Recurse | Remove-Item", {"src/a.py": False, "b.py": False}),
        ("if (Test-Path b.py) { Move-Item b.py b.txt }", {"src/a.py": True, "b.py": False, "b.txt": False}),
        ("(pytest); if ($?) { Remove-Item b.py }", {"src/a.py": True, "b.py": False}),
        ("gci -Recurse -Filter __pycache__ | Remove-Item -Recurse", {"src/a.py": True, "b.py": True}),
        ("gci -Recurse -Filter a.* | Remove-Item", {"src/a.py": False, "b.py": True}),
        ("gci | % { Remove-Item $_.FullName }", {"src/a.py": False, "b.py": False}),
        ("Remove-Item (Join-Path $PWD 'b.py')", {"src/a.py": False, "b.py": False}),
        ("Expand-Archive x.zip src -Force", {"src/a.py": False, "b.py": True}),
        ('cmd /c "echo y>b.py"', {"src/a.py": True, "b.py": False}),
        ("cmd /c del /q b.py", {"src/a.py": True, "b.py": False}),
    ],
)
def test_cmdlets_change_files_as_their_twins_do(line, expected):
    assert files(claude(wrote("src\\a.py"), wrote("b.py"), ran(line))) == expected


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("Remove-Item b.py; git status", "Remove-Item: The process cannot access the file"),
        ("del b.py; git status", "del : Access to the path is denied."),
        ("git status; Remove-Item b.py", "Remove-Item : Der Zugriff wurde verweigert"),
        ("Set-Location gone; Remove-Item ..\\b.py", "Set-Location: Cannot find path"),
        ("git status; Copy-Item x y && Remove-Item b.py", "Copy-Item: Cannot find path"),
    ],
)
def test_a_file_is_not_gone_after_an_error(line, output):
    assert "b.py" in files(claude(wrote("b.py"), ran(line, output)))


@pytest.mark.parametrize("folder", ["/c/Users/dev/shop", "c:/users/dev/shop", "/cygdrive/c/Users/dev/shop"])
def test_git_bash_names_the_same_file(folder):
    assert files(claude(wrote("b.py"), ran(f"rm {folder}/b.py", tool="Bash"))) == {}
    assert files(claude(wrote("b.py"), ran(f"cd {folder} && mv b.py c.py", tool="Bash"))) == {"c.py": True}


def test_a_name_in_another_case_is_the_same_file():
    assert files(claude(wrote("Cart.py"), ran("Remove-Item cart.py"))) == {}


@pytest.mark.parametrize("line", ["git mv Cart.py cart.py", "git mv Cart.py x.py && git mv x.py cart.py"])
def test_a_file_can_be_renamed_to_another_case(line):
    assert files(claude(wrote("Cart.py"), ran(line, tool="Bash"))) == {"cart.py": True}


def test_a_file_outside_the_workspace_has_one_spelling():
    assert files(claude(wrote("..\\b.py"), ran("rm /c/Users/dev/b.py", tool="Bash"))) == {}


def test_elsewhere_a_folder_of_one_letter_is_no_drive():
    session = session_of(prompt("Go"), ran("echo x > /c/b.py", tool="Bash"))
    assert list(files(session)) == ["/c/b.py"]


PIECES = [*"'\"`(){};|&,<>#=$@\n ", "@'\n", "\n'@", "if", "($?)", "$x", "rm", "mv", "ren", "-Path", "-ea:", "2>&1", "a"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from(["", " "]), st.sampled_from(["powershell", "cmd"])
)
def test_any_script_can_be_read(pieces, gap, shell):
    commands = parsing.read(parsing.line_of(Command(gap.join(pieces), shell=shell))).commands
    assert [command.index for command in commands] == list(range(len(commands)))
