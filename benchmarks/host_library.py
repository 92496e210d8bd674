"""A host library of 4,000 files: import time, autocomplete latency, startup time and memory."""

import asyncio
import time
from pathlib import Path
from random import Random

from benchmarks.hosted.environment import open_player_pool, run_bot
from benchmarks.hosted.games import load_recorded_games
from benchmarks.hosted.meters import compute_p95_ms
from benchmarks.hosted.players import PlayerPool
from rules.design import Design, Part
from rules.files.design_toml import load_standard_designs
from rules.locations import ARMOR_FACES, LOCATION_NAMES
from tests.fake_discord import CHANNEL_ID, User

DESIGN_COUNT, MAP_COUNT, START_COUNT = 3600, 400, 3
SEARCH_QUERIES = ("", "a", "at", "atl", "hawk", "x-1", "x-35", "16x17", "map 3", "zzz")
_REAR_ARMOR_KEYS = {"CTR": "RTC", "LTR": "RTL", "RTR": "RTR"}
_ACTUATORS = ("upper arm", "lower arm", "hand", "upper leg", "lower leg", "foot")


def measure() -> dict[str, float]:
    return asyncio.run(_collect_metrics())


async def _collect_metrics() -> dict[str, float]:
    games_path, _ = await load_recorded_games()
    async with (
        open_player_pool(games_path, []) as empty_pool,
        open_player_pool(games_path, []) as library_pool,
    ):
        _write_library_files(library_pool.directory / "files")
        start_time = time.monotonic()
        async with library_pool.discord.run_cli(
            library_pool.directory, "library", "add", "files"
        ) as process:
            _, output, _ = await process.wait_for_exit()
        seconds = time.monotonic() - start_time
        assert f"Took {DESIGN_COUNT} designs and {MAP_COUNT} maps" in output, output
        runs = [
            (await _measure_run(empty_pool), await _measure_run(library_pool))
            for _ in range(START_COUNT)
        ]
    baseline_runs, library_runs = zip(*runs, strict=True)
    return {
        "library_add_s": round(seconds, 1),
        "library_autocomplete_p95_ms": compute_p95_ms(
            latency for run in library_runs for latency in run[1]
        ),
        "library_start_vs_none": round(
            min(run[0] for run in library_runs) / min(run[0] for run in baseline_runs), 2
        ),
        "library_extra_mb": round(
            max(run[2] for run in library_runs) - max(run[2] for run in baseline_runs), 1
        ),
    }


async def _measure_run(pool: PlayerPool) -> tuple[float, list[float], float]:
    """Return the startup seconds, the seconds per autocomplete request, and the final RSS in MB."""
    launch_time, users = time.monotonic(), pool.discord.interactions
    async with run_bot(pool) as meter:
        assert await (
            await users.send_command(User(7, "Visitor"), CHANNEL_ID, "matches")
        ).wait_for_reply()
        startup_seconds, latencies = time.monotonic() - launch_time, []
        for index, query in enumerate(SEARCH_QUERIES * 3):
            for command, option in (("sheet", "name"), ("challenge", "map")):
                user, start_time = User(100 + index, "Typist"), time.monotonic()
                await (
                    await users.request_autocomplete(
                        user, CHANNEL_ID, command, option, **{option: query}
                    )
                ).wait_for_reply()
                latencies.append(time.monotonic() - start_time)
        return startup_seconds, latencies, meter.get_main_rss_mb()


def _write_library_files(directory: Path) -> None:
    """Write design and map files to `directory`. All are valid, which is the slowest case."""
    directory.mkdir()
    designs, random = list(load_standard_designs().values()), Random(1)
    for index in range(DESIGN_COUNT):
        design = designs[index % len(designs)]
        (directory / f"{index}.mtf").write_text(_format_mtf(design, f"X-{index}"), "utf-8")
    terrains = ["", "", "", "", "woods:1", "woods:2", "rough:1", "water:1", "road:1"]
    for index in range(MAP_COUNT):
        hexes = (
            f'hex 0000 {random.choice((0, 0, 1, 2))} "{random.choice(terrains)}" ""'
            for _ in range(16 * 17)
        )
        text = "\n".join(["size 16 17", *hexes, "end"])
        (directory / f"16x17 Map {index}.board").write_text(text, "utf-8")


def _format_mtf(design: Design, model: str) -> str:
    lines = [
        *(f"chassis:{design.chassis}", f"model:{model}", "Config:Biped", f"Era:{design.year}"),
        *(f"Mass:{design.tons}", f"Engine:{design.tons * design.walk} Fusion Engine"),
        *(
            f"Heat Sinks:{design.heat_sinks} Single",
            f"Walk MP:{design.walk}",
            f"Jump MP:{design.jump}",
        ),
        *(f"{_REAR_ARMOR_KEYS.get(face, face)} Armor:{design.armor[face]}" for face in ARMOR_FACES),
    ]
    for location, slots in design.slots.items():
        lines.append(f"{LOCATION_NAMES[location]}:")
        for slot in slots:
            name = design.get_slot_name(slot) if slot else "-Empty-"
            if slot and slot.part is Part.AMMO and design.ammo[slot.item].shots == 100:
                name += " - Half"
            lines.append(name + " Actuator" * (name in _ACTUATORS))
    return "\n".join(lines)
