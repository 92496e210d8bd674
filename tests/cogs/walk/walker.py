"""Random users on the real bot. Scenarios, options and commands come from its command tree."""

from collections import deque
from random import Random

from rules.hexes import Hex
from scenarios.engine.default_orders import create_default_order
from tests.cogs import tournaments
from tests.cogs.command_filling import list_commands
from tests.cogs.paused_workers import pause_workers, restart_and_wake_workers
from tests.cogs.server import BUTTON, HOUR, list_components
from tests.cogs.tapping import choose_next_tap
from tests.cogs.walk.inputs import RandomInputs
from tests.cogs.walk.invariants import Invariants
from tests.scenarios.random_play import generate_random_order

MAX_MATCH_COUNT = 3
RECENT_MESSAGE_COUNT = 4


class RandomWalk:
    def __init__(self, server, users, seed, error_log):
        self.server, self.users, self.rng = server, users, Random(seed)
        self.inputs = RandomInputs(self.rng, users)
        self.invariants = Invariants(server, users, error_log)
        self.log = []  # one line for each action, shown when the walk fails
        self.thread = None
        self._seen_messages = deque(maxlen=200)  # snapshots, so many are stale
        self._last_replies = {}
        self._step_weights = {
            self.follow_advice: 30,
            self.play_random_orders: 10,
            self.use_recent_control: 18,
            self.use_stale_control: 8,
            self.run_any_command: 10,
            self.undo_order: 7,
            self.advance_time: 5,
            self.repair_match: 7,
            self.pause_or_resume: 2,
            self.restart_bot: 2,
            self.remove_data: 1,
        }

    async def run_steps(self, step_count):
        await self.start_match()
        for _ in range(step_count):
            await self.invariants.check_step()
            steps, weights = zip(*self._step_weights.items(), strict=True)
            (step,) = self.rng.choices(steps, weights)
            if (await self._load_match()).match_info.is_over and self.rng.random() < 0.3:
                threads = self.invariants.list_match_threads()
                step = self.start_match if len(threads) < MAX_MATCH_COUNT else self.rewind_match
                step = self.rng.choice([step, self.rewind_match])
            self.log.append(f"# {step.__name__}")
            await step()
        await self.invariants.check_step()
        for thread in self.invariants.list_match_threads():
            self.log.append(f"# check_record {thread.name}")
            await self.invariants.check_record(thread)
        await self.invariants.check_step()

    async def _load_match(self):
        return await self.invariants.load_match(self.thread)

    async def _choose_user(self, awaited_probability=0.5):
        """Return an awaited user with `awaited_probability`, else any user, favouring players."""
        seats = (await self._load_match()).match_info.seats
        users_by_id = self.invariants.users_by_id
        players = [users_by_id[seat.user_id] for seat in seats if seat.user_id in users_by_id]
        awaited = [
            users_by_id[seat.user_id]
            for seat in seats
            if seat.awaited and seat.user_id in users_by_id
        ]
        if awaited and self.rng.random() < awaited_probability:
            return self.rng.choice(awaited)
        return self.rng.choice([*players * 6, *self.users])

    def _record_reply(self, reply):
        if reply:
            self._last_replies[reply.user] = reply
            self._seen_messages.append(reply.take_snapshot())
            self.log.append(f"    {reply.text[:120]!r}")
        return reply

    async def _run_command(self, user, name, channel=None, optional_probability=0.25, **options):
        channel = channel or self.thread
        command = next(
            candidate
            for candidate in list_commands(self.server)
            if candidate.qualified_name == name
        )
        options = await self.inputs.fill_command(
            user, channel, command, optional_probability, **options
        )
        self.log.append(f"{user.name}: /{name} {options}")
        return self._record_reply(await user.run_command(name, channel, **options))

    async def _use_control(self, observed, control=None):
        """Use `control`, by default a random one of `observed`, and submit any modal it opens."""
        controls = [
            component
            for component in list_components(observed.message)
            if not component.get("disabled")
        ]
        controls = [component for component in controls if "custom_id" in component]
        if not (control := control or (controls and self.rng.choice(controls))):
            return None
        values = None if control["type"] == BUTTON else self.inputs.choose_options(control)
        self.log.append(f"{observed.user.name}: {control['custom_id']} {values or ''}")
        result = await observed.send_interaction(control, values)
        if result.modal:
            values = self.inputs.fill_form(result.modal)
            self.log.append(f"{observed.user.name}: form {values}")
            result = await observed.actor.submit_modal(result, values)
        return self._record_reply(observed.user.get_reply(result, observed.in_dm))

    async def _confirm_questions(self, observed):
        """Answer up to two confirmation questions with their first button, which agrees."""
        for _ in range(2):
            if observed and observed.buttons and not observed.is_refused and not observed.selects:
                observed = await self._use_control(observed, list_components(observed.message)[0])

    async def start_match(self):
        existing_threads = self.invariants.list_match_threads()
        starts = [self._start_challenge, self._start_practice, self._pair_round]
        (start,) = self.rng.choices(starts, [7, 1.5, 0 if existing_threads else 1.5])
        for _ in range(40):  # many combinations of options are refused
            await start()
            if new_threads := [
                thread
                for thread in self.invariants.list_match_threads()
                if thread not in existing_threads
            ]:
                self.thread = self.server.active_thread = new_threads[-1]
                board = (await self._load_match()).view.board
                self.inputs.hex_labels = [
                    board.format_hex(Hex(column, row))
                    for column in range(1, board.width + 1)
                    for row in range(1, board.height + 1)
                ]
                await self.play_random_orders(self.rng.choice([0, 0, 10, 25]))
                return
        raise AssertionError("no match could be started")

    async def _choose_scenario(self, command):
        channel = self.server.channel
        suggestions = await self.server.alice.member.autocomplete(channel, command, "scenario", "")
        return self.rng.choice(suggestions)["value"]

    async def _start_practice(self):
        scenario, user = await self._choose_scenario("practice"), self.rng.choice(self.users)
        await self._run_command(user, "practice", self.server.channel, 0.15, scenario=scenario)

    async def _start_challenge(self):
        channel, challenger = self.server.channel, self.rng.choice(self.users)
        options = {"scenario": await self._choose_scenario("challenge")}
        options |= {"team_size": 2} if self.rng.random() < 0.35 else {}
        if (await self._run_command(challenger, "challenge", channel, 0.15, **options)).is_refused:
            return
        message_id = challenger.get_last_post(channel).message.id
        for _ in range(12):
            user = self.rng.choice([challenger, *self.users])
            (post,) = [post for post in user.list_posts(channel) if post.message.id == message_id]
            controls = list_components(post.message)
            if not (
                controls := [
                    control for control in controls if "|decline|" not in control["custom_id"]
                ]
            ):
                return
            reply = await self._use_control(post, self.rng.choice(controls))
            if reply and reply.is_private:
                await self._confirm_questions(reply)

    async def _pair_round(self):
        entrants, scenario = (
            self.rng.sample(self.users, 2),
            await self._choose_scenario("practice"),
        )
        self.log.append(f"a tournament of {[user.name for user in entrants]}: {scenario}")
        await tournaments.create_tournament(self.server, *entrants)
        await tournaments.announce_round(self.server, scenario=scenario)

    async def follow_advice(self):
        """Tap through one decision, taking each suggestion."""
        user = await self._choose_user(awaited_probability=1)
        observed = next(
            (post for post in reversed(user.list_posts(self.thread)) if "▶️" in post), None
        )
        for _ in range(4):
            if not (observed and not observed.is_refused and (tap := choose_next_tap(observed))):
                return
            self._seen_messages.append(observed.take_snapshot())
            self.log.append(f"{user.name}: {tap}")
            label, *options = tap
            is_select = label in observed.selects
            observed = await (
                observed.select_options(label, *options)
                if is_select
                else observed.click_button(label)
            )
            self._record_reply(observed)

    async def play_random_orders(self, order_count=3):
        """Submit `order_count` legal orders directly to the referee, to reach later
        turns sooner.
        """
        server = self.server
        with pause_workers(), server.env.time_context():
            for _ in range(order_count):
                match_info = (await self._load_match()).match_info
                users_by_id = self.invariants.users_by_id
                seats = [
                    seat
                    for seat in match_info.seats
                    if seat.awaited and seat.user_id in users_by_id
                ]
                if not seats:
                    break
                user = users_by_id[self.rng.choice(seats).user_id]
                view = await user.load_view(self.thread)
                is_default = self.rng.random() < 0.2
                order = (
                    create_default_order(view, "1")
                    if is_default
                    else generate_random_order(view, self.rng)
                )
                self.log.append(f"{user.name}: {order}")
                await server.bot.referee.submit_order(match_info.id, user.id, order)
        await server.wake_workers()

    async def use_recent_control(self):
        user = await self._choose_user()
        observed = self._last_replies.get(user)
        if not observed or self.rng.random() < 0.4:
            channel = self.rng.choices([self.thread, user.dm, self.server.channel], [8, 1, 1])[0]
            recent = [
                candidate
                for candidate in user.list_messages(channel)
                if candidate.buttons or candidate.selects
            ]
            observed = self.rng.choice(recent[-RECENT_MESSAGE_COUNT:] or [None])
        for _ in range(self.rng.randint(1, 3)):
            observed = observed and await self._use_control(observed)

    async def use_stale_control(self):
        if self._seen_messages:
            await self._use_control(self.rng.choice(self._seen_messages))

    async def run_any_command(self):
        command, user = self.rng.choice(list_commands(self.server)), await self._choose_user()
        root = command.root_parent or command
        contexts = root.allowed_contexts
        is_dm = self.rng.random() < 0.2 and (contexts is None or contexts.dm_channel)
        if root.default_permissions or self.rng.random() < 0.15:
            user = self.server.organizer
        channel = user.dm if is_dm else self.thread
        observed = await self._run_command(user, command.qualified_name, channel)
        if observed and self.rng.random() < 0.7:
            await self._use_control(observed)

    async def undo_order(self):
        await self._run_command(await self._choose_user(awaited_probability=0.2), "undo")
        await self._answer_request()

    async def pause_or_resume(self):
        name = "resume" if (await self._load_match()).match_info.paused else "pause"
        await self._run_command(await self._choose_user(), name, optional_probability=0)
        await self._answer_request()

    async def _answer_request(self):
        for _ in range(3):
            posts = (await self._choose_user(awaited_probability=0)).list_posts(self.thread)[-2:]
            for post in (post for post in posts if "Agree" in post.buttons):
                is_agreed = self.rng.random() < 0.8
                await self._use_control(
                    post, list_components(post.message)[0] if is_agreed else None
                )

    async def repair_match(self, name=None):
        names = [command.qualified_name for command in list_commands(self.server)]
        name = name or self.rng.choice([name for name in names if name.startswith("repair ")])
        organizer = self.server.organizer
        observed = await self._run_command(organizer, name, optional_probability=0.4)
        if observed.buttons:
            observed = await self._use_control(observed, list_components(observed.message)[0])
        await self._answer_request()

    async def rewind_match(self):
        await self.repair_match("repair rewind")

    async def advance_time(self):
        hours = (await self._load_match()).match_info.hours * self.rng.choice([0.1, 0.8, 1.05])
        self.log.append(f"{hours:.1f} hours pass")
        await self.server.advance_hours(min(hours, 48))

    async def restart_bot(self):
        await restart_and_wake_workers(self.server, downtime_seconds=self.rng.choice([0, 5 * HOUR]))

    async def remove_data(self):
        user = await self._choose_user()
        await self._confirm_questions(await self._run_command(user, "privacy"))
        seats = [
            seat
            for thread in self.invariants.list_match_threads()
            for seat in (await self.invariants.load_match(thread)).match_info.seats
        ]
        assert user.id not in [seat.user_id for seat in seats]
