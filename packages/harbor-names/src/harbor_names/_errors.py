"""The package's one error, and TOML parsing that raises it."""

import re
from typing import Any


class NamingError(ValueError):
    """A name, id or TOML file that Harbor would not accept.

    `rule` is the same for every value that fails in the same way, so errors can be grouped by it.
    """

    def __init__(self, subject: str, rule: str, line: int | None = None) -> None:
        super().__init__(subject, rule, line)
        self.subject = subject
        self.rule = rule
        self.line = line

    def __str__(self) -> str:
        return f"{self.subject} {self.rule}"


def load_toml(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except RecursionError:
        raise NamingError("the TOML", "is nested too deeply.") from None
    except ValueError as error:
        # Before Python 3.14 the position is only in the message.
        at = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
        reason = str(error).replace(at[0], "") if at else error
        line = int(at[1]) if at else text.rstrip().count("\n") + 1
        # A no-break space, a curly quote or a bare CR looks fine in an editor, so name it.
        found = text.split("\n")[line - 1][int(at[2]) - 1 :][:1] if at else ""
        seen = f", at {found!a}" if found else ""
        raise NamingError("this", f"is not valid TOML: {reason}{seen}.", line) from None
