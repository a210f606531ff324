"""From raw records to the chosen rows, each with its fields and a checked, unique id."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice, zip_longest

from harbor_names import NamingError, checked_task_id, collision_key
from task_render._limits import MAX_ROWS
from task_render._logic.expression import Expression
from task_render._problems import ParameterizedError, Problem, Problems, refusal
from task_render._rows.fields import NO_ID, SOURCE_ID, Logic, StopReadingError, refusal_at
from task_render._rows.json_lines import BAD_LINE, parsed
from task_render._rows.keys import RowKeys
from task_render._rows.row_format import RowFormat
from task_render._rows.sources import RowsInput, RowSource
from task_render._rows.suffixes import bare_name
from task_render._rows.values import Keyed, plain
from task_render._scope import Computed, Position, Row
lazy from task_render._rows.id_hints import id_hints

_USUAL = RowFormat()
_ROWS_BETWEEN_ESTIMATES = 2_000
_NUMBERED_IDS = "--id 'task-{{ row_number }}'"
DERIVE_IDS = (
    f"Derive ids from a field with | slug, as in --id '{{{{ task_id | slug }}}}', or number them: "
    f"{_NUMBERED_IDS}."
)


class RowReader:
    """Streams the chosen rows once. A bad row goes to `problems`, and the reading goes on."""

    def __init__(
        self,
        rows: RowsInput,
        *,
        form: RowFormat = _USUAL,
        task_id: object = None,
        fields: Mapping[str, object] | None = None,
        limit: int | None = None,
        only: Collection[str] | None = None,
        where: object = None,
        variants: Sequence[object] = (),
        reserved: Collection[str] = (),
    ) -> None:
        """`reserved` are more names that no id may have."""
        self.source = RowSource(rows, form)
        if not all(isinstance(name, str) for name in fields or ()):
            raise ParameterizedError("the names of computed fields must be strings.")
        computed = {plain(name): value for name, value in (fields or {}).items()}
        self.logic, self._reserved = (
            Logic(task_id, computed, where, variants),
            {*map(collision_key, reserved)},
        )
        self._limit, self._only = limit, None if only is None else dict.fromkeys(only)
        self._own_ids: dict[str, list[Row]] = {}
        """The rows that `only` names by their own id, which a derived one has replaced."""
        self._seen: dict[str, tuple[str, str, int]] = {}
        self._rows_read = 0
        self._counted = False

    @property
    def is_partial(self) -> bool:
        return self._limit is not None or self._only is not None

    def fingerprint(self) -> str:
        """Equal only if `read` gives the same rows. Empty if that can't be told without reading."""
        records = "" if self.logic.runs_code or self.is_partial else self.source.fingerprint()
        return records and f"{records} {self.logic!r}"

    def estimate(self) -> int | None:
        """About how many rows will be chosen, if that can be told."""
        counts = (
            self.source.estimate(self._rows_read),
            self._limit,
            self._only and len(self._only),
        )
        return min((count for count in counts if isinstance(count, int)), default=None)

    def read(
        self,
        problems: Problems,
        *,
        keys: RowKeys | None = None,
        to_the_end: bool = False,
        on_unchosen: Callable[[Row], None] | None = None,
    ) -> Iterator[Row]:
        """`to_the_end` goes on past the limit, so that `has_id` and `on_unchosen` miss no row."""
        self.logic.check(problems)
        room = MAX_ROWS if self._limit is None else self._limit
        may_stop = self._limit is not None and self._only is None and not to_the_end
        last_source, of_file = "", dict[str, str]()
        try:
            with closing(self.source.unparsed_records(problems)) as records:
                for number, (source, line, record) in enumerate(records, 1):
                    self._rows_read = number
                    # A file of bad rows ends sooner at their limit than by being counted.
                    if number > MAX_ROWS or not (number - problems.count) % _ROWS_BETWEEN_ESTIMATES:
                        self._refuse_if_too_long(source)
                    if problems.count:
                        problems.refuse_more_rows(source)
                    if source is not last_source:
                        last_source, of_file = source, _origin_of(source)
                    origin = of_file
                    if type(record) is Keyed:
                        origin, record = {**origin, "row_key": record.key}, record.row
                    at = Position(source, line, number, origin)
                    if not (row := self._row(record, at, keys, problems)):
                        continue
                    if room and (self._only is None or row.task_id in self._only):
                        room -= 1
                        yield row
                    else:
                        self._pass_over(row, on_unchosen)
                    if may_stop and not room:
                        break
        except ParameterizedError as error:
            problems.add(error)
        # Only now is it known that no row has such a name as its derived id, which comes first.
        late = [rows for name, rows in self._own_ids.items() if not self._has_exactly(name)]
        yield from islice(chain(*late), room)
        if not problems:
            problems.add(ParameterizedError(*self._missing_rows()))
        if not to_the_end:
            self._seen.clear()

    def has_id(self, task_id: str) -> bool:
        """After a read `to_the_end`: whether a row, chosen or not, has this id."""
        return collision_key(task_id) in self._seen

    def _has_exactly(self, task_id: str) -> bool:
        return self._seen.get(collision_key(task_id), (None,))[0] == task_id

    def _pass_over(self, row: Row, on_unchosen: Callable[[Row], None] | None) -> None:
        if self._only and SOURCE_ID in row.fields and str(row.fields[SOURCE_ID]) in self._only:
            self._own_ids.setdefault(str(row.fields[SOURCE_ID]), []).append(row)
        if on_unchosen:
            on_unchosen(row)

    def _refuse_if_too_long(self, source: str) -> None:
        too_long = self._rows_read > MAX_ROWS
        # Look ahead, so that a source over the limit is refused now and not an hour from now.
        if not self._counted and self._limit is None and self.source.may_be_long(self._rows_read):
            self._counted, too_long = True, self.source.has_too_many_rows()
        if too_long:
            message = f"there are more rows than the limit of {MAX_ROWS // 10**6} million."
            raise refusal(message, source, fix="Split them into several datasets.")

    def _missing_rows(self) -> Iterator[Problem]:
        if self._rows_read and not self._seen:
            where = self.logic.where
            at = (
                (where.file, where.line)
                if isinstance(where, Expression)
                else (self.source.name, None)
            )
            message = f"where is true for none of the {self._rows_read:,} rows."
            message = "where is false for the only row." if self._rows_read == 1 else message
            yield Problem(message, *at, fix="Correct it. A cell of a table is always text.")
        elif not self._seen:
            yield Problem("there are no rows.", self.source.name, fix="Add at least one.")
        elif self._only is not None:
            ids = {task_id: None for task_id, _, _ in self._seen.values()}
            missing = [name for name in self._only if name not in ids and name not in self._own_ids]
            fix = f"Ids look like {next(iter(ids))!r}. If they are derived, give --id too."
            for name, hint in zip_longest(missing, id_hints(missing, ids), fillvalue=""):
                yield Problem(f"no row has the id {name!r}.{hint}", self.source.name, fix=fix)

    def _row(
        self, record: object, at: Position, keys: RowKeys | None, problems: Problems
    ) -> Row | None:
        key = keys.of(record, at) if keys and keys.are_of_records else ""
        task_id = keys.known.get(key) if keys else None
        if not task_id and (record := parsed(record, problems)) is BAD_LINE:
            return None
        try:
            if task_id:
                self._claim(task_id, at)
                return Row(task_id, at, partial(self._compute_again, record, at, problems), key)
            if not (computed := self.logic.apply(record, at, problems)):
                return None
            self._claim(task_id := self._checked_id(computed, at), at)
        except StopReadingError:
            raise
        except ParameterizedError as error:
            problems.add(error)
            return None
        if keys and not key:
            key = keys.of(computed.fields, at, task_id, computed.variants)
        return Row(task_id, at, computed, key)

    def _compute_again(self, record: object, at: Position, problems: Problems) -> Computed:
        if computed := self.logic.apply(parsed(record, problems), at, problems):
            return computed
        problems.raise_if_any()  # Such as a lack of memory, since this record worked before.
        fix = "Delete .fs-install/record in the output, and render again."
        raise refusal_at(at, "the output's record is wrong about this row.", fix, "record")

    def _checked_id(self, computed: Computed, at: Position) -> str:
        raw_id, fields = computed.task_id, computed.fields
        if raw_id is NO_ID:
            raise refusal_at(at, "this row has no task_id.", _id_advice(fields, at.origin), "no id")
        try:
            task_id = checked_task_id(raw_id)
        except NamingError as error:
            raise refusal_at(at, str(error), self._id_fix(DERIVE_IDS), error.rule) from None
        if self._reserved and collision_key(task_id) in self._reserved:
            message = f"task_id {task_id!r} is the name of a file beside the tasks."
            raise refusal_at(at, message, DERIVE_IDS, "beside")
        return task_id

    def _claim(self, task_id: str, at: Position) -> None:
        this = (task_id, at.source, at.line)
        first = self._seen.setdefault(collision_key(task_id), this)
        if first is not this:
            raise self._collision(task_id, at, *first)

    def _collision(
        self, task_id: str, at: Position, other: str, source: str, line: int
    ) -> ParameterizedError:
        message = f"task_id {task_id!r} is also the id of {source}:{line}."
        if other != task_id:
            message = (
                f"task_id {task_id!r} and {other!r} ({source}:{line}) differ only in letter case "
                "or Unicode form, so some systems would give them one folder."
            )
        fix = f"Give each row its own id, or number them: {_NUMBERED_IDS}."
        if isinstance(self.logic.task_id, str):
            fix = (
                'A plain string is the same for every row. Use task_id=parse("x-{{ row_number }}").'
            )
        return refusal_at(at, message, self._id_fix(fix), ("collision", other == task_id))

    def _id_fix(self, usual: str) -> str:
        if isinstance(given := self.logic.task_id, Expression):
            return f"Correct id at {given.file}:{given.line}, with | slug or {{{{ row_number }}}}."
        return usual


def _origin_of(source: str) -> dict[str, str]:
    if source in ("<rows>", "<stdin>"):
        return {}
    return {"row_file": os.fsencode(bare_name(source)).decode(errors="replace")}


def _id_advice(fields: Mapping[str, object], origin: Mapping[str, str]) -> str:
    likely = [name for name in fields if name.lower() == "id" or name.lower().endswith("_id")]
    likely = ["row_key"] if "row_key" in origin else likely
    by_field = f"--id '{{{{ {likely[0]} | slug }}}}' or " if likely else ""
    return f"Add a task_id field, or derive ids: {by_field}{_NUMBERED_IDS}."
