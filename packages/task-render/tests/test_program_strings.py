"""Any text in a program's strings is read back by the real compiler or interpreter."""

from typing import NamedTuple

import pytest
from places import awkward_values, needs, render, run


class Program(NamedTuple):
    file: str
    command: str  # Builds and runs the file. The test is skipped if its first word is missing.
    frame: str  # The file's text, with `...` for the statements.
    statements: list[str]  # Each prints `<`, the value and `>`. In them, `@` is the placeholder.
    takes_nul: bool = True


JAVA = """import java.io.*;
class A { public static void main(String[] a) throws Exception {
var o = new PrintStream(System.out, true, "UTF-8");
...
} }"""
C = "#include <stdio.h>\nint main() {\n...\n}"

PROGRAMS = [
    Program(
        "a.js",
        "node a.js",
        "const o = t => process.stdout.write(t); /\"/.test('a');\n...",
        ['o("<@>");', "o('<@>'); // it's", "o(`<@>${''}`);", "o('<' + {{ q | json }} + '>');"],
    ),
    Program(
        "A.java",
        "javac A.java && java A",
        JAVA,
        ['o.print("<@>");', 'o.printf("<@>");', 'o.print("""\n  <@>""");'],
    ),
    Program(
        "a.c",
        "gcc -trigraphs a.c && ./a.out",
        C,
        ['printf("%s", "<@>");', 'printf("<@>");'],
        takes_nul=False,
    ),
    Program(
        "a.cpp",
        "g++ -w a.cpp && ./a.out",
        C,
        ["1'000; '\"'; fputs(\"<@>\", stdout);"],
        takes_nul=False,
    ),
]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.file)
def test_quotes_in_a_program_take_any_text(program):
    needs(program.command.split()[0])
    values = [v for v in awkward_values(program.file, 200) if program.takes_nul or "\0" not in v]
    lines = [statement.replace("@", "{{ q }}") for statement in program.statements]
    text = "\n".join(
        line.replace("{{ q", f"{{{{ q[{n}]") for n in range(len(values)) for line in lines
    )
    rendered = render(program.file, program.frame.replace("...", text), values)
    assert isinstance(rendered, str), rendered
    printed = run(program.command, {program.file: rendered})
    assert printed == "".join(f"<{value}>" * len(lines) for value in values)
