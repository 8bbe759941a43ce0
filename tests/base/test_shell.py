import re
import shlex
import shutil
import subprocess
import sys
from ast import literal_eval

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirprior.base.shell import ESCAPED_FLAG, format_command, unescape_argument

SAFE = ["Carcinoma, Non-Small-Cell Lung", "Crohn's disease", "a,b", "miR-21*", "{25} (1).csv", "-a.csv", "Sjögren"]
UNSAFE = ["$(echo x).csv", "%PATH%", "a`nb", "!x!", "a^b", "R&D", 'a" & "b', "a\u201d;b", "a b\\", "", "a\nb", "{41}$"]


def decode_arguments(arguments):
    return list(map(unescape_argument, arguments[1:])) if arguments[:1] == [ESCAPED_FLAG] else arguments


def test_safe_arguments_are_quoted_and_not_escaped():
    expected = ["mirprior", "rank", "--top", "5", *(f'"{argument}"' for argument in SAFE[:-1]), "Sjögren"]
    assert format_command(["rank", "--top", "5", *SAFE], for_windows=True) == " ".join(expected)


@given(st.lists(st.sampled_from(SAFE + UNSAFE) | st.text(st.characters(min_codepoint=1))))
def test_arguments_round_trip_and_have_no_windows_metacharacter(arguments):
    command = format_command(arguments, for_windows=True)
    assert not re.search(r'[$`%!^&|<>\n\u201c-\u201e]|\\"|""', command)
    tokens = [quoted or unquoted for quoted, unquoted in re.findall(r'"([^"]*)"|([^ ]+)', command)]
    assert decode_arguments(tokens[1:]) == arguments
    assert decode_arguments(shlex.split(format_command(arguments, for_windows=False))[1:]) == arguments


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
@pytest.mark.parametrize("arguments", [SAFE, UNSAFE])
def test_powershell_passes_the_arguments_unchanged(arguments):
    program = f"& '{sys.executable}' -c 'import sys; print(ascii(sys.argv[1:]))'"
    command = format_command(arguments, for_windows=True).replace("mirprior", program, 1)
    output = subprocess.check_output(["pwsh", "-NoProfile", "-Command", command], text=True)
    assert decode_arguments(literal_eval(output)) == arguments


def test_command_line_decodes_only_with_the_flag(run):
    for flags, expected in (([ESCAPED_FLAG], "%PATH%"), ([], "{25}PATH{25}")):
        assert run(*flags, "resolve", "mirna", "{25}PATH{25}", "--format", "json")[0]["input"] == expected
