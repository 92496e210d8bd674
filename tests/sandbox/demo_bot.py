"""A small bot that uses every component the sandbox renders. Run it to view the page."""

import asyncio
import io
import sys
from datetime import timedelta
from pathlib import Path
from typing import Literal

import discord
from discord import app_commands, ui
from discord.ext import commands
from PIL import Image, ImageDraw

from bot.sandbox.server import serve_sandbox

MECHS = {"A1": "Atlas AS7-D", "A2": "Archer ARC-2R", "B1": "Locust LCT-1V"}
BRIEFING = """# Briefing
**bold** *italic* __underline__ ~~strike~~ ***both*** `a *literal*` ||ambush|| \\*escaped\\*
snake_case_name, 2 * 3 * 4, <b>not markup</b>, [rules](https://example.invalid/rules)
- Walk
  - Backwards
- Run
1. Bid
> Quoted
```
LA  12 | RA  12
```
-# Due <t:{due}:R>, on <t:{due}:D>"""


def create_picture(text: str, size: tuple[int, int] = (1200, 700)) -> discord.File:
    image = Image.new("P", size, "darkolivegreen")
    ImageDraw.Draw(image).text((40, 40), text, fill="white", font_size=size[1] // 8)
    data = io.BytesIO()
    image.save(data, "PNG")
    data.seek(0)
    return discord.File(data, "map.png", description=f"Map: {text}")


def create_view(*items: ui.Item) -> ui.View:
    view = ui.View(timeout=None)
    for item in items:
        view.add_item(item)
    # A stopped view is not stored, which leaves its components to `on_interaction`.
    view.stop()
    return view


def allow_user_mention(user: discord.abc.Snowflake) -> discord.AllowedMentions:
    return discord.AllowedMentions(everyone=False, roles=False, users=[user])


def create_orders_view() -> ui.View:
    weapons = [
        discord.SelectOption(label="Laser", description="5 damage, 3 heat", default=True),
        discord.SelectOption(label="PPC", description="10 damage, 10 heat"),
        discord.SelectOption(label="LRM"),
    ]
    targets = [discord.SelectOption(label=name, value=key) for key, name in MECHS.items()]
    return create_view(
        ui.Button(label="Panel", custom_id="panel", style=discord.ButtonStyle.primary),
        ui.Button(label="Report", custom_id="report"),
        ui.Button(label="Ignored", custom_id="ignored", style=discord.ButtonStyle.danger),
        ui.Button(label="Eject", custom_id="eject", disabled=True),
        ui.Select(custom_id="weapons", placeholder="Weapons", options=weapons, max_values=2),
        ui.Select(custom_id="target", placeholder="Target", options=targets),
    )


def create_report_modal() -> ui.Modal:
    moods = [discord.SelectOption(label="Calm"), discord.SelectOption(label="Grim")]
    modal = ui.Modal(title="Field report", custom_id="report-form")
    modal.add_item(ui.TextDisplay("Tell **everything**."))
    modal.add_item(ui.Label(text="Callsign", component=ui.TextInput(custom_id="callsign")))
    modal.add_item(
        ui.Label(
            text="Mood",
            description="How the lance feels",
            component=ui.Select(custom_id="mood", options=moods),
        )
    )
    modal.add_item(ui.Label(text="Log", component=ui.FileUpload(custom_id="log", required=False)))
    modal.stop()
    return modal


class DeclinedError(app_commands.AppCommandError):
    """An expected rejection, which the command tree's error handler replies to."""


class DemoCommands(commands.Cog):
    round = app_commands.Group(
        name="round",
        description="Rounds",
        default_permissions=discord.Permissions(manage_guild=True),
        guild_only=True,
    )

    def __init__(self) -> None:
        self.reminders: set[asyncio.Task] = set()
        self.match_count = 0

    @round.command(description="Announce a round")
    async def announce(self, interaction: discord.Interaction, label: str) -> None:
        await interaction.response.send_message(f"Round {label} begins.")

    @app_commands.command(description="Challenge another player")
    @app_commands.describe(opponent="Whom to play")
    async def challenge(self, interaction: discord.Interaction, opponent: discord.Member) -> None:
        accept = ui.Button(label="Accept", custom_id="accept", style=discord.ButtonStyle.success)
        await interaction.response.send_message(
            f"{interaction.user.mention} challenges {opponent.mention}.",
            view=create_view(accept),
            allowed_mentions=allow_user_mention(opponent),
        )

    @app_commands.command(description="Move a 'Mech")
    @app_commands.describe(mech="Which one", to="A hex, or steps", facing="At the end")
    async def move(
        self,
        interaction: discord.Interaction,
        mech: str,
        to: str,
        facing: Literal["N", "NE", "NW"] = "N",
        jump: bool = False,
    ) -> None:
        await interaction.response.defer(ephemeral=True)
        await interaction.edit_original_response(content=f"{mech}|{to}|{facing}|{jump}")

    @move.autocomplete("mech")
    async def complete_mechs(self, interaction: discord.Interaction, typed_text: str) -> list:
        matching_mechs = [
            (key, name) for key, name in MECHS.items() if typed_text.lower() in name.lower()
        ]
        return [app_commands.Choice(name=name, value=key) for key, name in matching_mechs]

    @move.autocomplete("to")
    async def complete_hexes(self, interaction: discord.Interaction, typed_text: str) -> list:
        return [app_commands.Choice(name=f"Ahead of {interaction.namespace.mech}", value="E1204")]

    @app_commands.command(description="Bid a tonnage")
    async def bid(self, interaction: discord.Interaction, tons: app_commands.Range[int, 20, 400]):
        if tons % 5:
            raise DeclinedError("Bid in fives.")
        await interaction.response.send_message(f"{interaction.user.mention} bids {tons}.")

    @app_commands.command(description="Send a file back")
    async def echo(self, interaction: discord.Interaction, file: discord.Attachment) -> None:
        await interaction.response.send_message(f"{file.size} bytes", file=await file.to_file())

    @app_commands.command(description="Get a secret by DM")
    async def secret(self, interaction: discord.Interaction) -> None:
        await interaction.response.defer(ephemeral=True)
        try:
            await interaction.user.send("The fault is in A1.", view=create_orders_view())
        except discord.Forbidden as error:
            await interaction.edit_original_response(content=f"No DM: {error.code}.")
        else:
            await interaction.delete_original_response()

    @app_commands.command(description="Be pinged in a day")
    async def remind(self, interaction: discord.Interaction) -> None:
        async def send_reminder() -> None:
            await asyncio.sleep(24 * 3600)
            user = interaction.user
            await interaction.channel.send(
                f"Wake up, {user.mention}.", allowed_mentions=allow_user_mention(user)
            )

        self.reminders.add(asyncio.create_task(send_reminder()))
        await interaction.response.send_message("In a day.", ephemeral=True)

    @app_commands.command(description="Post many maps")
    async def flood(self, interaction: discord.Interaction, count: int) -> None:
        await interaction.response.send_message("Here they come.", ephemeral=True)
        for turn in range(count):
            map_ = create_picture(f"Turn {turn}", (600, 350))
            await interaction.channel.send(f"**Turn {turn}**", file=map_, view=create_orders_view())

    @app_commands.command(description="Fail")
    async def crash(self, interaction: discord.Interaction) -> None:
        await interaction.response.defer()
        raise RuntimeError("ammunition explosion")

    @commands.Cog.listener()
    async def on_interaction(self, interaction: discord.Interaction) -> None:
        match interaction.data.get("custom_id"):
            case "accept":
                await self.open_match(interaction)
            case "panel":
                await interaction.response.defer(ephemeral=True, thinking=True)
                await self.draw_panel(interaction, "Facing north")
            case "turn":
                await interaction.response.defer()
                await self.draw_panel(interaction, "Facing south")
            case "weapons" | "target":
                chosen = "+".join(interaction.data["values"])
                await interaction.response.send_message(f"Chose {chosen}.", ephemeral=True)
            case "report":
                await interaction.response.send_modal(create_report_modal())
            case "report-form":
                _, callsign, mood, _ = (c.get("component") for c in interaction.data["components"])
                logs = interaction.data.get("resolved", {}).get("attachments", {}).values()
                parts = [callsign["value"], *mood["values"], *(log["filename"] for log in logs)]
                await interaction.response.send_message(f"Report: {', '.join(parts)}")

    async def draw_panel(self, interaction: discord.Interaction, text: str) -> None:
        await interaction.edit_original_response(
            content=text,
            attachments=[create_picture(text)],
            view=create_view(ui.Button(label="Turn", custom_id="turn")),
        )

    async def open_match(self, interaction: discord.Interaction) -> None:
        await interaction.response.defer()
        self.match_count += 1
        challenger = discord.Object(interaction.message.raw_mentions[0])
        thread = await interaction.message.create_thread(name=f"Match {self.match_count}")
        await interaction.edit_original_response(content=f"Play in {thread.mention}.", view=None)
        due = int((discord.utils.utcnow() + timedelta(days=3)).timestamp())
        await thread.send(BRIEFING.format(due=due))
        embed = discord.Embed(title=thread.name, description="**Movement**", colour=0xE8A33D)
        embed.add_field(name="Alice", value="Atlas").add_field(name="Bob", value="Locust")
        embed.set_image(url="attachment://map.png").set_footer(text="Turn 1 of 12")
        await thread.send(
            f"<@{challenger.id}> to move.",
            embed=embed,
            file=create_picture("Turn 1"),
            view=create_orders_view(),
            allowed_mentions=allow_user_mention(challenger),
        )


class DemoBot(commands.Bot):
    def __init__(self, database: Path) -> None:
        super().__init__(
            commands.when_mentioned,
            intents=discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
        )
        self.database = database
        self.released = False
        default_on_error = self.tree.on_error

        @self.tree.error
        async def on_error(interaction, error) -> None:
            if isinstance(error, DeclinedError):
                await interaction.response.send_message(str(error), ephemeral=True)
            else:
                await default_on_error(interaction, error)

    async def setup_hook(self) -> None:
        self.database.touch()
        await self.add_cog(DemoCommands())
        await self.tree.sync()

    async def release_resources(self) -> None:
        self.released = True


if __name__ == "__main__":
    asyncio.run(
        serve_sandbox(DemoBot, port=int(sys.argv[1]) if sys.argv[1:] else 0, open_browser=False)
    )
