"""`batchall verify` and `batchall replay`: verify or animate a match record.

Imports are deferred so that `--help` is fast.
"""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
lazy from argparse import _SubParsersAction

from rules.errors import IllegalOrder, InvalidDataError
lazy from bot.records.animation import build_replay_input
lazy from bot.records.audit import audit_record
lazy from bot.records.commitments import RecordMismatchError
lazy from bot.records.reading import read_record_file, validate_record
lazy from bot.records.verdict import check_digest, format_findings
lazy from render.pictures.replay import Format, render_replay

EXIT_ALTERED, EXIT_NOT_PROVEN = 1, 3  # argparse uses exit code 2


def add_commands(subparsers: _SubParsersAction[ArgumentParser]) -> None:
    help_text = "check a match's record: its dice, its secrets and all that happened"
    parser = subparsers.add_parser(
        "verify",
        help=help_text,
        description=f"C{help_text[1:]}. Exits 0 only if every order was played again and agrees, "
        f"{EXIT_ALTERED} if a record was altered or cannot be read, and {EXIT_NOT_PROVEN} if "
        "it cannot be "
        "played again whole, as while its match is live.",
    )
    add_argument = parser.add_argument
    add_argument(
        "records", nargs="+", metavar="RECORD", help="a file from /record, a summary or selfplay"
    )
    add_argument(
        "--digest",
        type=_parse_digest,
        metavar="HASH",
        help="the one that the thread's summary gives",
    )
    parser.set_defaults(run=_run_verify)

    help_text = "draw a match's record as an animation"
    parser = subparsers.add_parser("replay", help=help_text, description=f"D{help_text[1:]}.")
    parser.add_argument("record", type=Path, metavar="RECORD", help="as for verify")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .gif or a .webp")
    parser.set_defaults(run=_run_replay)


def _run_replay(args: Namespace) -> int:
    format_by_extension: dict[str, Format] = {".gif": "gif", ".webp": "webp"}
    if (image_format := format_by_extension.get(args.out.suffix.lower())) is None:
        raise InvalidDataError("--out must end in .gif or .webp.")
    record = validate_record(read_record_file(args.record))
    if isinstance(record, tuple):
        raise InvalidDataError(f"{args.record} is damaged at {record[0]}. {record[1]}")
    try:
        picture = render_replay(*build_replay_input(record), image_format)
    except (LookupError, TypeError, ValueError, IllegalOrder) as error:
        raise InvalidDataError(
            f"{args.record} has been damaged or edited: `batchall verify` says where."
        ) from error
    try:
        args.out.write_bytes(picture.data)
    except OSError as error:
        raise InvalidDataError(f"Cannot write {args.out}: {error.strerror}.") from None
    _print_sanitized(f"{args.out}: {len(picture.data) / 1e6:.1f} MB")
    return 0


def _parse_digest(text: str) -> str:
    if not (regex_match := re.fullmatch(r"\W*([0-9a-f]{64})\W*", text.lower())):
        raise ArgumentTypeError("a digest is 64 letters and digits; copy it whole from the summary")
    return regex_match[1]


def _run_verify(args: Namespace) -> int:
    exit_codes = {_verify_file(filename, args.digest) for filename in args.records}
    return EXIT_ALTERED if EXIT_ALTERED in exit_codes else max(exit_codes)


def _verify_file(filename: str, digest: str | None) -> int:
    try:
        audit_result = audit_record(read_record_file(Path(filename)))
        proof = check_digest(audit_result, digest) if digest else _COMPARE_DIGEST_HINT
    except RecordMismatchError as mismatch:
        _print_sanitized(f"{filename}: ALTERED at {mismatch}")
        return EXIT_ALTERED
    except InvalidDataError as error:
        _print_sanitized(f"{filename}: cannot be checked. {error}")
        return EXIT_ALTERED
    _print_sanitized(*format_findings(audit_result, digest), "")
    if audit_result.is_fully_replayed:
        _print_sanitized(f"{filename}: nothing was found altered. {proof}")
        return 0
    advice = "" if audit_result.record.match.result else " Check it again when the match is over."
    _print_sanitized(f"{filename}: NOT PROVEN. Its orders could not all be played again.{advice}")
    return EXIT_NOT_PROVEN


_COMPARE_DIGEST_HINT = "To be sure that it is the match that was played, compare the digest."


def _print_sanitized(*lines: str) -> None:
    """Print `lines` with unprintable characters replaced, since a record is untrusted."""
    print(
        "\n".join("".join(char if char.isprintable() else "?" for char in line) for line in lines)
    )
