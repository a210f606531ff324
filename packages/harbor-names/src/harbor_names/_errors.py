"""The package's one error."""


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
